"""An API space's facts, notes, chips, personas and recall. Writes are idempotent."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.config.personas import PersonaSettings
from bot.context import SpeakerContext
from bot.errors import FieldError, NotFoundError
from bot.memory.facts import key_from, value_from
from bot.memory.notes import Note, NoteDraft
from bot.operations.api_space import ApiSpace
from bot.recall.query import Query
from bot.records import Change, Chip, Memory, Message
from bot.store import lists, people, places
from bot.text.cleaning import folded, storable
from bot.text.secrets import masked

FROM_A_BOOK = ("book", "entry", "secondary", "logic", "order", "priority")


async def state_fact(
    tenant: ApiSpace, visit: SpeakerContext, key: str, value: str, change: Change
) -> Memory:
    """Store a fact, unless it is already current in this channel."""
    core, key, channel_id = tenant.core, key_from(key), visit.scene.channel.id
    if not key:
        raise FieldError("key", "it needs a letter or a digit, as in favourite_tea")
    text = value_from(value, key, core.clock().astimezone(visit.zone).date())
    async with core.database.exclusive(f"keep:{visit.person.id}"):
        facts = await core.facts.about(visit.audience, visit.person.id)
        current = [row for fact in facts if fact.key == key for row in fact.current]
        same = [row for row in current if (row.text, row.channel_id) == (text, channel_id)]
        if same and (change is Change.ADD or len(current) == 1):
            return same[0]
        return await core.facts.state(visit, key, value, change)


async def keep_note(
    tenant: ApiSpace, visit: SpeakerContext, text: str, *, for_everyone: bool
) -> Note:
    """Store a note, unless the person has already saved that text here."""
    core, text, channel_id = tenant.core, masked(storable(text)), visit.scene.channel.id
    async with core.database.exclusive(f"keep:{visit.person.id}"):
        async with core.database.read() as session:
            kept = await lists.note_saying(
                session, channel_id, visit.person.id, text, for_everyone=for_everyone
            )
        if kept:
            return await core.notes.get(kept)
        return await core.notes.keep(visit, NoteDraft(visit.scene, text), for_everyone=for_everyone)


async def note_authors(tenant: ApiSpace, notes: Iterable[Note]) -> dict[int | None, str]:
    """Return the names of those who saved these notes, by person id."""
    ids = {note.memory.person_id for note in notes if note.memory.person_id}
    async with tenant.core.database.read() as session:
        return {person.id: person.name for person in (await people.get(session, ids)).values()}


async def chip_named(tenant: ApiSpace, name: str) -> Chip:
    """Return the chip of that name. In the API, "c12" is a name like any other."""
    chip = await tenant.core.chips.find(tenant.space.id, name)
    if folded(chip.name) != folded(name):
        raise NotFoundError("There is no chip of that name. GET /v1/chips lists them.")
    return chip


async def put_chip(tenant: ApiSpace, chip: Chip) -> Chip:
    """Add a chip or replace the one with its name, keeping the lorebook-only fields."""
    if not chip.keywords and not chip.always_on:
        raise FieldError("keywords", "a chip needs at least one, unless it is always on")
    async with tenant.core.database.exclusive(f"chips:{tenant.space.id}"):
        with suppress(NotFoundError):
            old = await chip_named(tenant, chip.name)
            chip = replace(chip, id=old.id, **{name: getattr(old, name) for name in FROM_A_BOOK})
        return await tenant.core.chips.save(chip)


async def remove_chip(tenant: ApiSpace, name: str) -> None:
    await tenant.core.chips.delete(await chip_named(tenant, name))


async def put_persona(tenant: ApiSpace, name: str, instructions: str, examples: object) -> None:
    await tenant.core.personas.save(tenant.space.id, name, instructions, examples)


async def remove_persona(tenant: ApiSpace, name: str) -> None:
    await persona_named(tenant, name)
    await tenant.core.personas.reset(tenant.space.id, name)


async def persona_named(tenant: ApiSpace, name: str) -> PersonaSettings:
    error = NotFoundError("There is no persona of that name. GET /v1/personas lists them.")
    await tenant.core.personas.require(tenant.space.id, name, error)
    return await tenant.core.personas.get(tenant.space.id, name)


@dataclass(frozen=True, slots=True)
class Found:
    """One search result."""

    item: Message | Memory
    score: float
    elsewhere: str | None
    """Its public channel, if that is not the one searched."""


async def recall_in(
    tenant: ApiSpace, channel: str, text: str, limit: int, asker: str
) -> list[Found]:
    """Return the best matches, with no cut-off. The `asker`, if any, is who "I" means."""
    core, visit = tenant.core, await tenant.peek_person(channel, asker)
    query = Query(text, core.clock(), visit.zone, visit.person.id or None)
    hits = await core.recall.search(visit.audience, query, limit)
    keys: dict[int, str] = {}
    if others := {hit.item.channel_id for hit in hits} - {visit.scene.channel.id}:
        async with core.database.read() as session:
            keys = {row.id: row.key for row in (await places.channels(session, others)).values()}
    return [Found(hit.item, hit.score, keys.get(hit.item.channel_id)) for hit in hits]
