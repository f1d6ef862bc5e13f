"""Extracts entities from one day's histories, with Wellkept's own prompts and checks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC

from pydantic import JsonValue

from bot.chatmemory.plaintext import ClearRecord, text_of
from bot.chatmemory.values import Entities, History
from bot.llm.model import Meter, Model
from bot.memory.extraction import Extracted, extract
from bot.memory.facts import Fact, current_facts, key_from, within_budget
from bot.memory.transcript import Transcript, distinct_names
from bot.records import Change, Kind, Memory


def transcript_of(record: ClearRecord, histories: Sequence[History]) -> Transcript:
    visit = record.visit
    messages = [visit.unkept(record.post(history)) for history in histories]
    return Transcript(
        [message._replace(id=number) for number, message in enumerate(messages, 1)],
        distinct_names([(visit.person.id, visit.speaker.name)]),
        {visit.person.id: UTC},
    )


async def changed_entities(
    model: Model, record: ClearRecord, transcript: Transcript, entities: Entities, meter: Meter
) -> tuple[Entities, dict[str, set[str]]]:
    """Return the entities that a day changes, and for each the histories that stated it."""
    said = " ".join(message.text[:1000] for message in transcript.messages if message.person_id)
    known, _ = within_budget(_as_facts(record, entities), said, model.traits.prompt_characters // 8)
    spellings = {key_from(key): key for key in entities}
    merged = dict(entities)
    stated_in: dict[str, set[str]] = defaultdict(set)
    for finding in await extract(model, transcript, known, meter):
        key = spellings.get(finding.key, finding.key)
        merged[key] = _applied(finding, merged.get(key))
        stated_in[key].update(source.post_id for source in finding.sources)
    changed = {key: merged[key] for key in stated_in if merged[key] != entities.get(key)}
    return changed, stated_in


def _as_facts(record: ClearRecord, entities: Entities) -> list[Fact]:
    visit = record.visit
    blank = Memory(Kind.FACT, record.channel_id, visit.scene.reach, "", record.now)
    blank = replace(blank, person_id=visit.person.id, change=Change.ADD)
    return current_facts(
        replace(blank, title=key_from(key), text=text_of(item))
        for key, value in entities.items()
        for item in _as_list(value)
    )


def _applied(finding: Extracted, value: JsonValue) -> JsonValue:
    """Return a key's value after one finding. Several values are a list, and none is null."""
    if finding.change is Change.SET:
        return value if text_of(value) == finding.value else finding.value
    values = [old for old in _as_list(value) if text_of(old).casefold() != finding.value.casefold()]
    if finding.change is Change.ADD:
        values.append(finding.value)
    if len(values) > 1 or isinstance(value, list):
        return values
    return values[0] if values else None


def _as_list(value: JsonValue) -> list[JsonValue]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]
