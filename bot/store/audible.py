"""The audience rule, as SQL. Every read that can reach a prompt goes through one of these filters.

Each expects the row as `r` and its channel as `c`, and the values from `heard_by`.
"""

from typing import Any

from bot.audience import Audience, Reach
from bot.store.database import Session

AUDIBLE = """(
    (r.channel_id = :here AND r.reach IN :home_reaches)
    OR (r.reach = 'public' AND c.visibility = 'public' AND c.space_id = :open_space)
    OR (r.reach = 'dm' AND c.owner_id = :confidant)
)"""

AUDIBLE_MEMORY = f"""(
    (r.for_everyone OR r.person_id = :speaker) AND (
        {AUDIBLE}
        OR (r.own_words AND r.person_id = :confidant)
        OR EXISTS (SELECT 1 FROM shares s WHERE s.memory_id = r.id AND s.space_id = :open_space)
    )
)"""


def heard_by(audience: Audience) -> dict[str, Any]:
    """Return the values that the filters bind."""
    return {
        "here": audience.channel_id,
        "home_reaches": audience.home_reaches,
        "open_space": audience.open_space_id,
        "confidant": audience.confidant_id,
        "speaker": audience.speaker_id,
    }


async def shelves(session: Session, audience: Audience) -> list[tuple[int, Reach]]:
    """Return each channel and stamp whose messages and summaries the audience may hear."""
    rows = await session.rows(
        f"""
        SELECT r.channel_id, r.reach FROM (
            SELECT near.id AS channel_id, stamps.column1 AS reach
            FROM (
                SELECT id FROM channels WHERE id = :here
                UNION SELECT id FROM channels WHERE owner_id = :confidant
                UNION SELECT id FROM channels WHERE space_id = :open_space AND visibility = 'public'
            ) near, (VALUES {", ".join(f"('{reach}')" for reach in Reach)}) stamps
        ) r JOIN channels c ON c.id = r.channel_id
        WHERE {AUDIBLE} ORDER BY 1, 2
        """,
        **heard_by(audience),
    )
    return [(row[0], Reach(row[1])) for row in rows]
