"""Queries for provenance: the sources of each memory, and the memories that each reply used."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from bot.records import Kind, Memory, Message, Ref, Source, Use
from bot.store.database import Row, Session, column
from bot.store.memories import memory_from
from bot.store.messages import message_from

FOLLOWERS_LIMIT = 100
_SOURCE = """
    s.channel_id AS s_channel, s.post_id AS s_post, s.author AS s_author, s.fingerprint, s.restates,
    s.shared_words
"""


class Citation(NamedTuple):
    """An item that came from a post. `message_id` is the post's stored copy, or 0."""

    message_id: int
    item: Message | Memory
    source: Source


async def cite(session: Session, item: Ref, sources: Iterable[Source], now: datetime) -> None:
    """Record the posts that a memory came from, or that a reply repeated."""
    is_reply = item.kind is Kind.MESSAGE
    owner = {"memory": None if is_reply else item.id, "reply": item.id if is_reply else None}
    sql = """
        INSERT INTO sources VALUES (
            :memory, :reply, :channel_id, :post_id, :author, :now, :fingerprint, :restates,
            :shared_words
        )
    """
    await session.each(sql, ({**owner, **source._asdict(), "now": now} for source in set(sources)))


async def sources_of(session: Session, memory_ids: Collection[int]) -> list[Source]:
    sql = f"SELECT {_SOURCE} FROM sources s WHERE memory_id IN :ids"
    return [_source(row) for row in await session.rows(sql, ids=memory_ids)]


async def posts_repeated_by(session: Session, reply_id: int) -> list[Source]:
    """Return the unstored posts that have some of a reply's words."""
    sql = f"SELECT {_SOURCE} FROM sources s WHERE reply_id = :id"
    return [_source(row) for row in await session.rows(sql, id=reply_id)]


async def update_fingerprint(session: Session, note_id: int, source: Source) -> None:
    sql = "UPDATE sources SET fingerprint = :fingerprint WHERE memory_id = :id AND post_id = :post"
    await session.rows(sql, id=note_id, post=source.post_id, fingerprint=source.fingerprint)


async def drop_sources(session: Session, item: Ref, sources: Collection[Source]) -> None:
    """Unlink an item from posts. A fact that loses its first source rests on a restatement."""
    owner = "reply_id" if item.kind is Kind.MESSAGE else "memory_id"
    sql = f"DELETE FROM sources WHERE {owner} = :id AND post_id IN :posts"
    await session.rows(sql, id=item.id, posts=[source.post_id for source in sources])
    if item.kind is Kind.FACT and not all(source.restates for source in sources):
        for sql in (
            "DELETE FROM sources WHERE memory_id = :id AND NOT restates",
            """UPDATE sources SET restates = FALSE WHERE memory_id = :id
               AND post_id = (SELECT MIN(post_id) FROM sources WHERE memory_id = :id)""",
            "UPDATE memories SET link = '' WHERE id = :id",
        ):
            await session.rows(sql, id=item.id)


async def citations_of(session: Session, message_ids: Collection[int]) -> list[Citation]:
    join = "JOIN messages m ON m.channel_id = s.channel_id AND m.post_id = s.post_id"
    return await _citations(session, "m.id", f"{join} WHERE m.id IN :ids", ids=message_ids)


async def citations_of_posts(
    session: Session, channel_id: int, posts: Collection[str], read_by: datetime
) -> list[Citation]:
    """Return what came from these posts at or before `read_by`, whether or not they are stored."""
    where = "WHERE s.channel_id = :channel AND s.post_id IN :posts AND s.read_at <= :read_by"
    return await _citations(session, "0", where, channel=channel_id, posts=posts, read_by=read_by)


async def any_traced(session: Session, channel_id: int, posts: Collection[str]) -> bool:
    """Return whether any of these posts is stored, is cited, or carried a document."""
    sql = """
        SELECT 1 FROM messages WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL SELECT 1 FROM reply_parts WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL SELECT 1 FROM sources WHERE channel_id = :channel AND post_id IN :posts
        UNION ALL SELECT 1 FROM documents WHERE post_id IN :posts LIMIT 1
    """
    return bool(await session.rows(sql, channel=channel_id, posts=posts))


async def citations_of_authors(session: Session, identities: Collection[str]) -> list[Citation]:
    return await _citations(session, "0", "WHERE s.author IN :identities", identities=identities)


async def questions_of(session: Session, reply_ids: Collection[int]) -> Mapping[int, list[int]]:
    """Return the ids of the messages that each reply answered."""
    sql = """
        SELECT r.id, m.id FROM messages r
        JOIN messages m ON m.conversation_id = r.conversation_id AND m.answered_by = r.id
        WHERE r.id IN :ids
        UNION ALL SELECT reply_id, message_id FROM earlier_replies WHERE reply_id IN :ids
    """
    questions = defaultdict(list)
    for row in await session.rows(sql, ids=reply_ids):
        questions[row[0]].append(row[1])
    return questions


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
    return _items(await citations_of_posts(session, channel_id, posts, read_by))


async def drawn_from_authors(session: Session, identities: list[str]) -> list[Message | Memory]:
    return _items(await citations_of_authors(session, identities))


async def record_uses(session: Session, reply_id: int, uses: Iterable[Use]) -> None:
    sql = """
        INSERT INTO uses VALUES (:reply, :kind, :item_id, :score, :keyword, :left_out)
        ON CONFLICT DO NOTHING
    """
    await session.each(sql, ({"reply": reply_id, **use._asdict()} for use in uses))


async def pass_uses(session: Session, old: Ref, new: tuple[str, int]) -> None:
    """Link the replies that used an item to what takes its place, so they can be traced."""
    sql = """
        INSERT INTO uses SELECT reply_id, :new_kind, :new_id, NULL, '', FALSE FROM uses
        WHERE kind = :kind AND item_id = :id AND NOT left_out ON CONFLICT DO NOTHING
    """
    await session.rows(sql, **old._asdict(), new_kind=new[0], new_id=new[1])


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


async def _citations(session: Session, cause: str, clause: str, **values: object) -> list[Citation]:
    found = []
    for table, link, build in (
        ("memories", "memory_id", memory_from),
        ("messages", "reply_id", message_from),
    ):
        sql = f"""
            SELECT {cause} AS cause, {_SOURCE}, d.*
            FROM sources s JOIN {table} d ON d.id = s.{link} {clause}
        """
        rows = await session.rows(sql, **values)
        found += [Citation(row["cause"], build(row), _source(row)) for row in rows]
    return found


def _items(citations: Iterable[Citation]) -> list[Message | Memory]:
    return list(dict.fromkeys(citation.item for citation in citations))


def _source(row: Row) -> Source:
    post = row["s_channel"], row["s_post"], row["s_author"]
    return Source(*post, row["fingerprint"], bool(row["restates"]), row["shared_words"])
