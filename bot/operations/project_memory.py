"""Browsing and editing a project's memory."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from bot.context import SpeakerContext
from bot.errors import NotFoundError
from bot.events import Platform
from bot.memory.cascade import Item
from bot.memory.deletion import Forgotten
from bot.memory.facts import STATEMENTS_LIMIT, Fact, current_facts
from bot.memory.note_keywords import Label
from bot.memory.notes import Note, with_keywords
from bot.notebook.exporting import folder_name, notebook_of, zipped
from bot.notebook.memory_files import memory_files
from bot.operations.actor import Actor
from bot.operations.decisions import Decisions
from bot.operations.forget import Forget
from bot.operations.memories import Memories
from bot.operations.paging import Page, page_of
from bot.records import Kind, Memory, Message, Ref
from bot.services import Services
from bot.store import lists, messages, people, set_aside
from bot.text.citations import without_citations

PAGE_SIZE = 20
SEARCH_RESULTS = 20
_ALL_ROWS = 2**31
NOTE_RETURNS_WITHIN = timedelta(seconds=0.3)


@dataclass(frozen=True, slots=True)
class Labels:
    """Who shared each shared note of a list, and which of its items are set aside."""

    authors: Mapping[Ref, str]
    set_aside: Collection[Ref]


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

    async def summaries(self, skip: int = 0, size: int = PAGE_SIZE) -> Page[Memory]:
        return page_of(await self._newest(Kind.SUMMARY, skip, size + 1), skip, size)

    async def notes(self, skip: int = 0, size: int = PAGE_SIZE) -> Page[Note]:
        found = await self._newest(Kind.NOTE, skip, size + 1)
        async with self.core.database.read() as session:
            return page_of(await with_keywords(session, found), skip, size)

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
        draft = await Memories(self.core).note_sources(self.actor, None).message(post_id)
        draft = replace(draft, text=part.strip() or without_citations(draft.text))
        return await self.core.notes.keep(self.visit, draft, return_within=NOTE_RETURNS_WITHIN)

    async def note(self, note_id: int) -> Note:
        return await Memories(self.core).with_keywords(await self.get(Kind.NOTE, note_id))

    async def awaits_label(self, note_id: int) -> bool:
        return await self.core.notes.awaits_label(note_id)

    async def download(self) -> tuple[str, bytes]:
        """Return the name and bytes of a zip with all that the memory page shows."""
        notebook = await notebook_of(self.core, self.visit.scene.space)
        facts, summaries = await self.facts(), await self._newest(Kind.SUMMARY, 0, _ALL_ROWS)
        held = await Forget(self.core).set_aside(self.actor)
        decided, zone = await Decisions(self.core).current(self.actor), self.visit.zone
        files = await asyncio.to_thread(memory_files, facts, summaries, held, decided, zone)
        return f"{folder_name(notebook)}.zip", await asyncio.to_thread(zipped, notebook, files)

    async def edit_note(self, note_id: int, label: Label, text: str) -> None:
        await Memories(self.core).edit_note(await self.get(Kind.NOTE, note_id), label, text)

    async def preview(self, ref: Ref) -> Forgotten:
        """Return what `forget` would do, and change nothing."""
        return await Forget(self.core).preview(self.actor, [await self._item(ref)])

    async def forget(self, ref: Ref) -> Forgotten:
        return await Forget(self.core).items(self.actor, [await self._item(ref)])

    async def set_aside(self, skip: int = 0, size: int = PAGE_SIZE) -> Page[Message]:
        """Return the messages that can be released, newest first."""
        found = (await Forget(self.core).set_aside(self.actor))[::-1]
        return page_of(found[skip : skip + size + 1], skip, size)

    async def release(self, message_id: int) -> None:
        await Forget(self.core).release(self.actor, str(Ref(Kind.MESSAGE, message_id)))

    async def labels(self, items: Sequence[Item]) -> Labels:
        async with self.core.database.read() as session:
            names = await people.authors_of(session, items)
            held = await set_aside.holds_on(session, [item.ref for item in items])
        shared = [item for item in items if isinstance(item, Memory) and item.is_shared]
        authors = {note.ref: name for note in shared if (name := names.get(note.person_id or 0))}
        return Labels(authors, held.keys())

    async def _item(self, ref: Ref) -> Item:
        if ref.kind is not Kind.MESSAGE:
            return await self.get(*ref)
        async with self.core.database.read() as session:
            found = await messages.shown(session, self.visit.audience, [ref.id])
        if not found:
            raise NotFoundError("That message has been forgotten. Reload the page.")
        return found[0]

    async def _newest(self, kind: Kind, skip: int, limit: int) -> list[Memory]:
        space_id, person_id = self.visit.scene.space.id, self.visit.person.id
        async with self.core.database.read() as session:
            return await lists.memories_in(session, space_id, person_id, kind, skip, limit)
