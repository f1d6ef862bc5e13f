"""Queries for the chips that are active in a channel or thread, or waiting for a conversation."""

from collections.abc import Mapping
from datetime import datetime

from bot.records import Firing
from bot.store.chips import chip_from
from bot.store.database import Session, from_timestamp

ACTIVE_LIMIT = 1000
"""Far more than a prompt has room for. One message can fire a whole book."""


async def fire(
    session: Session,
    channel_id: int,
    thread: str,
    keywords: Mapping[int, str],
    now: datetime,
    waits_until: datetime | None,
) -> None:
    """Activate chips, record the keyword that fired each, and count the firing."""
    place = {"channel": channel_id, "thread": thread, "now": now, "waits_until": waits_until}
    await session.each(
        """
        INSERT INTO active_chips (channel_id, thread, chip_id, keyword, fired_at, waits_until)
        SELECT :channel, :thread, id, :keyword, :now, :waits_until FROM chips WHERE id = :chip
        ON CONFLICT (channel_id, thread, chip_id) DO UPDATE SET
            keyword = excluded.keyword, fired_at = excluded.fired_at,
            waits_until = excluded.waits_until
        """,
        ({**place, "chip": chip_id, "keyword": word} for chip_id, word in keywords.items()),
    )
    # In order, or two spaces that fire the same global chips could deadlock.
    sql = """
        INSERT INTO chip_counts (chip_id, times) SELECT id, 1 FROM chips WHERE id IN :ids
        ORDER BY id
        ON CONFLICT (chip_id) DO UPDATE SET times = chip_counts.times + 1
    """
    await session.rows(sql, ids=set(keywords))


async def adopt(
    session: Session, channel_id: int, thread: str, parent_id: int | None, now: datetime
) -> None:
    """Give a new conversation the waiting chips, and those active in a thread's parent."""
    place = {"channel": channel_id, "thread": thread, "parent": parent_id, "now": now}
    sql = "DELETE FROM active_chips WHERE channel_id = :channel AND waits_until <= :now"
    await session.rows(sql, **place)
    sql = """
        INSERT INTO active_chips (channel_id, thread, chip_id, keyword, fired_at)
        SELECT :channel, :thread, chip_id, keyword, fired_at FROM active_chips
        WHERE channel_id = :parent AND thread = '' AND (waits_until IS NULL OR waits_until > :now)
        ORDER BY id ON CONFLICT DO NOTHING
    """
    await session.rows(sql, **place)
    sql = """
        UPDATE active_chips SET waits_until = NULL WHERE channel_id = :channel AND thread = :thread
    """
    await session.rows(sql, **place)


async def hold(session: Session, channel_id: int, thread: str, until: datetime) -> None:
    """Keep the active chips for the next conversation."""
    sql = """
        UPDATE active_chips SET waits_until = :until
        WHERE channel_id = :channel AND thread = :thread AND waits_until IS NULL
    """
    await session.rows(sql, channel=channel_id, thread=thread, until=until)


async def dismiss(session: Session, channel_id: int, thread: str) -> None:
    sql = "DELETE FROM active_chips WHERE channel_id = :channel AND thread = :thread"
    await session.rows(sql, channel=channel_id, thread=thread)


async def fired_in(session: Session, channel_id: int, thread: str, now: datetime) -> list[Firing]:
    """Return the active chips in the order of firing. Of too many, those that rank first."""
    sql = f"""
        SELECT chips.*, a.keyword, a.fired_at FROM active_chips a JOIN chips ON chips.id = a.chip_id
        WHERE a.id IN (
            SELECT a.id FROM active_chips a JOIN chips ON chips.id = a.chip_id
            WHERE a.channel_id = :channel AND a.thread = :thread
            AND (a.waits_until IS NULL OR a.waits_until > :now)
            ORDER BY a.fired_at DESC, COALESCE(priority, sort_order) DESC, sort_order DESC, a.id
            LIMIT {ACTIVE_LIMIT}
        ) ORDER BY a.id
    """
    rows = await session.rows(sql, channel=channel_id, thread=thread, now=now)
    return [Firing(chip_from(row), row["keyword"], from_timestamp(row["fired_at"])) for row in rows]
