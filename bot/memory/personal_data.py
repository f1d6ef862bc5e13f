"""Finds what is a person's own, to show, share or forget. Nobody else's ever matches."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.audience import Audience
from bot.memory.cascade import Item
from bot.memory.facts import key_from
from bot.records import Channel, Kind, Memory, Message, Ref
from bot.store import memories, messages, people, places, provenance
from bot.store.database import Database
from bot.text.terms import contains_terms


@dataclass(frozen=True, slots=True)
class PersonalItems:
    memories: Sequence[Memory]
    """Their facts and notes, and the summaries that they are part of."""
    copies: Sequence[Memory]
    """Notes that other people keep of their messages."""
    messages: Sequence[Message]

    def named(self, text: str) -> list[Item]:
        """Return the things with these ids, or else the facts under this key."""
        refs = {Ref.parse(word) for word in text.replace(",", " ").split()}
        by_id: list[Item] = [item for item in self._all() if None not in refs and item.ref in refs]
        key = key_from(text)
        return by_id or [one for one in self.memories if one.kind is Kind.FACT and one.title == key]

    async def matching(self, words: str) -> list[Item]:
        """Return the things that have all these words: memories, then the newest messages."""

        def search() -> list[Item]:
            return [item for item in self._all() if contains_terms(_searchable(item), words)]

        return await asyncio.to_thread(search)

    def _all(self) -> list[Item]:
        return [*self.memories, *self.copies, *reversed(self.messages)]


class PersonalData:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, person_id: int, within: Audience | None) -> PersonalItems:
        """Return all that is a person's, or only what one audience may hear of it."""
        async with self._database.read() as session:
            own = await memories.belonging_to(session, person_id)
            said = await messages.written_by(session, person_id)
            citing = await provenance.drawn_from_authors(
                session, await people.identities(session, person_id)
            )
            copies = [
                one for one in citing if isinstance(one, Memory) and one.person_id != person_id
            ]
            if within:
                heard = set(await memories.get(session, within, [one.id for one in own + copies]))
                own, copies = (
                    [one for one in own if one in heard],
                    [c for c in copies if c in heard],
                )
                said = await messages.get(session, within, [message.id for message in said])
        return PersonalItems(own, copies, said)


def _searchable(item: Item) -> str:
    is_fact = isinstance(item, Memory) and item.kind is Kind.FACT
    return f"{item.title} {item.text}" if is_fact and isinstance(item, Memory) else item.text


async def everything_about(database: Database, person_id: int) -> dict[str, object]:
    """Return it in a form that can be written as JSON."""
    async with database.read() as session:
        person = (await people.get(session, [person_id]))[person_id]
        identities = await people.identities(session, person_id)
        kept = await memories.belonging_to(session, person_id)
        keywords = await memories.keywords_of(session, [one.id for one in kept])
        shared = await memories.shared_with(session, [one.id for one in kept])
        said = await messages.written_by(session, person_id)
        replies = await messages.answers_to(session, person_id)
        items: list[Message | Memory] = [*kept, *said]
        channels = await places.channels(session, {one.channel_id for one in items})

    def entries(kind: Kind) -> list[dict[str, object]]:
        def details(one: Memory) -> dict[str, object]:
            if kind is Kind.FACT:
                return {"key": one.title, "change": one.change, "shared_with": shared[one.id]}
            label = {"title": one.title, "keywords": dict(keywords[one.id])}
            return {**label, "shared_with": shared[one.id]} if kind is Kind.NOTE else {}

        return [_entry(one, channels) | details(one) for one in kept if one.kind is kind]

    return {
        "name": person.name,
        "identities": identities,
        "timezone": person.zone or person.profile_zone,
        "memory_assist": person.assist,
        "paused": person.paused,
        "facts": entries(Kind.FACT),
        "notes": entries(Kind.NOTE),
        "summaries": entries(Kind.SUMMARY),
        "messages": [_entry(one, channels) for one in said],
        "replies": [_entry(one, channels) for one in replies],
    }


def _entry(item: Message | Memory, channels: Mapping[int, Channel]) -> dict[str, object]:
    channel = channels[item.channel_id]
    return {
        "id": str(item.ref),
        "time": item.written_at.isoformat(timespec="seconds"),
        "channel": channel.name or channel.key,
        "audience": item.reach,
        "link": item.link,
        "text": item.text,
    }
