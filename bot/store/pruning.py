"""Deletes the rows that no code will read again, from tables that would otherwise only grow."""

from datetime import datetime, timedelta

from bot.store.database import Database, Session

LOG_AGE = timedelta(days=1)
"""Each process reads `removals` twice a minute. One that falls further behind can tell."""
PERSONAL_SPENDING_AGE = timedelta(days=90)
"""Caps read today's rows, and reports the last 30 days'. Totals by space are kept for good."""
PENDING_REPLY_AGE = timedelta(days=7)
"""After downtime, the bot compares this much with the platform at once."""

PRUNED_SINCE = "COALESCE((SELECT MIN(id) FROM removals) - 1, 0) > {}"
"""SQL for whether entries after a position in `removals` are gone."""

_BATCH = 5000


async def prune(database: Database, now: datetime) -> None:
    async with database.write() as session:
        await _delete_expired(session, now)
        position = await _old_log_position(session, now)
    sql = """
        DELETE FROM removals
        WHERE id IN (SELECT id FROM removals WHERE id < :position ORDER BY id LIMIT :limit)
        RETURNING id
    """
    more = position > 0
    while more:
        async with database.write() as session:
            more = len(await session.rows(sql, position=position, limit=_BATCH)) == _BATCH


async def is_pruned_since(session: Session, position: int) -> bool:
    (row,) = await session.rows(f"SELECT {PRUNED_SINCE.format(':position')}", position=position)
    return bool(row[0])


async def _delete_expired(session: Session, now: datetime) -> None:
    await session.rows("DELETE FROM active_chips WHERE waits_until <= :now", now=now)
    await session.rows("DELETE FROM link_codes WHERE expires_at <= :now", now=now)
    sql = "DELETE FROM pending_replies WHERE started_at < :old"
    await session.rows(sql, old=now - PENDING_REPLY_AGE)
    sql = "DELETE FROM spending WHERE day < :day AND payer LIKE 'person:%'"
    await session.rows(sql, day=str((now - PERSONAL_SPENDING_AGE).date()))


async def _old_log_position(session: Session, now: datetime) -> int:
    """Mark where the log is now, and return where it was `LOG_AGE` ago, or 0."""
    sql = """
        INSERT INTO removal_marks SELECT COALESCE(MAX(id), 0), :now FROM removals WHERE TRUE
        ON CONFLICT DO NOTHING
    """
    await session.rows(sql, now=now)
    sql = "DELETE FROM removal_marks WHERE marked_at <= :old RETURNING position"
    return max((row[0] for row in await session.rows(sql, old=now - LOG_AGE)), default=0)
