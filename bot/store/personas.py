"""Queries for the personas that admins write for their space."""

import json

from bot.config.personas import PersonaSettings
from bot.store.database import Session, column


async def get(session: Session, space_id: int, name: str) -> PersonaSettings | None:
    sql = "SELECT instructions, examples FROM personas WHERE space_id = :space AND name = :name"
    rows = await session.rows(sql, space=space_id, name=name)
    if not rows:
        return None
    return PersonaSettings(instructions=rows[0][0], examples=json.loads(rows[0][1]))


async def names(session: Session, space_id: int) -> list[str]:
    rows = await session.rows("SELECT name FROM personas WHERE space_id = :space", space=space_id)
    return column(rows)


async def save(session: Session, space_id: int, name: str, persona: PersonaSettings) -> None:
    await session.rows(
        """
        INSERT INTO personas VALUES (:space, :name, :instructions, :examples)
        ON CONFLICT (space_id, name) DO UPDATE
        SET instructions = excluded.instructions, examples = excluded.examples
        """,
        space=space_id,
        name=name,
        instructions=persona.instructions,
        examples=json.dumps(persona.examples, ensure_ascii=False),
    )


async def delete(session: Session, space_id: int, name: str) -> None:
    sql = "DELETE FROM personas WHERE space_id = :space AND name = :name"
    await session.rows(sql, space=space_id, name=name)


async def stop_using(session: Session, space_id: int, name: str) -> None:
    """Reset the space and channels that use this persona to their default."""
    for table, space in (("spaces", "id"), ("channels", "space_id")):
        sql = f"UPDATE {table} SET persona = '' WHERE {space} = :space AND persona = :name"
        await session.rows(sql, space=space_id, name=name)
