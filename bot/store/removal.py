"""Deletes and changes messages and memories. Nothing else does, and each change is logged.

The log lets every process update its search index and caches.
"""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from bot.records import CONVERSATION, Kind, Memory, Message, Ref
from bot.store import decisions, provenance, recall_blocks
from bot.store.audience_filter import MEMORY_NOT_DELETED, MESSAGE_NOT_DELETED
from bot.store.database import Session, column
from bot.store.memories import memory_from
from bot.store.messages import message_from
from bot.store.pruning import PRUNED_SINCE

_EXISTING = f"""
    SELECT 'message' AS kind, id FROM messages r WHERE id IN :messages AND {MESSAGE_NOT_DELETED}
    UNION ALL SELECT kind, id FROM memories r WHERE id IN :memories AND {MEMORY_NOT_DELETED}
"""


class Dependant(NamedTuple):
    """An item that was derived from `cause`, or written with it in the prompt."""

    cause: Ref
    item: Message | Memory


async def built_on(session: Session, message_ids: set[int]) -> list[Dependant]:
    """Return the replies that answered these messages, and the summaries that include them."""
    found = []
    for join, build in (
        ("messages d ON d.id = m.answered_by", message_from),
        ("earlier_replies e ON message_id = m.id JOIN messages d ON d.id = reply_id", message_from),
        ("memories d ON d.conversation_id = m.conversation_id", memory_from),
    ):
        sql = f"SELECT m.id AS cause, d.* FROM messages m JOIN {join} WHERE m.id IN :ids"
        rows = await session.rows(sql, ids=message_ids)
        found += [Dependant(Ref(Kind.MESSAGE, row["cause"]), build(row)) for row in rows]
    return found


async def citing(session: Session, message_ids: set[int]) -> list[Dependant]:
    """Return the facts, notes and replies that give these messages as a source."""
    citations = await provenance.citations_of(session, message_ids)
    return [Dependant(Ref(Kind.MESSAGE, cause), item) for cause, item, _ in citations]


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


async def replies_using_conversations(session: Session, ids: Collection[int]) -> list[Message]:
    """Return the replies that used an earlier summary of one of these conversations."""
    sql = """
        SELECT d.* FROM uses u JOIN messages d ON d.id = u.reply_id
        WHERE u.kind = :kind AND u.item_id IN :ids
    """
    return [message_from(row) for row in await session.rows(sql, kind=CONVERSATION, ids=ids)]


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


async def owned_by(session: Session, person_id: int) -> list[Ref]:
    """Return a person's messages, facts and notes."""
    sql = """
        SELECT 'message' AS kind, id FROM messages WHERE person_id = :person
        UNION ALL SELECT kind, id FROM memories
        WHERE person_id = :person AND kind IN ('fact', 'note')
    """
    return [Ref(Kind(row[0]), row[1]) for row in await session.rows(sql, person=person_id)]


async def older_than(session: Session, cutoff: datetime, limit: int) -> list[Message | Memory]:
    sql = "SELECT * FROM {} WHERE {} < :cutoff LIMIT :limit"
    messages = await session.rows(sql.format("messages", "sent_at"), cutoff=cutoff, limit=limit)
    memories = await session.rows(sql.format("memories", "stated_at"), cutoff=cutoff, limit=limit)
    return [*map(message_from, messages), *map(memory_from, memories)]


def ids_by_table(refs: Collection[Ref]) -> dict[str, set[int]]:
    return {
        "messages": {ref.id for ref in refs if ref.kind is Kind.MESSAGE},
        "memories": {ref.id for ref in refs if ref.kind is not Kind.MESSAGE},
    }


async def existing(session: Session, refs: Collection[Ref]) -> list[Message | Memory]:
    """Return the items that are still stored, for any audience. Do not show them."""
    if not refs:
        return []
    ids, sql = ids_by_table(refs), "SELECT * FROM {} r WHERE id IN :ids AND {} ORDER BY id"
    messages = await session.rows(sql.format("messages", MESSAGE_NOT_DELETED), ids=ids["messages"])
    memories = await session.rows(sql.format("memories", MEMORY_NOT_DELETED), ids=ids["memories"])
    return [*map(message_from, messages), *map(memory_from, memories)]


async def log_position(session: Session) -> int:
    """Return how far the log of changes has come."""
    return int((await session.rows("SELECT COALESCE(MAX(id), 0) FROM removals"))[0][0])


async def changed_since(session: Session, position: int, refs: Collection[Ref]) -> set[Ref]:
    """Return the refs that were deleted, changed or set aside after a position in the log."""
    sql = f"""
        SELECT kind, item_id FROM removals WHERE id > :position AND item_id IN :ids
        UNION ALL SELECT 'message', item_id FROM pending_deletions
        WHERE table_name = 'messages' AND item_id IN :ids
        UNION ALL SELECT m.kind, m.id FROM pending_deletions JOIN memories m ON m.id = item_id
        WHERE table_name = 'memories' AND item_id IN :ids
        UNION ALL SELECT NULL, NULL WHERE {PRUNED_SINCE.format(":position")}
    """
    rows = await session.rows(sql, position=position, ids={ref.id for ref in refs})
    if any(row[0] is None for row in rows):
        return set(refs)
    return {Ref(Kind(row[0]), row[1]) for row in rows} & set(refs)


async def any_change_since(
    session: Session, position: int, channel_id: int, refs: Collection[Ref]
) -> bool:
    """Return whether any of the refs, or any message of a channel, changed after a position."""
    sql = """
        SELECT 1 FROM removals WHERE id > :position AND channel_id = :channel AND kind = 'message'
        UNION ALL SELECT 1 FROM pending_deletions JOIN messages m ON m.id = item_id
        WHERE table_name = 'messages' AND m.channel_id = :channel LIMIT 1
    """
    in_channel = await session.rows(sql, position=position, channel=channel_id)
    return bool(in_channel or await changed_since(session, position, refs))


async def missing(session: Session, refs: Collection[Ref]) -> set[Ref]:
    """Return the refs that were deleted. Usually none were, so a cheap count runs first."""
    ids = ids_by_table(refs)
    (count,) = column(await session.rows(f"SELECT COUNT(*) FROM ({_EXISTING}) found", **ids))
    if count == sum(map(len, ids.values())):
        return set()
    return set(refs) - {Ref(Kind(row[0]), row[1]) for row in await session.rows(_EXISTING, **ids)}


async def delete(session: Session, items: Collection[Message | Memory]) -> None:
    """Delete items and log the removals. Tombstones stop the posts from being stored again."""
    if not items:
        return
    for item in items:
        if isinstance(item, Memory) and item.conversation_id:
            await provenance.pass_uses(session, item.ref, (CONVERSATION, item.conversation_id))
    for decision in await decisions.details(session, items):
        conversation = CONVERSATION, decision.conversation_id
        await provenance.pass_uses(session, decision.memory.ref, conversation)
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
    sql = "DELETE FROM uses WHERE kind = :kind AND item_id = :id"
    await session.each(sql, (item.ref._asdict() for item in items))
    await log_changes(session, items)


async def rewrite(session: Session, items: Collection[Message | Memory]) -> None:
    """Store new text for items, which keep their ids and their links."""
    for item in items:
        kind = "message" if isinstance(item, Message) else "memory"
        table = "messages" if isinstance(item, Message) else "memories"
        await session.rows(
            f"UPDATE {table} SET text = :text WHERE id = :id", id=item.id, text=item.text
        )
        await session.rows(f"DELETE FROM {kind}_vectors WHERE id = :id", id=item.id)
    await log_changes(session, items)


async def log_changes(session: Session, items: Collection[Message | Memory]) -> None:
    """Log that items have changed, and delete the parts of the stored index that hold them."""
    await recall_blocks.delete_holding(session, items)
    sql = "INSERT INTO removals (kind, item_id, channel_id) VALUES (:kind, :id, :channel)"
    await session.each(sql, ({**item.ref._asdict(), "channel": item.channel_id} for item in items))
