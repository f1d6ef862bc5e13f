"""Finds a person's own data to show, share or forget. Never returns anyone else's."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from bot.audience import Audience
from bot.memory.cascade import Item
from bot.memory.facts import key_from
from bot.records import Channel, Document, Kind, Memory, Message, Ref
from bot.schedules.schedule import Schedule
from bot.store import (
    decisions,
    documents,
    memories,
    messages,
    people,
    places,
    provenance,
    schedules,
    set_aside,
)
from bot.store.database import Database, Session
from bot.store.threaded_reads import read_on_thread
from bot.text.terms import all_terms, terms

Result = TypeVar("Result")


@dataclass(frozen=True, slots=True)
class PersonalItems:
    """One person's data."""

    memories: Sequence[Memory]
    """Their facts and notes, and the summaries and decisions that they are part of."""
    copies: Sequence[Memory]
    """Notes that other people keep of their messages."""
    messages: Sequence[Message]

    def named(self, text: str) -> list[Item]:
        """Return the items with these ids, or else the facts with this key."""
        refs = Ref.parse_all(text)
        by_id: list[Item] = [item for item in self._all() if item.ref in refs]
        key = key_from(text)
        return by_id or [
            item for item in self.memories if item.kind is Kind.FACT and item.title == key
        ]

    async def matching(self, words: str) -> list[Item]:
        """Return the items with all these words: memories, then the newest messages."""

        def search() -> list[Item]:
            sought = set(terms(words))
            items = self._all() if sought else ()
            return [item for item in items if sought <= all_terms(_searchable(item))]

        return await asyncio.to_thread(search)

    def _all(self) -> list[Item]:
        return [*self.memories, *self.copies, *reversed(self.messages)]


class PersonalData:
    """Loads a person's data."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, person_id: int, within: Audience | None) -> PersonalItems:
        """Return a person's data, optionally only the part visible to one audience."""
        return await self._read(person_id, within, with_messages=True)

    async def without_messages(self, person_id: int, within: Audience | None) -> PersonalItems:
        return await self._read(person_id, within, with_messages=False)

    async def _read(
        self, person_id: int, within: Audience | None, *, with_messages: bool
    ) -> PersonalItems:
        async def read(session: Session) -> PersonalItems:
            own = await memories.belonging_to(session, person_id)
            said = await messages.written_by(session, person_id) if with_messages else []
            identities = await people.identities(session, person_id)
            citing = await provenance.drawn_from_authors(session, identities)
            copies = [
                item for item in citing if isinstance(item, Memory) and item.person_id != person_id
            ]
            if within:
                ids = [memory.id for memory in own + copies]
                visible = set(await memories.shown(session, within, ids))
                own = [memory for memory in own if memory in visible]
                copies = [memory for memory in copies if memory in visible]
                said = await messages.shown(session, within, [message.id for message in said])
            return PersonalItems(own, copies, said)

        return await _read_in_turn(self._database, person_id, read)


def _searchable(item: Item) -> str:
    if isinstance(item, Memory) and item.kind in (Kind.FACT, Kind.DECISION):
        return f"{item.title} {item.text}"
    return item.text


async def everything_about(database: Database, person_id: int) -> dict[str, object]:
    """Return a person's data for export as JSON."""
    return await _read_in_turn(database, person_id, partial(_everything_about, person_id=person_id))


async def _read_in_turn(
    database: Database, person_id: int, read: Callable[[Session], Coroutine[None, None, Result]]
) -> Result:
    """One read at a time for each person, so that nobody can fill the threads or the memory."""
    async with database.exclusive(f"reading:{person_id}"):
        return await read_on_thread(database, read)


async def _everything_about(session: Session, person_id: int) -> dict[str, object]:
    person = (await people.get(session, [person_id]))[person_id]
    identities = await people.identities(session, person_id)
    kept = await memories.belonging_to(session, person_id)
    keywords = await memories.keywords_of(session, [item.id for item in kept])
    shared = await memories.shared_with(session, [item.id for item in kept])
    decided = await decisions.details(session, kept)
    said = await messages.written_by(session, person_id)
    replies = await messages.answers_to(session, person_id)
    files = await documents.belonging_to(session, person_id, identities)
    exported = [await _document_entry(session, document) for document in files]
    items: list[Message | Memory] = [*kept, *said]
    scheduled = await schedules.owned_by(session, person_id, None)
    channel_ids = {item.channel_id or 0 for item in (*items, *scheduled)}
    channels = await places.channels(session, channel_ids)
    held = await set_aside.holds_on(session, [item.ref for item in (*items, *replies)])

    def entry(item: Message | Memory) -> dict[str, object]:
        return _entry(item, channels) | ({"set_aside": True} if item.ref in held else {})

    def entries(kind: Kind) -> list[dict[str, object]]:
        def details(item: Memory) -> dict[str, object]:
            if kind is Kind.FACT:
                return {"key": item.title, "change": item.change, "shared_with": shared[item.id]}
            label = {"title": item.title, "keywords": dict(keywords[item.id])}
            return {**label, "shared_with": shared[item.id]} if kind is Kind.NOTE else {}

        return [entry(item) | details(item) for item in kept if item.kind is kind]

    return {
        "name": person.name,
        "identities": identities,
        "timezone": person.zone or person.profile_zone,
        "memory_assist": person.assist,
        "paused": person.paused,
        "facts": entries(Kind.FACT),
        "notes": entries(Kind.NOTE),
        "summaries": entries(Kind.SUMMARY),
        "decisions": [
            entry(decision.memory)
            | {"topic": decision.memory.title, "owner": decision.owner, "due": decision.due}
            for decision in decided
        ],
        "documents": exported,
        "messages": [entry(message) for message in said],
        "replies": [entry(reply) for reply in replies],
        "schedules": [_schedule_entry(schedule, channels) for schedule in scheduled],
    }


def _schedule_entry(schedule: Schedule, channels: Mapping[int, Channel]) -> dict[str, object]:
    channel = channels.get(schedule.channel_id or 0)
    return {
        "id": schedule.ref,
        "kind": schedule.kind,
        "due": schedule.due_at.isoformat(timespec="seconds"),
        "timezone": schedule.timing.zone.key,
        "rule": schedule.timing.rule,
        "channel": channel.name or channel.key if channel else "",
        "audience": schedule.reach,
        "link": schedule.link,
        "text": schedule.text,
        "state": schedule.state,
        "problem": schedule.problem,
    }


async def _document_entry(session: Session, document: Document) -> dict[str, object]:
    passages = await documents.passages_of(session, [document])
    labels = await documents.labels_of(session, [passage.ref for passage in passages])
    entry = _entry(document.first, await places.channels(session, {document.first.channel_id}))
    del entry["text"]
    parts = [{"label": labels.get(item.id, ""), "text": item.text} for item in passages]
    return entry | {"name": document.name, "passages": parts}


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
