"""Lets a person undo a deletion that the model made for them.

A model can misunderstand a request, so the facts and notes that it deletes stay in this process's
memory for ten minutes. Their source messages are not restored.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.clock import Clock
from bot.memory.note_keywords import Label
from bot.memory.notes import store_label
from bot.records import Kind, Memory, Source
from bot.store import memories, people, places, provenance
from bot.store.database import Database
from bot.text.tracing import word_forms

UNDO_MINUTES = 10


@dataclass(frozen=True, slots=True)
class Copy:
    """What is needed to restore a memory."""

    memory: Memory
    label: Label
    sources: Sequence[Source]


class UndoBuffer:
    """Holds each person's last deleted memories."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._held: dict[int, tuple[datetime, Sequence[Copy]]] = {}

    async def copy(self, originals: Sequence[Memory]) -> list[Copy]:
        async with self._database.read() as session:
            keywords = await memories.keywords_of(session, [memory.id for memory in originals])
            return [
                Copy(
                    memory,
                    Label(memory.title, keywords[memory.id]),
                    await provenance.sources_of(session, [memory.id]),
                )
                for memory in originals
            ]

    def hold(self, person_id: int, copies: Sequence[Copy]) -> None:
        self._held[person_id] = (self._clock(), copies)

    def take(self, person_id: int) -> Sequence[Copy]:
        self.expire()
        return self._held.pop(person_id)[1] if person_id in self._held else ()

    async def restore(self, person_id: int) -> list[Memory]:
        """Restore the person's copies, unless they have since forgotten more, in any process."""
        restored = []
        async with self._database.write() as session:
            identities = await people.identities(session, person_id)
            forgot = await people.last_forgettings(session, identities)
            if (held := self._held.get(person_id)) and any(at > held[0] for at in forgot.values()):
                del self._held[person_id]
            for copy in self.take(person_id):
                if await places.channel(session, copy.memory.channel_id):
                    memory = await memories.add(session, copy.memory)
                    await provenance.cite(session, memory.ref, copy.sources, self._clock())
                    if memory.kind is Kind.NOTE:
                        await store_label(session, memory.id, copy.label)
                    restored.append(memory)
        return restored

    def drop_holding(self, words: frozenset[str]) -> None:
        """Drop copies that contain words from a later deletion."""
        self._held = {
            person_id: (
                since,
                [copy for copy in copies if not words & word_forms(copy.memory.text)],
            )
            for person_id, (since, copies) in self._held.items()
        }

    def drop_citing(self, channel_id: int, post_ids: Sequence[str]) -> None:
        def spared(copy: Copy) -> bool:
            return not any(
                source.channel_id == channel_id and source.post_id in post_ids
                for source in copy.sources
            )

        self._held = {
            person_id: (since, list(filter(spared, copies)))
            for person_id, (since, copies) in self._held.items()
        }

    def expire(self) -> None:
        oldest = self._clock() - timedelta(minutes=UNDO_MINUTES)
        self._held = {person: held for person, held in self._held.items() if held[0] > oldest}
