"""Queries for cascading deletes, and the only function that deletes messages and memories."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import NamedTuple

from bot.records import Kind, Memory, Message, Ref
from bot.store.database import Row, Session, column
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
    return [
        *await _of_messages(session, message_ids, "messages d ON d.id = m.answered_by"),
        *await _of_messages(
            session, message_ids, "memories d ON d.conversation_id = m.conversation_id", memory_from
        ),
    ]


async def citing(session: Session, message_ids: set[int]) -> list[Dependant]:
    """Return the facts, notes and replies that give these messages as a source."""
    source = "sources s ON s.channel_id = m.channel_id AND s.post_id = m.post_id"
    return [
        *await _of_messages(session, message_ids, f"{source} JOIN messages d ON d.id = s.reply_id"),
        *await _of_messages(
            session, message_ids, f"{source} JOIN memories d ON d.id = s.memory_id", memory_from
        ),
    ]


async def replies_using(session: Session, refs: Collection[Ref]) -> list[Dependant]:
    found = []
    for kind in {ref.kind for ref in refs}:
        rows = await session.rows(
            """
            SELECT u.item_id AS cause, d.* FROM uses u JOIN messages d ON d.id = u.reply_id
            WHERE u.kind = :kind AND u.item_id IN :ids AND NOT u.left_out
            """,
            kind=kind,
            ids=[ref.id for ref in refs if ref.kind is kind],
        )
        found += [Dependant(Ref(kind, row["cause"]), message_from(row)) for row in rows]
    return found


async def replies_in(session: Session, conversation_ids: set[int]) -> list[Message]:
    rows = await session.rows(
        "SELECT * FROM messages WHERE conversation_id IN :ids AND person_id IS NULL",
        ids=conversation_ids,
    )
    return [message_from(row) for row in rows]


async def contents_of_channels(session: Session, ids: set[int]) -> list[Message | Memory]:
    messages = await session.rows("SELECT * FROM messages WHERE channel_id IN :ids", ids=ids)
    memories = await session.rows("SELECT * FROM memories WHERE channel_id IN :ids", ids=ids)
    return [*map(message_from, messages), *map(memory_from, memories)]


async def contents_of_thread(session: Session, channel_id: int, thread: str) -> list[Message]:
    rows = await session.rows(
        """
        SELECT m.* FROM messages m JOIN conversations v ON v.id = m.conversation_id
        WHERE v.channel_id = :channel AND v.thread = :thread
        """,
        channel=channel_id,
        thread=thread,
    )
    return [message_from(row) for row in rows]


async def older_than(session: Session, cutoff: datetime, limit: int) -> list[Message | Memory]:
    values = {"cutoff": cutoff, "limit": limit}
    messages = await session.rows(
        "SELECT * FROM messages WHERE sent_at < :cutoff LIMIT :limit", **values
    )
    memories = await session.rows(
        "SELECT * FROM memories WHERE stated_at < :cutoff LIMIT :limit", **values
    )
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
    await session.rows(
        """
        INSERT INTO unkept_posts
        SELECT channel_id, post_id FROM messages WHERE id IN :ids
        UNION SELECT channel_id, post_id FROM reply_parts WHERE message_id IN :ids
        ON CONFLICT DO NOTHING
        """,
        ids=message_ids,
    )
    await session.rows("DELETE FROM messages WHERE id IN :ids", ids=message_ids)
    await session.rows("DELETE FROM memories WHERE id IN :ids", ids=memory_ids)
    removed = [{**item.ref._asdict(), "channel": item.channel_id} for item in items]
    await session.each("DELETE FROM uses WHERE kind = :kind AND item_id = :id", removed)
    await session.each(
        "INSERT INTO removals (kind, item_id, channel_id) VALUES (:kind, :id, :channel)", removed
    )


async def _of_messages(
    session: Session,
    ids: set[int],
    join: str,
    build: Callable[[Row], Message | Memory] = message_from,
) -> list[Dependant]:
    rows = await session.rows(
        f"SELECT m.id AS cause, d.* FROM messages m JOIN {join} WHERE m.id IN :ids", ids=ids
    )
    return [Dependant(Ref(Kind.MESSAGE, row["cause"]), build(row)) for row in rows]
