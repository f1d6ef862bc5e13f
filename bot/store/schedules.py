"""Queries for reminders and digests. A schedule and its job always change together."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bot.audience import Audience, Reach
from bot.events import Platform, SpaceKey
from bot.records import Channel, Source
from bot.schedules.schedule import Schedule, ScheduleKind, State
from bot.schedules.timing import Timing
from bot.store import jobs, provenance
from bot.store.audience_filter import IN_AUDIENCE, filter_values
from bot.store.database import Row, Session, column, from_timestamp
from bot.store.provenance import Citation

_FIELDS = [name for name in Schedule.__slots__ if name not in ("id", "timing")]
_COLUMNS = [*_FIELDS, "zone", "rule", "next_at"]
_LISTED = "(r.state <> 'sent' OR r.problem <> '')"
_ORDER = "ORDER BY r.due_at, r.id"


async def add(session: Session, schedule: Schedule, sources: Iterable[Source]) -> Schedule:
    """Store a new schedule with its sources, and queue it."""
    names = ", ".join(f":{name}" for name in _COLUMNS)
    sql = f"INSERT INTO schedules ({', '.join(_COLUMNS)}) VALUES ({names}) RETURNING id"
    added = replace(schedule, id=(await session.rows(sql, **_values(schedule)))[0][0])
    sql = """
        INSERT INTO schedule_sources VALUES (:id, :channel_id, :post_id, :fingerprint)
        ON CONFLICT DO NOTHING
    """
    await session.each(sql, ({"id": added.id, **source._asdict()} for source in sources))
    await queue(session, added, added.due_at)
    return added


async def save(session: Session, schedule: Schedule) -> None:
    """Store a changed schedule. Call `queue` too if its time or its state has changed."""
    changes = ", ".join(f"{name} = :{name}" for name in _COLUMNS)
    sql = f"UPDATE schedules SET {changes} WHERE id = :id"
    await session.rows(sql, **_values(schedule), id=schedule.id)


async def queue(session: Session, schedule: Schedule, run_at: datetime) -> None:
    """Replace a schedule's job, so that a worker that has the old one can no longer finish it."""
    if schedule.state is State.WAITING:
        await jobs.enqueue(session, schedule.kind, [schedule.id], run_at, jobs.HIGH_PRIORITY)
    else:
        await jobs.cancel(session, schedule.kind, schedule.id)


async def delete(session: Session, doomed: Collection[Schedule]) -> None:
    """Delete schedules and their jobs."""
    for schedule in doomed:
        await jobs.cancel(session, schedule.kind, schedule.id)
        await session.rows("DELETE FROM schedules WHERE id = :id", id=schedule.id)


async def strip(session: Session, schedule: Schedule, problem: str) -> None:
    """Stop a schedule, and remove its words and its place. It expires from when it was due."""
    bare = replace(schedule, channel_id=None, thread="", text="", link="", covers="")
    bare = replace(bare, state=State.STOPPED, problem=problem, changed_at=schedule.due_at)
    await save(session, bare)
    await queue(session, bare, bare.due_at)
    await session.rows("DELETE FROM schedule_sources WHERE schedule_id = :id", id=schedule.id)


async def follow_rename(session: Session, old: Channel, key: str, label: str) -> None:
    """Keep the digests of a project's chat working under its new key."""
    sql = """
        UPDATE schedules SET covers = :key, text = :label WHERE space_id = :space AND covers = :old
    """
    await session.rows(sql, key=key, label=label, space=old.space_id, old=old.key)


async def delete_ended(session: Session, sent_before: datetime, stopped_before: datetime) -> bool:
    """Delete the schedules that ended long ago. Return whether there were any."""
    sql = """
        DELETE FROM schedules WHERE state <> 'waiting' AND changed_at < :sent
        AND (problem = '' OR changed_at < :stopped) RETURNING id
    """
    return bool(await session.rows(sql, sent=sent_before, stopped=stopped_before))


async def get(session: Session, schedule_id: int) -> Schedule | None:
    """Return a schedule, whoever owns it."""
    return next(iter(await _select(session, "WHERE r.id = :id", id=schedule_id)), None)


async def owned_by(session: Session, person_id: int, within: Audience | None) -> list[Schedule]:
    """Return a person's schedules, soonest first: all, or those that an audience may see."""
    if within is None:
        return await _select(session, f"WHERE r.person_id = :person {_ORDER}", person=person_id)
    # One whose channel was deleted has no text left.
    where = f"""
        LEFT JOIN channels c ON c.id = r.channel_id WHERE r.person_id = :person
        AND ({IN_AUDIENCE} OR (c.id IS NULL AND r.space_id = :open_space)) {_ORDER}
    """
    return await _select(session, where, person=person_id, **filter_values(within))


async def channel_digests(session: Session, space_id: int) -> list[Schedule]:
    """Return the digests of a space that are not sent to a DM."""
    where = f"WHERE r.space_id = :space AND r.kind = 'digest' AND r.reach <> 'dm' AND {_LISTED}"
    return await _select(session, f"{where} {_ORDER}", space=space_id)


async def in_channels(session: Session, ids: Collection[int]) -> list[Schedule]:
    """Return the schedules that are sent to these channels."""
    return await _select(session, "WHERE r.channel_id IN :ids", ids=ids)


async def from_channels(session: Session, ids: Collection[int]) -> list[Schedule]:
    """Return the schedules that go with any post in these channels."""
    where = "WHERE r.id IN (SELECT schedule_id FROM schedule_sources WHERE channel_id IN :ids)"
    return await _select(session, where, ids=ids)


async def from_posts(
    session: Session, channel_id: int, posts: Collection[str]
) -> list[tuple[Schedule, str]]:
    """Return the schedules that go with these posts, each with the fingerprint of its words."""
    sql = """
        SELECT r.*, s.fingerprint FROM schedule_sources s JOIN schedules r ON r.id = s.schedule_id
        WHERE s.channel_id = :channel AND s.post_id IN :posts
    """
    rows = await session.rows(sql, channel=channel_id, posts=posts)
    return [(_schedule(row), row["fingerprint"]) for row in rows]


async def sources_of(session: Session, schedule_id: int) -> list[Source]:
    """Return the posts that a schedule goes with."""
    sql = "SELECT channel_id, post_id, fingerprint FROM schedule_sources WHERE schedule_id = :id"
    return [Source(row[0], row[1], "", row[2]) for row in await session.rows(sql, id=schedule_id)]


async def echoes_of(session: Session, schedule: Schedule) -> list[Citation]:
    """Return the replies that repeated a reminder's words, because a tool had listed it."""
    posts, ever = [schedule.post_id], datetime.max.replace(tzinfo=UTC)
    return await provenance.citations_of_posts(session, schedule.channel_id or 0, posts, ever)


async def due_jobs(
    session: Session, kind: ScheduleKind, now: datetime, skip: Collection[int], limit: int
) -> list[tuple[int, int, SpaceKey]]:
    """Return the oldest due jobs outside the spaces in `skip`, each with its space's id and key."""
    sql = """
        SELECT j.id, p.id, p.platform, p.key FROM jobs j
        CROSS JOIN schedules r CROSS JOIN spaces p
        WHERE j.kind = :kind AND j.run_at <= :now AND NOT j.given_up
        AND r.id = j.subject AND p.id = r.space_id AND p.id NOT IN :skip
        ORDER BY j.run_at LIMIT :limit
    """
    rows = await session.rows(sql, kind=kind, now=now, skip=skip, limit=limit)
    return [(row[0], row[1], SpaceKey(Platform(row[2]), row[3])) for row in rows]


async def active_channels(session: Session, ids: Collection[int], since: datetime) -> list[int]:
    """Return those of these channels that have a stored message from `since` on."""
    sql = """
        SELECT c.id FROM channels c WHERE c.id IN :ids
        AND EXISTS (SELECT 1 FROM messages m WHERE m.channel_id = c.id AND m.sent_at >= :since)
    """
    return column(await session.rows(sql, ids=ids, since=since))


async def _select(session: Session, rest: str, **values: object) -> list[Schedule]:
    rows = await session.rows(f"SELECT r.* FROM schedules r {rest}", **values)
    return [_schedule(row) for row in rows]


def _values(schedule: Schedule) -> dict[str, object]:
    timing = schedule.timing
    times = {"zone": timing.zone.key, "rule": timing.rule, "next_at": timing.next_at.isoformat()}
    return {name: getattr(schedule, name) for name in _FIELDS} | times


def _schedule(row: Row) -> Schedule:
    values = {name: row[name] for name in _FIELDS}
    values |= {name: from_timestamp(row[name]) for name in ("due_at", "covered_to", "changed_at")}
    values |= {
        "kind": ScheduleKind(row["kind"]),
        "reach": Reach(row["reach"]),
        "state": State(row["state"]),
    }
    timing = Timing(datetime.fromisoformat(row["next_at"]), ZoneInfo(row["zone"]), row["rule"])
    return Schedule(id=row["id"], timing=timing, **values)
