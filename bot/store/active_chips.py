"""Queries for the chips that are active in a channel or thread, or waiting for a conversation."""

from collections.abc import Mapping
from datetime import datetime

from bot.records import Firing
from bot.store.chips import chip_from
from bot.store.database import Session, from_timestamp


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
    await session.rows(
        """
        INSERT INTO chip_counts (chip_id, times) SELECT id, 1 FROM chips WHERE id IN :ids
        ON CONFLICT (chip_id) DO UPDATE SET times = chip_counts.times + 1
        """,
        ids=set(keywords),
    )


async def adopt(
    session: Session, channel_id: int, thread: str, parent_id: int | None, now: datetime
) -> None:
    """Give a new conversation the waiting chips, and those active in a thread's parent."""
    place = {"channel": channel_id, "thread": thread, "parent": parent_id, "now": now}
    await session.rows(
        "DELETE FROM active_chips WHERE channel_id = :channel AND waits_until <= :now", **place
    )
    await session.rows(
        """
        INSERT INTO active_chips (channel_id, thread, chip_id, keyword, fired_at)
        SELECT :channel, :thread, chip_id, keyword, fired_at FROM active_chips
        WHERE channel_id = :parent AND thread = '' AND (waits_until IS NULL OR waits_until > :now)
        ORDER BY id ON CONFLICT DO NOTHING
        """,
        **place,
    )
    await session.rows(
        """
        UPDATE active_chips SET waits_until = NULL WHERE channel_id = :channel AND thread = :thread
        """,
        **place,
    )


async def hold(session: Session, channel_id: int, thread: str, until: datetime) -> None:
    """Keep the active chips for the next conversation."""
    await session.rows(
        """
        UPDATE active_chips SET waits_until = :until
        WHERE channel_id = :channel AND thread = :thread AND waits_until IS NULL
        """,
        channel=channel_id,
        thread=thread,
        until=until,
    )


async def dismiss(session: Session, channel_id: int, thread: str) -> None:
    await session.rows(
        "DELETE FROM active_chips WHERE channel_id = :channel AND thread = :thread",
        channel=channel_id,
        thread=thread,
    )


async def fired_in(session: Session, channel_id: int, thread: str, now: datetime) -> list[Firing]:
    rows = await session.rows(
        """
        SELECT chips.*, a.keyword, a.fired_at FROM active_chips a JOIN chips ON chips.id = a.chip_id
        WHERE a.channel_id = :channel AND a.thread = :thread
        AND (a.waits_until IS NULL OR a.waits_until > :now) ORDER BY a.id
        """,
        channel=channel_id,
        thread=thread,
        now=now,
    )
    return [Firing(chip_from(row), row["keyword"], from_timestamp(row["fired_at"])) for row in rows]
