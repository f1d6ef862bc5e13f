"""The audience rule, as SQL. Every read that can reach a prompt goes through one of these filters.

Each expects the row as `r` and its channel as `c`, and the values from `filter_values`.
"""

from typing import Any

from bot.audience import Audience

IN_AUDIENCE = """(
    (r.channel_id = :here AND r.reach IN :home_reaches)
    OR (r.reach = 'public' AND c.visibility = 'public' AND c.space_id = :open_space)
    OR (r.reach = 'dm' AND c.owner_id = :confidant)
)"""

MEMORY_IN_AUDIENCE = f"""(
    (r.for_everyone OR r.person_id = :speaker) AND (
        {IN_AUDIENCE}
        OR (r.own_words AND r.person_id = :confidant)
        OR EXISTS (SELECT 1 FROM shares s WHERE s.memory_id = r.id AND s.space_id = :open_space)
    )
)"""


def filter_values(audience: Audience) -> dict[str, Any]:
    return {
        "here": audience.channel_id,
        "home_reaches": audience.home_reaches,
        "open_space": audience.open_space_id,
        "confidant": audience.confidant_id,
        "speaker": audience.speaker_id,
    }
