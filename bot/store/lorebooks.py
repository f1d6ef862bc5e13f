"""Queries for whole books of chips.

Writes run one at a time, so a long import would block every reply. An import is therefore staged
in small batches, then published in one short transaction.
"""

from collections.abc import Sequence

from bot.records import Chip
from bot.store.chips import COLUMNS, NAMES, PARAMETERS, values_of
from bot.store.database import Session, column


async def sizes(session: Session, space_id: int) -> dict[str, int]:
    """Return each book's number of chips."""
    sql = "SELECT book, COUNT(*) FROM chips WHERE space_id = :space AND book <> '' GROUP BY book"
    rows = await session.rows(sql, space=space_id)
    return dict(sorted((row[0], row[1]) for row in rows))


async def ids_in(session: Session, space_id: int, book: str) -> list[int]:
    sql = "SELECT id FROM chips WHERE space_id = :space AND book = :book"
    return column(await session.rows(sql, space=space_id, book=book))


async def origins(session: Session, space_id: int) -> dict[str, str]:
    """Return what each book was last imported from, where that is known."""
    sql = "SELECT book, origin FROM book_origins WHERE space_id = :space"
    return {row[0]: row[1] for row in await session.rows(sql, space=space_id)}


async def record_origin(session: Session, space_id: int, book: str, origin: str) -> None:
    sql = """
        INSERT INTO book_origins (space_id, book, origin)
        SELECT id, :book, :origin FROM spaces WHERE id = :space
        ON CONFLICT (space_id, book) DO UPDATE SET origin = excluded.origin
    """
    await session.rows(sql, space=space_id, book=book, origin=origin)


async def stage(session: Session, some: Sequence[Chip], first_place: int) -> None:
    await session.each(
        f"""
        INSERT INTO staged_chips (space_id, place, id, {NAMES})
        VALUES (:space_id, :place, :id, {PARAMETERS})
        """,
        (values_of(chip) | {"place": place} for place, chip in enumerate(some, first_place)),
    )


async def publish(session: Session, space_id: int) -> None:
    """Update the staged chips that have an id, and insert the others."""
    changes = ", ".join(f"{name} = staged.{name}" for name in COLUMNS)
    sql = f"""
        UPDATE chips SET {changes}, version = version + 1
        FROM staged_chips staged WHERE staged.space_id = :space AND staged.id = chips.id
    """
    await session.rows(sql, space=space_id)
    sql = f"""
        INSERT INTO chips (space_id, {NAMES})
        SELECT space_id, {NAMES} FROM staged_chips WHERE space_id = :space AND id = 0 ORDER BY place
    """
    await session.rows(sql, space=space_id)


async def unstage(session: Session, space_id: int, limit: int) -> bool:
    """Delete a batch of staged chips. Return whether there were any."""
    sql = """
        DELETE FROM staged_chips WHERE space_id = :space AND place < :limit + (
            SELECT MIN(place) FROM staged_chips WHERE space_id = :space
        ) RETURNING place
    """
    cleared = await session.rows(sql, space=space_id, limit=limit)
    return bool(cleared)
