"""Queries for passes over a channel's past. Each keeps its position, so that it can resume."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum

from bot.events import Period
from bot.records import Channel
from bot.store import jobs
from bot.store.database import Row, Session, from_timestamp

_IN_SPACE = """
    SELECT r.*, (SELECT COUNT(*) FROM history_threads t WHERE t.read_id = r.id) AS threads_left
    FROM history_reads r JOIN channels c ON c.id = r.channel_id WHERE c.space_id = :space
"""


class Purpose(StrEnum):
    """Why a channel is being read."""

    LEARN = "learn"
    RESYNC = "resync"
    """What happened while the bot was down, and the last week's edits and deletions."""
    SWEEP = "sweep"
    """Older edits and deletions, slowly."""


class State(StrEnum):
    """Whether a pass goes on."""

    RUNNING = "running"
    STOPPED = "stopped"
    DONE = "done"


@dataclass(frozen=True, slots=True)
class HistoryRead:
    """One pass over a period of a channel: first the channel itself, then each thread."""

    id: int
    channel_id: int
    purpose: Purpose
    state: State
    start_at: datetime
    end_at: datetime
    reached_at: datetime
    due_at: datetime
    thread: str
    next_page: str
    summarise: bool
    announced: bool
    added: int
    threads_read: int
    threads_left: int
    failures: int
    error: str

    @property
    def period(self) -> Period:
        return Period(self.start_at, self.end_at)


async def start(
    session: Session,
    channel_id: int,
    purpose: Purpose,
    period: Period,
    due_at: datetime,
    *,
    summarise: bool = False,
    announced: bool = False,
) -> int:
    """Replace a channel's pass with a new one, and return its id. Call `wake` afterwards."""
    values = {"channel": channel_id, "purpose": purpose}
    sql = "DELETE FROM history_reads WHERE channel_id = :channel AND purpose = :purpose"
    await session.rows(sql, **values)
    sql = """
        INSERT INTO history_reads (channel_id, purpose, start_at, end_at, reached_at, due_at,
                                   summarise, announced)
        VALUES (:channel, :purpose, :start, :end, :end, :due_at, :summarise, :announced)
        RETURNING id
    """
    (row,) = await session.rows(
        sql, **values, **asdict(period), due_at=due_at, summarise=summarise, announced=announced
    )
    return int(row[0])


async def wake(session: Session, space_id: int, now: datetime) -> None:
    """Queue the job that works through a space's passes."""
    await jobs.enqueue(session, jobs.READ_HISTORY, [space_id], now)


async def in_space(session: Session, space_id: int, purpose: Purpose) -> dict[int, HistoryRead]:
    """Return the passes by channel id."""
    sql = f"{_IN_SPACE} AND r.purpose = :purpose ORDER BY r.id"
    rows = await session.rows(sql, space=space_id, purpose=purpose)
    return {row["channel_id"]: _read(row) for row in rows}


async def find(session: Session, channel: Channel, purpose: Purpose) -> HistoryRead | None:
    sql = f"{_IN_SPACE} AND r.channel_id = :channel AND r.purpose = :purpose"
    rows = await session.rows(sql, space=channel.space_id, channel=channel.id, purpose=purpose)
    return _read(rows[0]) if rows else None


async def next_due(session: Session, space_id: int) -> HistoryRead | None:
    sql = f"{_IN_SPACE} AND r.state = 'running' ORDER BY r.due_at, r.id LIMIT 1"
    rows = await session.rows(sql, space=space_id)
    return _read(rows[0]) if rows else None


async def is_running(session: Session, read_id: int) -> bool:
    sql = "SELECT 1 FROM history_reads WHERE id = :id AND state = 'running'"
    return bool(await session.rows(sql, id=read_id))


async def save(session: Session, read: HistoryRead) -> None:
    """Save a pass's position and state, unless it was stopped meanwhile."""
    sql = """
        UPDATE history_reads SET state = :state, reached_at = :reached_at, due_at = :due_at,
            thread = :thread, next_page = :next_page, threads_read = :threads_read,
            failures = :failures, error = :error
        WHERE id = :id AND state = 'running'
    """
    await session.rows(sql, **asdict(read))


async def set_state(session: Session, read_id: int, state: State, now: datetime) -> None:
    sql = """
        UPDATE history_reads SET state = :state, due_at = :now, failures = 0, error = ''
        WHERE id = :id
    """
    await session.rows(sql, id=read_id, state=state, now=now)


async def mark_announced(session: Session, read_id: int, end_at: datetime) -> None:
    sql = """
        UPDATE history_reads SET announced = TRUE, end_at = :end_at, reached_at = :end_at
        WHERE id = :id
    """
    await session.rows(sql, id=read_id, end_at=end_at)


async def count_added(session: Session, read_id: int, count: int) -> None:
    sql = "UPDATE history_reads SET added = added + :count WHERE id = :id"
    await session.rows(sql, id=read_id, count=count)


async def postpone(session: Session, space_id: int, purpose: Purpose, until: datetime) -> None:
    sql = """
        UPDATE history_reads SET due_at = :until
        WHERE purpose = :purpose AND state = 'running' AND due_at < :until
        AND channel_id IN (SELECT id FROM channels WHERE space_id = :space)
    """
    await session.rows(sql, space=space_id, purpose=purpose, until=until)


async def add_threads(session: Session, read_id: int, threads: Iterable[str]) -> None:
    sql = "INSERT INTO history_threads VALUES (:read, :thread) ON CONFLICT DO NOTHING"
    await session.each(sql, ({"read": read_id, "thread": thread} for thread in threads))


async def next_thread(session: Session, read: HistoryRead) -> str:
    """Mark the current thread as read, and return the newest that is left, or ""."""
    sql = "DELETE FROM history_threads WHERE read_id = :read AND thread = :thread"
    await session.rows(sql, read=read.id, thread=read.thread)
    sql = "SELECT MAX(thread) FROM history_threads WHERE read_id = :read"
    (row,) = await session.rows(sql, read=read.id)
    return str(row[0] or "")


def _read(row: Row) -> HistoryRead:
    values = {name: row[name] for name in HistoryRead.__slots__}
    values |= {name: from_timestamp(row[name]) for name in values if name.endswith("_at")}
    values |= {name: bool(row[name]) for name in ("summarise", "announced")}
    values |= {"purpose": Purpose(row["purpose"]), "state": State(row["state"])}
    return HistoryRead(**values)
