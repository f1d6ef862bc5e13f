"""Queries for cascading deletes, and the only function that deletes messages and memories."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from bot.records import Kind, Memory, Message, Ref
from bot.store.database import Session, column
from bot.store.memories import memory_from
from bot.store.messages import message_from

_EXISTING = """
    SELECT 'message' AS kind, id FROM messages WHERE id IN :messages
    UNION ALL SELECT kind, id FROM memories WHERE id IN :memories
"""


class Dependant(NamedTuple):
    """An item that was derived from `cause`, or written with it in the prompt."""

    cause: Ref
    item: Message | Memory


async def built_on(session: Session, message_ids: set[int]) -> list[Dependant]:
    """Return the replies that answered these messages, and the summaries that include them."""
    replies = "messages d ON d.id = m.answered_by"
    summaries = "memories d ON d.conversation_id = m.conversation_id"
    return await _dependants(session, message_ids, replies, summaries)


async def citing(session: Session, message_ids: set[int]) -> list[Dependant]:
    """Return the facts, notes and replies that give these messages as a source."""
    source = "sources s ON s.channel_id = m.channel_id AND s.post_id = m.post_id"
    replies = f"{source} JOIN messages d ON d.id = s.reply_id"
    memories = f"{source} JOIN memories d ON d.id = s.memory_id"
    return await _dependants(session, message_ids, replies, memories)


async def replies_using(session: Session, refs: Collection[Ref]) -> list[Dependant]:
    found = []
    for kind in {ref.kind for ref in refs}:
        sql = """
            SELECT u.item_id AS cause, d.* FROM uses u JOIN messages d ON d.id = u.reply_id
            WHERE u.kind = :kind AND u.item_id IN :ids AND NOT u.left_out
        """
        rows = await session.rows(sql, kind=kind, ids=[ref.id for ref in refs if ref.kind is kind])
        found += [Dependant(Ref(kind, row["cause"]), message_from(row)) for row in rows]
    return found


async def replies_in(session: Session, conversation_ids: set[int]) -> list[Message]:
    sql = "SELECT * FROM messages WHERE conversation_id IN :ids AND person_id IS NULL"
    rows = await session.rows(sql, ids=conversation_ids)
    return [message_from(row) for row in rows]


async def contents_of_channels(session: Session, ids: set[int]) -> list[Message | Memory]:
    messages = await session.rows("SELECT * FROM messages WHERE channel_id IN :ids", ids=ids)
    memories = await session.rows("SELECT * FROM memories WHERE channel_id IN :ids", ids=ids)
    return [*map(message_from, messages), *map(memory_from, memories)]


async def contents_of_thread(session: Session, channel_id: int, thread: str) -> list[Message]:
    sql = """
        SELECT m.* FROM messages m JOIN conversations v ON v.id = m.conversation_id
        WHERE v.channel_id = :channel AND v.thread = :thread
    """
    rows = await session.rows(sql, channel=channel_id, thread=thread)
    return [message_from(row) for row in rows]


async def older_than(session: Session, cutoff: datetime, limit: int) -> list[Message | Memory]:
    sql = "SELECT * FROM {} WHERE {} < :cutoff LIMIT :limit"
    messages = await session.rows(sql.format("messages", "sent_at"), cutoff=cutoff, limit=limit)
    memories = await session.rows(sql.format("memories", "stated_at"), cutoff=cutoff, limit=limit)
    return [*map(message_from, messages), *map(memory_from, memories)]


async def missing(session: Session, refs: Collection[Ref]) -> set[Ref]:
    """Return the refs that were deleted. Usually none were, so a cheap count runs first."""
    ids = {
        "messages": {ref.id for ref in refs if ref.kind is Kind.MESSAGE},
        "memories": {ref.id for ref in refs if ref.kind is not Kind.MESSAGE},
    }
    (count,) = column(await session.rows(f"SELECT COUNT(*) FROM ({_EXISTING}) found", **ids))
    if count == sum(map(len, ids.values())):
        return set()
    return set(refs) - {Ref(Kind(row[0]), row[1]) for row in await session.rows(_EXISTING, **ids)}


async def delete(session: Session, items: Collection[Message | Memory]) -> None:
    """Delete items and log the removals. Tombstones stop the posts from being stored again."""
    message_ids = [item.id for item in items if isinstance(item, Message)]
    memory_ids = [item.id for item in items if isinstance(item, Memory)]
    sql = """
        INSERT INTO unkept_posts
        SELECT channel_id, post_id FROM messages WHERE id IN :ids
        UNION SELECT channel_id, post_id FROM reply_parts WHERE message_id IN :ids
        ON CONFLICT DO NOTHING
    """
    await session.rows(sql, ids=message_ids)
    await session.rows("DELETE FROM messages WHERE id IN :ids", ids=message_ids)
    await session.rows("DELETE FROM memories WHERE id IN :ids", ids=memory_ids)
    removed = [{**item.ref._asdict(), "channel": item.channel_id} for item in items]
    await session.each("DELETE FROM uses WHERE kind = :kind AND item_id = :id", removed)
    sql = "INSERT INTO removals (kind, item_id, channel_id) VALUES (:kind, :id, :channel)"
    await session.each(sql, removed)


async def _dependants(
    session: Session, ids: set[int], message_join: str, memory_join: str
) -> list[Dependant]:
    found = []
    for join, build in ((message_join, message_from), (memory_join, memory_from)):
        sql = f"SELECT m.id AS cause, d.* FROM messages m JOIN {join} WHERE m.id IN :ids"
        rows = await session.rows(sql, ids=ids)
        found += [Dependant(Ref(Kind.MESSAGE, row["cause"]), build(row)) for row in rows]
    return found
