"""The audience rule, as SQL. Every read that can reach a prompt goes through one of these filters.

Each expects the row as `r` and its channel as `c`, and the values from `heard_by`.
"""

from typing import Any

from bot.audience import Audience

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
