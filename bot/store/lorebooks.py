"""Whole books of chips.

Writers take turns, so a long import would keep every reply waiting. It is staged a few chips at a
time instead, and the engine itself then moves them all in one short transaction.
"""

from collections.abc import Sequence

from bot.records import Chip
from bot.store.chips import COLUMNS, NAMES, PARAMETERS, values_of
from bot.store.database import Session, column


async def sizes(session: Session, space_id: int) -> dict[str, int]:
    """Return each book's name, and its number of chips."""
    rows = await session.rows(
        "SELECT book, COUNT(*) FROM chips WHERE space_id = :space AND book <> '' GROUP BY book",
        space=space_id,
    )
    return dict(sorted((row[0], row[1]) for row in rows))


async def ids_in(session: Session, space_id: int, book: str) -> list[int]:
    return column(
        await session.rows(
            "SELECT id FROM chips WHERE space_id = :space AND book = :book",
            space=space_id,
            book=book,
        )
    )


async def stage(session: Session, some: Sequence[Chip], first_place: int) -> None:
    await session.each(
        f"""
        INSERT INTO staged_chips (space_id, place, id, {NAMES})
        VALUES (:space_id, :place, :id, {PARAMETERS})
        """,
        (values_of(chip) | {"place": place} for place, chip in enumerate(some, first_place)),
    )


async def publish(session: Session, space_id: int) -> None:
    """Make the staged chips real: those with an id in place, the others as new ones."""
    changes = ", ".join(f"{name} = staged.{name}" for name in COLUMNS)
    await session.rows(
        f"""
        UPDATE chips SET {changes}, version = version + 1
        FROM staged_chips staged WHERE staged.space_id = :space AND staged.id = chips.id
        """,
        space=space_id,
    )
    await session.rows(
        f"""
        INSERT INTO chips (space_id, {NAMES})
        SELECT space_id, {NAMES} FROM staged_chips WHERE space_id = :space AND id = 0 ORDER BY place
        """,
        space=space_id,
    )


async def unstage(session: Session, space_id: int, limit: int) -> bool:
    """Clear away some staged chips, and tell whether there were any."""
    cleared = await session.rows(
        """
        DELETE FROM staged_chips WHERE space_id = :space AND place < :limit + (
            SELECT MIN(place) FROM staged_chips WHERE space_id = :space
        ) RETURNING place
        """,
        space=space_id,
        limit=limit,
    )
    return bool(cleared)
