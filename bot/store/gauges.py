"""Queries for the health check and metrics. Their cost does not grow with the history."""

from datetime import datetime
from typing import NamedTuple

from bot.store.database import Session
from bot.store.jobs import HIGH_PRIORITY


class Backlog(NamedTuple):
    """Counts of pending background work."""

    due: int
    failing: int
    given_up: int
    late_seconds: float
    """How long the oldest due work has waited for a worker."""
    open_conversations: int


async def backlog(session: Session, now: datetime) -> Backlog:
    # A reminder may be waiting for its platform to connect, and not for a worker.
    sql = f"""
        SELECT COUNT(*) FILTER (WHERE NOT given_up AND run_at <= :now),
               COUNT(*) FILTER (WHERE NOT given_up AND failures > 0),
               COUNT(*) FILTER (WHERE given_up),
               MIN(run_at) FILTER (WHERE NOT given_up),
               (SELECT MIN(idle_at) FROM conversations WHERE ending IS NULL),
               (SELECT COUNT(*) FROM conversations WHERE ending IS NULL)
        FROM jobs WHERE priority < {HIGH_PRIORITY}
    """
    (row,) = await session.rows(sql, now=now)
    waits = [now.timestamp() - since for since in (row[3], row[4]) if since is not None]
    return Backlog(row[0], row[1], row[2], max([0, *waits]), row[5])


async def probe(session: Session, now: datetime) -> None:
    """Test a write, because reads still work on a full disk or a read-only server."""
    sql = "INSERT INTO probes VALUES (1, :now) ON CONFLICT (id) DO UPDATE SET written_at = :now"
    await session.rows(sql, now=now)
