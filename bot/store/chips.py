"""Queries for chips."""

import json
from collections.abc import Collection

from bot.records import Chip, Logic
from bot.store.database import Row, Session, column
from bot.text.cleaning import folded

BATCH = 50
"""How many chips to handle at a time on the event loop, so that replies do not wait."""

COLUMNS = (
    "name",
    "folded_name",
    "keywords",
    "secondary",
    "logic",
    "channels",
    "ignore_case",
    "always_on",
    "disabled",
    "is_global",
    "sort_order",
    "priority",
    "book",
    "entry",
    "content",
)
NAMES = ", ".join(COLUMNS)
PARAMETERS = ", ".join(f":{name}" for name in COLUMNS)


async def in_space(session: Session, space_id: int) -> list[Chip]:
    sql = "SELECT * FROM chips WHERE space_id = :space ORDER BY id"
    rows = await session.rows(sql, space=space_id)
    return [chip_from(row) for row in rows]


async def after(session: Session, space_id: int, last_id: int, limit: int) -> list[Chip]:
    """Return a space's next chips, oldest first."""
    sql = "SELECT * FROM chips WHERE space_id = :space AND id > :last ORDER BY id LIMIT :limit"
    rows = await session.rows(sql, space=space_id, last=last_id, limit=limit)
    return [chip_from(row) for row in rows]


async def versions(session: Session, space_id: int, *, with_global: bool) -> dict[int, int]:
    """Return each chip's version by id."""
    sql = "SELECT id, version FROM chips WHERE space_id = :space"
    if with_global:
        sql += " UNION ALL SELECT id, version FROM chips WHERE is_global"
    return {row[0]: row[1] for row in await session.rows(sql, space=space_id)}


async def get(session: Session, ids: Collection[int]) -> dict[int, Chip]:
    rows = await session.rows("SELECT * FROM chips WHERE id IN :ids", ids=set(ids))
    return {row["id"]: chip_from(row) for row in rows}


async def named(session: Session, space_id: int, name: str) -> Chip | None:
    sql = "SELECT * FROM chips WHERE space_id = :space AND folded_name = :name"
    rows = await session.rows(sql, space=space_id, name=folded(name))
    return chip_from(rows[0]) if rows else None


async def names(session: Session, space_id: int) -> list[str]:
    rows = await session.rows("SELECT name FROM chips WHERE space_id = :space", space=space_id)
    return column(rows)


async def save(session: Session, chip: Chip) -> Chip:
    """Insert a chip that has no id yet, or update one that has."""
    insert = f"INSERT INTO chips (space_id, {NAMES}) VALUES (:space_id, {PARAMETERS})"
    update = f"UPDATE chips SET ({NAMES}) = ({PARAMETERS}), version = version + 1 WHERE id = :id"
    (row,) = await session.rows(f"{update if chip.id else insert} RETURNING *", **values_of(chip))
    await revise(session, chip.space_id)
    return chip_from(row)


async def delete(session: Session, space_id: int, ids: Collection[int]) -> None:
    await session.rows("DELETE FROM chips WHERE id IN :ids", ids=set(ids))
    await revise(session, space_id)


async def mark_global(session: Session, space_id: int, ids: Collection[int], on: bool) -> None:
    sql = "UPDATE chips SET is_global = :on, version = version + 1 WHERE id IN :ids"
    await session.rows(sql, on=on, ids=set(ids))
    await revise(session, space_id)


async def times_fired(session: Session, space_id: int) -> dict[int, int]:
    sql = """
        SELECT chip_id, times FROM chip_counts JOIN chips ON chips.id = chip_id
        WHERE space_id = :space
    """
    rows = await session.rows(sql, space=space_id)
    return {row["chip_id"]: row["times"] for row in rows}


async def revise(session: Session, space_id: int) -> None:
    """Bump the chips revision of the space and of Discord's DMs, which use global chips."""
    sql = """
        UPDATE spaces SET chips_revision = chips_revision + 1
        WHERE id = :id OR (platform = 'discord' AND key = 'dm')
    """
    await session.rows(sql, id=space_id)


def values_of(chip: Chip) -> dict[str, object]:
    stored = {
        "folded_name": folded(chip.name),
        "keywords": json.dumps(chip.keywords, ensure_ascii=False),
        "secondary": json.dumps(chip.secondary, ensure_ascii=False),
        "channels": json.dumps(chip.channels, ensure_ascii=False),
        "sort_order": chip.order,
    }
    plain = (name for name in ("id", "space_id", *COLUMNS) if name not in stored)
    return {name: getattr(chip, name) for name in plain} | stored


def chip_from(row: Row) -> Chip:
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
        secondary=tuple(json.loads(row["secondary"])),
        logic=Logic(row["logic"]),
        order=row["sort_order"],
        priority=row["priority"],
        is_global=bool(row["is_global"]),
        book=row["book"],
        entry=row["entry"],
    )
