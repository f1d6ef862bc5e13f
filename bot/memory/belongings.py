"""Finds what is a person's own, to show, share or forget. Nobody else's ever matches."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.audience import Audience
from bot.memory.facts import key_from
from bot.memory.trail import Item
from bot.records import Kind, Memory, Message, Ref
from bot.store import memories, messages, people, provenance
from bot.store.database import Database
from bot.text.terms import holds


@dataclass(frozen=True, slots=True)
class Holdings:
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
            return [item for item in self._all() if holds(_searchable(item), words)]

        return await asyncio.to_thread(search)

    def _all(self) -> list[Item]:
        return [*self.memories, *self.copies, *reversed(self.messages)]


class Belongings:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, person_id: int, within: Audience | None) -> Holdings:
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
        return Holdings(own, copies, said)


def _searchable(item: Item) -> str:
    is_fact = isinstance(item, Memory) and item.kind is Kind.FACT
    return f"{item.title} {item.text}" if is_fact and isinstance(item, Memory) else item.text
