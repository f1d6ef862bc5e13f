"""Which members of a space are admins, or have a role that the host denies."""

from typing import NamedTuple

from bot.store.database import Session, column


class Standing(NamedTuple):
    """What the platform last said of a member."""

    admin: bool = False
    denied_role: str = ""


async def standing_of(session: Session, space_id: int, person_id: int) -> Standing:
    sql = "SELECT admin, denied_role FROM members WHERE space_id = :space AND person_id = :person"
    rows = await session.rows(sql, space=space_id, person=person_id)
    return Standing(bool(rows[0][0]), rows[0][1]) if rows else Standing()


async def record(session: Session, space_id: int, person_id: int, standing: Standing) -> None:
    values = {"space": space_id, "person": person_id, **standing._asdict()}
    await session.rows(
        "DELETE FROM members WHERE space_id = :space AND person_id = :person", **values
    )
    if any(standing):
        await session.rows(
            "INSERT INTO members VALUES (:space, :person, :admin, :denied_role)", **values
        )


async def admins_of(session: Session, space_id: int) -> frozenset[int]:
    sql = "SELECT person_id FROM members WHERE space_id = :space AND admin"
    return frozenset(column(await session.rows(sql, space=space_id)))
