"""Queries for people, their identities on each platform, and account link codes."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from datetime import datetime

from bot.records import Memory, Person
from bot.store import recall_blocks
from bot.store.database import Row, Session, column, from_timestamp

_TIMES = """
    SELECT identity, {0} FROM identities i JOIN people p ON p.id = i.person_id
    WHERE identity IN :candidates AND {0} IS NOT NULL
"""


async def identified_as(session: Session, identity: str) -> Person | None:
    sql = "SELECT p.* FROM people p JOIN identities i ON i.person_id = p.id WHERE identity = :who"
    rows = await session.rows(sql, who=identity)
    return _person(rows[0]) if rows else None


async def get(session: Session, ids: Collection[int]) -> dict[int, Person]:
    rows = await session.rows("SELECT * FROM people WHERE id IN :ids", ids=set(ids))
    return {row["id"]: _person(row) for row in rows}


async def authors_of(session: Session, items: Iterable[object]) -> dict[int, str]:
    """Return the names of those who shared any of these with everyone, by person id."""
    shared = (item for item in items if isinstance(item, Memory) and item.is_shared)
    ids = {memory.person_id for memory in shared if memory.person_id}
    return {person.id: person.name for person in (await get(session, ids)).values()} if ids else {}


async def record(session: Session, identity: str, name: str, profile_zone: str = "") -> Person:
    """Get or create the person with this identity, and update their name."""
    values = {"who": identity, "name": name, "zone": profile_zone}
    sql = """
        UPDATE people SET name = :name, profile_zone = COALESCE(NULLIF(:zone, ''), profile_zone)
        WHERE id = (SELECT person_id FROM identities WHERE identity = :who) RETURNING *
    """
    rows = await session.rows(sql, **values)
    if not rows:
        sql = "INSERT INTO people (name, profile_zone) VALUES (:name, :zone) RETURNING *"
        rows = await session.rows(sql, **values)
        await session.rows("INSERT INTO identities VALUES (:who, :id)", **values, id=rows[0]["id"])
    return _person(rows[0])


async def configure(session: Session, changed: Person) -> None:
    sql = "UPDATE people SET zone = :zone, assist = :assist, paused = :paused WHERE id = :id"
    await session.rows(sql, **asdict(changed))


async def mark_informed(session: Session, person_id: int) -> bool:
    """Record that the privacy notice was shown. Return False if it had been already."""
    sql = "UPDATE people SET informed = TRUE WHERE id = :id AND NOT informed RETURNING id"
    return bool(await session.rows(sql, id=person_id))


async def mark_uninformed(session: Session, person_id: int) -> None:
    await session.rows("UPDATE people SET informed = FALSE WHERE id = :id", id=person_id)


async def identities(session: Session, person_id: int) -> list[str]:
    sql = "SELECT identity FROM identities WHERE person_id = :id ORDER BY 1"
    return column(await session.rows(sql, id=person_id))


async def paused_among(session: Session, candidates: set[str]) -> set[str]:
    sql = """
        SELECT identity FROM identities i JOIN people p ON p.id = i.person_id
        WHERE identity IN :candidates AND p.paused
    """
    return set(column(await session.rows(sql, candidates=candidates)))


async def nameless_among(session: Session, candidates: set[str]) -> set[str]:
    """Return the identities of people who were erased and have not come back."""
    sql = """
        SELECT identity FROM identities i JOIN people p ON p.id = i.person_id
        WHERE identity IN :candidates AND p.name = ''
    """
    return set(column(await session.rows(sql, candidates=candidates)))


async def ids_of(session: Session, candidates: set[str]) -> dict[str, int]:
    sql = "SELECT identity, person_id FROM identities WHERE identity IN :candidates"
    return {row[0]: row[1] for row in await session.rows(sql, candidates=candidates)}


async def mark_forgetting(session: Session, person_id: int, now: datetime) -> None:
    await session.rows("UPDATE people SET forgot_at = :now WHERE id = :id", id=person_id, now=now)


async def last_forgettings(session: Session, candidates: Collection[str]) -> dict[str, datetime]:
    """Return when the person behind each identity last had anything forgotten, if ever."""
    rows = await session.rows(_TIMES.format("forgot_at"), candidates=candidates)
    return {row[0]: from_timestamp(row[1]) for row in rows}


async def any_forgetting_since(session: Session, since: datetime) -> bool:
    sql = "SELECT 1 FROM people WHERE forgot_at >= :since LIMIT 1"
    return bool(await session.rows(sql, since=since))


async def erasures(session: Session, candidates: Collection[str]) -> dict[str, datetime]:
    """Return when the person behind each identity was last erased, if ever."""
    rows = await session.rows(_TIMES.format("erased_at"), candidates=candidates)
    return {row[0]: from_timestamp(row[1]) for row in rows}


async def mark_erased(session: Session, person_id: int, now: datetime) -> None:
    sql = "UPDATE people SET erased_at = :now, forgot_at = :now WHERE id = :id"
    await session.rows(sql, id=person_id, now=now)


async def blank(session: Session, person_id: int) -> None:
    """Erase a person's details. Their id and pause setting stay, so the pause still applies."""
    for statement in (
        "UPDATE people SET name = '', zone = '', profile_zone = '', assist = TRUE WHERE id = :id",
        "UPDATE channels SET name = '' WHERE owner_id = :id",
        """UPDATE threads SET partner = ''
           WHERE partner IN (SELECT identity FROM identities WHERE person_id = :id)""",
        "DELETE FROM speakers WHERE person_id = :id",
        "DELETE FROM sealed_rows WHERE person_id = :id",
        "DELETE FROM link_codes WHERE person_id = :id",
        "DELETE FROM members WHERE person_id = :id",
        "DELETE FROM pauses WHERE person_id = :id",
    ):
        await session.rows(statement, id=person_id)


async def drop_identity(session: Session, identity: str) -> None:
    await session.rows("DELETE FROM identities WHERE identity = :who", who=identity)


async def offer_link(session: Session, person_id: int, digest: str, expires_at: datetime) -> None:
    sql = """
        INSERT INTO link_codes VALUES (:id, :digest, :expires_at) ON CONFLICT (person_id)
        DO UPDATE SET digest = excluded.digest, expires_at = excluded.expires_at
    """
    await session.rows(sql, id=person_id, digest=digest, expires_at=expires_at)


async def count_link_try(session: Session, person_id: int, now: datetime, since: datetime) -> int:
    """Record a link attempt, and return how many the person has made `since`."""
    await session.rows("DELETE FROM link_tries WHERE tried_at < :since", since=since)
    await session.rows("INSERT INTO link_tries VALUES (:id, :now)", id=person_id, now=now)
    rows = await session.rows("SELECT COUNT(*) FROM link_tries WHERE person_id = :id", id=person_id)
    return int(rows[0][0])


async def redeem_link(session: Session, digest: str, now: datetime) -> int | None:
    """Redeem a code, and return the id of the person who created it."""
    sql = "DELETE FROM link_codes WHERE digest = :digest AND expires_at > :now RETURNING person_id"
    rows = await session.rows(sql, digest=digest, now=now)
    return rows[0][0] if rows else None


async def merge(session: Session, kept: int, absorbed: int) -> None:
    """Merge two people. The result is paused if either was."""
    await recall_blocks.delete_spoken_by(session, absorbed)
    for statement in (
        "UPDATE identities SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE channels SET owner_id = :kept WHERE owner_id = :absorbed",
        "UPDATE messages SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE memories SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE speakers SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE set_aside SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE schedules SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE members SET person_id = :kept WHERE person_id = :absorbed",
        "UPDATE pauses SET person_id = :kept WHERE person_id = :absorbed",
        """UPDATE people SET
               paused_at = COALESCE(
                   (SELECT MIN(paused_at) FROM people WHERE id IN (:kept, :absorbed) AND paused), 0
               ),
               erased_at = (SELECT MAX(erased_at) FROM people WHERE id IN (:kept, :absorbed)),
               paused = paused OR (SELECT paused FROM people WHERE id = :absorbed),
               zone = COALESCE(NULLIF(zone, ''), (SELECT zone FROM people WHERE id = :absorbed))
           WHERE id = :kept""",
        "DELETE FROM people WHERE id = :absorbed",
    ):
        await session.rows(statement, kept=kept, absorbed=absorbed)


def _person(row: Row) -> Person:
    return Person(
        id=row["id"],
        name=row["name"],
        zone=row["zone"],
        profile_zone=row["profile_zone"],
        assist=bool(row["assist"]),
        paused=bool(row["paused"]),
        informed=bool(row["informed"]),
    )
