"""Rows that count as deleted, and wait for their turn to be."""

from collections.abc import Collection

from bot.records import Memory, Message, Ref
from bot.store import removal
from bot.store.database import Session
from bot.store.memories import memory_from
from bot.store.messages import message_from


async def add(session: Session, refs: Collection[Ref]) -> None:
    for table, ids in removal.ids_by_table(refs).items():
        sql = f"INSERT INTO pending_deletions SELECT '{table}', id FROM {table} WHERE id IN :ids"
        await session.rows(sql, ids=sorted(ids))


async def any_left(session: Session) -> bool:
    return bool(await session.rows("SELECT 1 FROM pending_deletions LIMIT 1"))


async def take(session: Session, limit: int) -> list[Message | Memory]:
    """Return the next items, which the caller must delete in this transaction.

    Memories come first, since a summary would otherwise go unlogged with its conversation.
    """
    sql = """
        DELETE FROM pending_deletions WHERE (table_name, item_id) IN (
            SELECT table_name, item_id FROM pending_deletions ORDER BY 1, 2 LIMIT :limit
        ) RETURNING table_name, item_id
    """
    taken = await session.rows(sql, limit=limit)
    items: list[Message | Memory] = []
    for table, build in (("memories", memory_from), ("messages", message_from)):
        if ids := [row[1] for row in taken if row[0] == table]:
            rows = await session.rows(f"SELECT * FROM {table} WHERE id IN :ids", ids=ids)
            items += map(build, rows)
    return items
