"""When people were paused, so that what they wrote then stays off the record afterwards."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime

from bot.store.database import Session, from_timestamp


async def begin(session: Session, person_id: int, now: datetime) -> None:
    sql = "UPDATE people SET paused_at = :now WHERE id = :id AND NOT paused"
    await session.rows(sql, id=person_id, now=now)


async def end(session: Session, person_id: int, now: datetime) -> None:
    sql = "INSERT INTO pauses SELECT id, paused_at, :now FROM people WHERE id = :id AND paused"
    await session.rows(sql, id=person_id, now=now)


async def ended(
    session: Session, identities: Collection[str]
) -> Mapping[str, list[tuple[datetime, datetime]]]:
    """Return the start and end of each identity's past pauses."""
    sql = """
        SELECT identity, started_at, ended_at FROM identities JOIN pauses USING (person_id)
        WHERE identity IN :identities
    """
    found = defaultdict(list)
    for row in await session.rows(sql, identities=identities):
        found[row[0]].append((from_timestamp(row[1]), from_timestamp(row[2])))
    return found
