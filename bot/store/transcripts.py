"""Queries for what a transcript shows beside its messages."""

from collections.abc import Collection

from bot.store.database import Session, column


async def mark_unfinished(session: Session, reply_id: int) -> None:
    await session.rows("INSERT INTO unfinished_replies (id) VALUES (:id)", id=reply_id)


async def unfinished_among(session: Session, ids: Collection[int]) -> set[int]:
    sql = "SELECT id FROM unfinished_replies WHERE id IN :ids"
    return set(column(await session.rows(sql, ids=ids)))


async def thread_roots(session: Session, ids: Collection[int]) -> dict[int, int]:
    """Map each message that is inside a thread to the one that opened it, or 0 if that is gone."""
    sql = """
        SELECT m.id, COALESCE(root.id, 0) FROM messages m
        JOIN conversations v ON v.id = m.conversation_id
        LEFT JOIN messages root ON root.channel_id = m.channel_id AND root.post_id = v.thread
        WHERE m.id IN :ids AND v.thread <> '' AND v.thread <> m.post_id
    """
    return {row[0]: row[1] for row in await session.rows(sql, ids=ids)}
