"""A project's memory, to browse and to change. Nothing outside a project can be reached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.context import SpeakerContext
from bot.core import Core
from bot.errors import InputError, NotFoundError
from bot.events import Platform
from bot.memory.cascade import Item
from bot.memory.facts import STATEMENTS_LIMIT, Fact, current_facts
from bot.memory.forgetting import Forgotten
from bot.memory.note_editing import note_text, rewrite
from bot.memory.note_keywords import Label
from bot.memory.note_sources import NoteSourceReader
from bot.memory.notes import Note, store_label, with_keywords
from bot.operations.paging import Page, page_of
from bot.recall.query import Query
from bot.records import Kind, Memory, Ref
from bot.store import lists, messages

PAGE_SIZE = 20
SEARCH_RESULTS = 20


@dataclass(frozen=True, slots=True)
class ProjectMemory:
    core: Core
    visit: SpeakerContext

    def __post_init__(self) -> None:
        if self.visit.scene.space.platform is not Platform.LOCAL:
            raise NotFoundError("Only the memory of projects is shown here.")

    async def facts(self) -> list[Fact]:
        return current_facts(reversed(await self._newest(Kind.FACT, 0, STATEMENTS_LIMIT)))

    async def summaries(self, skip: int = 0) -> Page[Memory]:
        return page_of(await self._newest(Kind.SUMMARY, skip, PAGE_SIZE + 1), skip, PAGE_SIZE)

    async def notes(self, skip: int = 0) -> Page[Note]:
        found = await self._newest(Kind.NOTE, skip, PAGE_SIZE + 1)
        async with self.core.database.read() as session:
            return page_of(await with_keywords(session, found), skip, PAGE_SIZE)

    async def has_notes(self) -> bool:
        return bool(await self.core.notes.usable(self.visit.audience, 1))

    async def search(self, words: str) -> list[Item]:
        """Return the facts that match, then the best notes, summaries and messages."""
        visit = self.visit
        query = Query(words, self.core.clock(), visit.zone, visit.person.id)
        hits = await self.core.recall.matching(visit.audience, query, SEARCH_RESULTS)
        facts = await self.core.facts.matching(visit.audience, visit.person.id, words)
        return [*facts[:SEARCH_RESULTS], *(hit.item for hit in hits)]

    async def get(self, kind: Kind, memory_id: int) -> Memory:
        space_id, person_id = self.visit.scene.space.id, self.visit.person.id
        async with self.core.database.read() as session:
            memory = await lists.memory_in(session, space_id, Ref(kind, memory_id), person_id)
        if memory is None:
            raise NotFoundError(f"That {kind} has been forgotten or changed. Reload the page.")
        return memory

    async def remember(self, post_id: str, part: str) -> Note:
        """Keep a part of a message in this chat, or all of it if `part` is empty."""
        if self.visit.person.paused:
            raise InputError("You are off the record, so nothing is kept. Use `/memory resume`.")
        sources = NoteSourceReader(self.core.database, self.core.directory, self.visit, None)
        draft = await sources.message(post_id)
        text = part.strip() or draft.text
        return await self.core.notes.keep(self.visit, replace(draft, text=text))

    async def edit_note(self, note_id: int, label: Label, text: str) -> None:
        note, text = await self.get(Kind.NOTE, note_id), note_text(text)
        if not label.title:
            raise InputError("A note needs a title.")
        await self.core.notes.relabel(note.id, label)
        if text != note.text:
            async with self.core.forgetting.deletion() as deletion:
                new = await rewrite(deletion, note, text, self.core.clock())
                await store_label(deletion.session, new.id, label)

    async def forget(self, ref: Ref) -> Forgotten:
        items: Sequence[Item]
        if ref.kind is Kind.MESSAGE:
            async with self.core.database.read() as session:
                items = await messages.get(session, self.visit.audience, [ref.id])
        else:
            items = [await self.get(*ref)]
        return await self.core.forgetting.forget(self.visit.person.id, items, self.visit.audience)

    async def _newest(self, kind: Kind, skip: int, limit: int) -> list[Memory]:
        space_id, person_id = self.visit.scene.space.id, self.visit.person.id
        async with self.core.database.read() as session:
            return await lists.memories_in(session, space_id, person_id, kind, skip, limit)
