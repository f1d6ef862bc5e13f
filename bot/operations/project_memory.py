"""Browsing and editing a project's memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.context import SpeakerContext
from bot.errors import NotFoundError
from bot.events import Platform
from bot.memory.cascade import Item
from bot.memory.deletion import Forgotten
from bot.memory.facts import STATEMENTS_LIMIT, Fact, current_facts
from bot.memory.note_keywords import Label
from bot.memory.notes import Note, with_keywords
from bot.operations.actor import Actor
from bot.operations.forget import Forget
from bot.operations.memories import Memories
from bot.operations.paging import Page, page_of
from bot.records import Kind, Memory, Ref
from bot.services import Services
from bot.store import lists, messages

PAGE_SIZE = 20
SEARCH_RESULTS = 20


@dataclass(frozen=True, slots=True)
class ProjectMemory:
    """One project's memory. Nothing outside the project is accessible."""

    core: Services
    visit: SpeakerContext

    def __post_init__(self) -> None:
        if self.visit.scene.space.platform is not Platform.LOCAL:
            raise NotFoundError("Only the memory of projects is shown here.")

    @property
    def actor(self) -> Actor:
        return Actor(self.visit)

    async def facts(self) -> list[Fact]:
        return current_facts(reversed(await self._newest(Kind.FACT, 0, STATEMENTS_LIMIT)))

    async def summaries(self, skip: int = 0) -> Page[Memory]:
        return page_of(await self._newest(Kind.SUMMARY, skip, PAGE_SIZE + 1), skip, PAGE_SIZE)

    async def notes(self, skip: int = 0) -> Page[Note]:
        found = await self._newest(Kind.NOTE, skip, PAGE_SIZE + 1)
        async with self.core.database.read() as session:
            return page_of(await with_keywords(session, found), skip, PAGE_SIZE)

    async def has_notes(self) -> bool:
        return bool(await Memories(self.core).notes(self.actor, 1))

    async def search(self, words: str) -> list[Item]:
        """Return the facts that match, then the best notes, summaries and messages."""
        return await Memories(self.core).search(self.actor, words, SEARCH_RESULTS, SEARCH_RESULTS)

    async def get(self, kind: Kind, memory_id: int) -> Memory:
        space_id, person_id = self.visit.scene.space.id, self.visit.person.id
        async with self.core.database.read() as session:
            memory = await lists.memory_in(session, space_id, Ref(kind, memory_id), person_id)
        if memory is None:
            raise NotFoundError(f"That {kind} has been forgotten or changed. Reload the page.")
        return memory

    async def remember(self, post_id: str, part: str) -> Note:
        """Save part of a message as a note, or all of it if `part` is empty."""
        memories = Memories(self.core)
        draft = await memories.note_sources(self.actor, None).message(post_id)
        return await memories.save_note(self.actor, replace(draft, text=part.strip() or draft.text))

    async def edit_note(self, note_id: int, label: Label, text: str) -> None:
        await Memories(self.core).edit_note(await self.get(Kind.NOTE, note_id), label, text)

    async def forget(self, ref: Ref) -> Forgotten:
        items: Sequence[Item]
        if ref.kind is Kind.MESSAGE:
            async with self.core.database.read() as session:
                items = await messages.get(session, self.visit.audience, [ref.id])
        else:
            items = [await self.get(*ref)]
        return await Forget(self.core).items(self.actor, items)

    async def _newest(self, kind: Kind, skip: int, limit: int) -> list[Memory]:
        space_id, person_id = self.visit.scene.space.id, self.visit.person.id
        async with self.core.database.read() as session:
            return await lists.memories_in(session, space_id, person_id, kind, skip, limit)
