"""Chips, and where they are active."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import datetime

from bot.chips.chip import Chip, Firing, folded
from bot.store.database import Row, Session, moment


async def in_space(session: Session, space_id: int) -> list[Chip]:
    rows = await session.rows(
        "SELECT * FROM chips WHERE space_id = :space ORDER BY id", space=space_id
    )
    return [_chip(row) for row in rows]


async def get(session: Session, ids: Collection[int]) -> dict[int, Chip]:
    rows = await session.rows("SELECT * FROM chips WHERE id IN :ids", ids=set(ids))
    return {row["id"]: _chip(row) for row in rows}


async def named(session: Session, space_id: int, name: str) -> Chip | None:
    rows = await session.rows(
        "SELECT * FROM chips WHERE space_id = :space AND folded_name = :name",
        space=space_id,
        name=folded(name),
    )
    return _chip(rows[0]) if rows else None


async def save(session: Session, chip: Chip) -> Chip:
    """Insert a chip that has no id yet, or update one that has."""
    insert = """
        INSERT INTO chips (space_id, name, folded_name, content, keywords, channels,
                           ignore_case, always_on, disabled)
        VALUES (:space_id, :name, :folded_name, :content, :keywords, :channels,
                :ignore_case, :always_on, :disabled)
        RETURNING *
    """
    update = """
        UPDATE chips SET name = :name, folded_name = :folded_name, content = :content,
            keywords = :keywords, channels = :channels, ignore_case = :ignore_case,
            always_on = :always_on, disabled = :disabled
        WHERE id = :id RETURNING *
    """
    values = asdict(chip) | {
        "folded_name": folded(chip.name),
        "keywords": json.dumps(chip.keywords, ensure_ascii=False),
        "channels": json.dumps(chip.channels, ensure_ascii=False),
    }
    (row,) = await session.rows(update if chip.id else insert, **values)
    await _revise(session, chip.space_id)
    return _chip(row)


async def delete(session: Session, chip: Chip) -> None:
    await session.rows("DELETE FROM chips WHERE id = :id", id=chip.id)
    await _revise(session, chip.space_id)


async def fire(
    session: Session,
    channel_id: int,
    thread: str,
    keywords: Mapping[int, str],
    now: datetime,
    waits_until: datetime | None,
) -> None:
    """Make chips active, each with the keyword that fired it."""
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


async def adopt(
    session: Session, channel_id: int, thread: str, parent_id: int | None, now: datetime
) -> None:
    """Give a new conversation the chips that wait for it, and those active in a thread's parent."""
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
    return [Firing(_chip(row), row["keyword"], moment(row["fired_at"])) for row in rows]


async def _revise(session: Session, space_id: int) -> None:
    await session.rows(
        "UPDATE spaces SET chips_revision = chips_revision + 1 WHERE id = :id", id=space_id
    )


def _chip(row: Row) -> Chip:
    return Chip(
        id=row["id"],
        space_id=row["space_id"],
        name=row["name"],
        content=row["content"],
        keywords=tuple(json.loads(row["keywords"])),
        channels=tuple(json.loads(row["channels"])),
        ignore_case=bool(row["ignore_case"]),
        always_on=bool(row["always_on"]),
        disabled=bool(row["disabled"]),
    )
