"""The job queue. A job is a row, deleted only in the transaction that stores its result."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.store.database import Row, Session, from_timestamp

ARCHIVE = "archive"
DELETE = "delete"
LABEL = "label"
LEAVE = "leave"
READ_HISTORY = "history"

HIGH_PRIORITY = 1
"""For reminders and digests. `claim` leaves them to the worker's lanes."""
LOW_PRIORITY = -1
"""For work on history. It runs only when no ordinary job is due."""

_ORDERED_TRIES = 3
_LONGEST_WAIT = timedelta(minutes=1)
_LOOK_AHEAD = 200
_DRAWS_FACTS = "v.archiving = 'due' AND v.draws_facts AND NOT v.story"


@dataclass(frozen=True, slots=True)
class Job:
    """A queued unit of background work."""

    id: int
    kind: str
    subject: int
    """The id of its conversation, note, space or schedule."""
    run_at: datetime
    claim: int
    failures: int
    error: str
    given_up: bool


class JobAndPlace(NamedTuple):
    """A job, with the space and the channel of its subject where it has them."""

    job: Job
    space_id: int | None
    channel_id: int | None


async def enqueue(
    session: Session, kind: str, subjects: Iterable[int], run_at: datetime, priority: int = 0
) -> None:
    """Queue jobs. An existing job is reset, and its current worker can no longer finish it."""
    await session.each(
        """
        INSERT INTO jobs (kind, subject, run_at, priority)
        VALUES (:kind, :subject, :run_at, :priority)
        ON CONFLICT (kind, subject) DO UPDATE SET
            run_at = excluded.run_at, claim = jobs.claim + 1, failures = 0, error = '',
            given_up = FALSE
        """,
        (
            {"kind": kind, "subject": subject, "run_at": run_at, "priority": priority}
            for subject in subjects
        ),
    )


async def retry(session: Session, job: Job, now: datetime) -> None:
    """Make a job due, with all its tries. It keeps its error until a try has ended."""
    sql = """
        UPDATE jobs SET run_at = :now, claim = claim + 1, failures = 0, given_up = FALSE
        WHERE id = :id
    """
    await session.rows(sql, id=job.id, now=now)


async def find(session: Session, kind: str, subject: int) -> Job | None:
    sql = "SELECT * FROM jobs WHERE kind = :kind AND subject = :subject"
    rows = await session.rows(sql, kind=kind, subject=subject)
    return _job(rows[0]) if rows else None


async def cancel(session: Session, kind: str, subject: int) -> None:
    sql = "DELETE FROM jobs WHERE kind = :kind AND subject = :subject"
    await session.rows(sql, kind=kind, subject=subject)


async def any_due(session: Session, now: datetime) -> bool:
    """Return whether `claim` may find a job."""
    due = f"""
        SELECT 1 FROM jobs WHERE NOT given_up AND run_at <= :now AND priority < {HIGH_PRIORITY}
        LIMIT 1
    """
    return bool(await session.rows(due, now=now))


async def any_due_of(session: Session, kind: str, now: datetime) -> bool:
    due = "SELECT 1 FROM jobs WHERE kind = :kind AND run_at <= :now LIMIT 1"
    return bool(await session.rows(due, kind=kind, now=now))


async def claim_these(
    session: Session, ids: Collection[int], now: datetime, lease_until: datetime
) -> list[Job]:
    """Claim those of these jobs that are still due."""
    sql = """
        UPDATE jobs SET run_at = :lease_until, claim = claim + 1
        WHERE id IN :ids AND run_at <= :now RETURNING *
    """
    return [_job(row) for row in await session.rows(sql, ids=ids, now=now, lease_until=lease_until)]


async def claim(session: Session, now: datetime, lease_until: datetime) -> Job | None:
    """Claim the oldest due job of the highest priority. It is due again when the lease ends."""
    sql = f"""
        UPDATE jobs SET run_at = :lease_until, claim = claim + 1 WHERE id = (
            SELECT id FROM jobs j WHERE NOT given_up AND run_at <= :now
            AND priority < {HIGH_PRIORITY} AND (
                kind <> '{ARCHIVE}' OR subject IN :next OR failures >= {_ORDERED_TRIES}
                OR NOT EXISTS (
                    SELECT 1 FROM conversations v WHERE v.id = j.subject AND {_DRAWS_FACTS}
                )
            )
            ORDER BY priority DESC, run_at, id LIMIT 1 FOR UPDATE SKIP LOCKED
        ) RETURNING *
    """
    first = await _next_to_mine(session, now)
    rows = await session.rows(sql, now=now, lease_until=lease_until, next=first)
    return _job(rows[0]) if rows else None


async def _next_to_mine(session: Session, now: datetime) -> set[int]:
    """Return the conversations whose speakers have no earlier one waiting to be read for facts.

    A later fact can only end one that is already known. Nothing waits for a job that keeps failing
    or was put off for long, and a live conversation does not wait for an import.
    """
    sql = f"""
        SELECT queue.id, s.person_id FROM (
            SELECT v.id, v.from_history, v.started_at FROM conversations v
            WHERE {_DRAWS_FACTS} AND EXISTS (
                SELECT 1 FROM jobs j WHERE j.kind = '{ARCHIVE}' AND j.subject = v.id
                AND NOT j.given_up AND j.failures < {_ORDERED_TRIES} AND j.run_at <= :soon
            )
            ORDER BY v.from_history, v.started_at, v.id LIMIT {_LOOK_AHEAD}
        ) queue LEFT JOIN speakers s ON s.conversation_id = queue.id
        ORDER BY queue.from_history, queue.started_at, queue.id
    """
    rows = await session.rows(sql, soon=now + _LONGEST_WAIT)
    earliest: dict[int, int] = {}
    waiting = set()
    for row in rows:
        if row[1] and earliest.setdefault(row[1], row[0]) != row[0]:
            waiting.add(row[0])
    return {row[0] for row in rows} - waiting


async def reschedule(session: Session, job: Job) -> None:
    """Save a claimed job's run time and failures."""
    sql = """
        UPDATE jobs SET run_at = :run_at, failures = :failures, error = :error, given_up = :given_up
        WHERE id = :id AND claim = :claim
    """
    await session.rows(sql, **asdict(job))


async def is_claimed(session: Session, job: Job) -> bool:
    """Return whether this claim on a job is still the latest."""
    sql = "SELECT 1 FROM jobs WHERE id = :id AND claim = :claim"
    return bool(await session.rows(sql, id=job.id, claim=job.claim))


async def finish(session: Session, job: Job) -> bool:
    """Delete a job. If False, the claim is stale and the result must not be stored."""
    sql = "DELETE FROM jobs WHERE id = :id AND claim = :claim RETURNING id"
    return bool(await session.rows(sql, **asdict(job)))


async def failing(session: Session) -> list[Job]:
    rows = await session.rows("SELECT * FROM jobs WHERE failures > 0 ORDER BY id LIMIT 200")
    return [_job(row) for row in rows]


async def troubled(session: Session) -> list[JobAndPlace]:
    """Return the jobs that have failed or are being retried, with where each belongs."""
    sql = f"""
        SELECT j.*, c.id AS channel_id,
            CASE WHEN j.kind IN :of_spaces THEN j.subject
            ELSE COALESCE(c.space_id, s.space_id) END AS space_id
        FROM jobs j
        LEFT JOIN conversations v ON j.kind = '{ARCHIVE}' AND v.id = j.subject
        LEFT JOIN memories n ON j.kind = '{LABEL}' AND n.id = j.subject
        LEFT JOIN schedules s ON s.kind = j.kind AND s.id = j.subject
        LEFT JOIN channels c ON c.id = COALESCE(v.channel_id, n.channel_id, s.channel_id)
        WHERE j.failures > 0 OR j.error <> '' ORDER BY j.id LIMIT 200
    """
    rows = await session.rows(sql, of_spaces={LEAVE, READ_HISTORY})
    return [JobAndPlace(_job(row), row["space_id"], row["channel_id"]) for row in rows]


def _job(row: Row) -> Job:
    return Job(
        id=row["id"],
        kind=row["kind"],
        subject=row["subject"],
        run_at=from_timestamp(row["run_at"]),
        claim=row["claim"],
        failures=row["failures"],
        error=row["error"],
        given_up=bool(row["given_up"]),
    )
