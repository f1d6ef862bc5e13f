"""Finds the channels and people that a text names, among those that an audience may know of."""

import re
from collections.abc import Iterable, Mapping

from bot.audience import Audience
from bot.memory.facts import Fact, select_facts
from bot.records import Channel
from bot.store import memories, places, reading
from bot.store.database import Session
from bot.text.words import fold, split

PEOPLE_LIMIT = 3


async def readable_channels(session: Session, audience: Audience) -> list[Channel]:
    ids = await reading.readable_channel_ids(session, audience)
    return sorted(
        (await places.channels(session, set(ids))).values(), key=lambda channel: channel.id
    )


def channels_called(channels: Iterable[Channel], name: str) -> list[Channel]:
    """Return the channels with this name or id, written with or without "#"."""
    wanted = fold(name.strip().strip('#<>"').partition("|")[0])
    return [channel for channel in channels if wanted in (fold(channel.name), fold(channel.key))]


def channels_mentioned(channels: Iterable[Channel], text: str) -> list[Channel]:
    folded = fold(text)
    return [
        channel
        for channel in channels
        if channel.name and re.search(rf"#{re.escape(fold(channel.name))}(?![\w-])", folded)
    ]


def people_mentioned(names: Mapping[int, str], text: str) -> list[int]:
    """Return those whose whole name is in a text, or else those whose first name is."""
    said = set(split(fold(text)))
    words = {person_id: split(fold(name)) for person_id, name in names.items()}
    whole = [person_id for person_id, name in words.items() if name and said.issuperset(name)]
    taken = {words[person_id][0] for person_id in whole}
    first = [person_id for person_id, name in words.items() if name and name[0] in said - taken]
    return whole + first


async def facts_of_named(
    session: Session, audience: Audience, text: str, skip: Iterable[int], budget: int
) -> tuple[dict[int, str], list[Fact]]:
    """Return the people whom a question names, and their facts that the audience may see."""
    names = await reading.people_with_facts(session, audience)
    for person_id in skip:
        names.pop(person_id, None)
    if not (ids := people_mentioned(names, text)[:PEOPLE_LIMIT]):
        return {}, []
    statements = await memories.facts_about(session, audience, set(ids))
    facts, _ = await select_facts(statements, text, budget)
    return {person_id: names[person_id] for person_id in ids}, facts
