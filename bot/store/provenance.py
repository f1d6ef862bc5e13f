"""Queries for provenance: the sources of each memory, and the memories that each reply used."""

from collections.abc import Collection, Iterable
from datetime import datetime

from bot.records import Kind, Memory, Message, Ref, Source, Use
from bot.store.database import Session, column
from bot.store.memories import memory_from
from bot.store.messages import message_from

FOLLOWERS_LIMIT = 100


async def cite(session: Session, item: Ref, sources: Iterable[Source], now: datetime) -> None:
    """Record the posts that a memory came from, or that a reply repeated."""
    is_reply = item.kind is Kind.MESSAGE
    owner = {"memory": None if is_reply else item.id, "reply": item.id if is_reply else None}
    sql = "INSERT INTO sources VALUES (:memory, :reply, :channel_id, :post_id, :author, :now)"
    await session.each(sql, ({**owner, **source._asdict(), "now": now} for source in set(sources)))


async def sources_of(session: Session, memory_ids: Collection[int]) -> list[Source]:
    sql = "SELECT channel_id, post_id, author FROM sources WHERE memory_id IN :ids"
    rows = await session.rows(sql, ids=memory_ids)
    return [Source(row[0], row[1], row[2]) for row in rows]


async def source_messages(session: Session, memory_ids: Collection[int]) -> list[Message]:
    sql = """
        SELECT m.* FROM sources s
        JOIN messages m ON m.channel_id = s.channel_id AND m.post_id = s.post_id
        WHERE s.memory_id IN :ids
    """
    rows = await session.rows(sql, ids=memory_ids)
    return [message_from(row) for row in rows]


async def drawn_from_posts(
    session: Session, channel_id: int, posts: Collection[str], read_by: datetime
) -> list[Message | Memory]:
    """Return the memories and replies that read these posts at or before `read_by`."""
    clause = "channel_id = :channel AND post_id IN :posts AND read_at <= :read_by"
    return await _derived_from(
        session, clause, channel=channel_id, posts=set(posts), read_by=read_by
    )


async def drawn_from_authors(session: Session, identities: list[str]) -> list[Message | Memory]:
    return await _derived_from(session, "author IN :identities", identities=identities)


async def record_uses(session: Session, reply_id: int, uses: Iterable[Use]) -> None:
    sql = """
        INSERT INTO uses VALUES (:reply, :kind, :item_id, :score, :keyword, :left_out)
        ON CONFLICT DO NOTHING
    """
    await session.each(sql, ({"reply": reply_id, **use._asdict()} for use in uses))


async def uses_of(session: Session, reply_id: int) -> list[Use]:
    sql = "SELECT * FROM uses WHERE reply_id = :id ORDER BY score DESC NULLS LAST, item_id"
    rows = await session.rows(sql, id=reply_id)
    return [
        Use(row["kind"], row["item_id"], row["score"], row["keyword"], bool(row["left_out"]))
        for row in rows
    ]


async def taken_from(session: Session, channel_id: int, posts: Collection[str]) -> list[int]:
    """Return the ids of the memories that cite these posts, for any audience."""
    sql = """
        SELECT memory_id FROM sources
        WHERE channel_id = :channel AND post_id IN :posts AND memory_id IS NOT NULL
    """
    return column(await session.rows(sql, channel=channel_id, posts=set(posts)))


async def followers(session: Session, note_id: int) -> list[int]:
    """Return the ids of the last messages that a note was attached to, for any audience."""
    sql = """
        SELECT m.id FROM (
            SELECT reply_id FROM uses WHERE kind = 'note' AND item_id = :note AND NOT left_out
            ORDER BY reply_id DESC LIMIT :limit
        ) latest
        JOIN messages reply ON reply.id = latest.reply_id
        JOIN messages m ON m.conversation_id = reply.conversation_id AND m.answered_by = reply.id
    """
    return column(await session.rows(sql, note=note_id, limit=FOLLOWERS_LIMIT))


async def _derived_from(session: Session, clause: str, **values: object) -> list[Message | Memory]:
    sql = f"SELECT * FROM memories WHERE id IN (SELECT memory_id FROM sources WHERE {clause})"
    memories = await session.rows(sql, **values)
    sql = f"SELECT * FROM messages WHERE id IN (SELECT reply_id FROM sources WHERE {clause})"
    replies = await session.rows(sql, **values)
    return [*map(memory_from, memories), *map(message_from, replies)]
