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

_NOT_PENDING = """NOT EXISTS (
    SELECT 1 FROM pending_deletions gone WHERE gone.table_name = '{}' AND gone.item_id = r.id
)"""
MESSAGE_NOT_DELETED = _NOT_PENDING.format("messages")
MEMORY_NOT_DELETED = _NOT_PENDING.format("memories")
"""A large deletion hides all of its rows first, and then deletes them in steps."""

MESSAGE_NOT_SET_ASIDE = f"""(
    NOT EXISTS (SELECT 1 FROM set_aside a WHERE a.message_id = r.id) AND {MESSAGE_NOT_DELETED}
)"""
MEMORY_NOT_SET_ASIDE = f"""(
    NOT EXISTS (SELECT 1 FROM set_aside a WHERE a.memory_id = r.id) AND {MEMORY_NOT_DELETED}
)"""

MESSAGE_IN_AUDIENCE = f"({IN_AUDIENCE} AND {MESSAGE_NOT_SET_ASIDE})"

MEMORY_SHOWN = f"""(
    (r.for_everyone OR r.person_id = :speaker) AND (
        {IN_AUDIENCE}
        OR (r.own_words AND r.person_id = :confidant)
        OR EXISTS (SELECT 1 FROM shares s WHERE s.memory_id = r.id AND s.space_id = :open_space)
    )
)"""
"""For lists that people read, which include what is set aside. Never for a prompt."""

MEMORY_IN_AUDIENCE = f"""(
    {MEMORY_SHOWN} AND {MEMORY_NOT_SET_ASIDE} AND COALESCE(r.person_id, 0) NOT IN (
        SELECT person_id FROM identities WHERE identity IN :denied
        UNION ALL SELECT person_id FROM members WHERE denied_role IN :denied
    )
)"""


def filter_values(audience: Audience) -> dict[str, Any]:
    return {
        "here": audience.channel_id,
        "home_reaches": audience.home_reaches,
        "open_space": audience.open_space_id,
        "confidant": audience.confidant_id,
        "speaker": audience.speaker_id,
        "denied": audience.denied,
    }
