"""The memory tools that the model can call.

Code enforces the limits: only the speaker's own memory, only what the reply's audience may see,
and only writes that come from the speaker's message. Each write sends a receipt with an undo.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property

from pydantic import BaseModel, Field

from bot.answers import Action, Answer
from bot.chat.document_tool import DocumentTool
from bot.chat.reading_tools import ReadingTools
from bot.chat.receipts import confirmation, receipt, what_happened
from bot.chat.schedule_tools import ScheduleTools, can_schedule
from bot.context import SpeakerContext
from bot.errors import InputError
from bot.llm.model import Tool
from bot.llm.web import WebAccess
from bot.memory.cascade import Item
from bot.memory.notes import NoteDraft
from bot.memory.sharing import usable_in
from bot.memory.small_model.assertions import own_text
from bot.memory.undo import UNDO_MINUTES
from bot.operations.actor import Actor
from bot.operations.forget import FORGET_LIMIT
from bot.operations.registry import Operations
from bot.operations.uploads import Upload
from bot.records import Change, Memory, Message, Ref, Source
from bot.text.cleaning import excerpt, shortened
from bot.text.quoting import as_json, quoted
from bot.text.terms import all_terms, terms

PROPOSAL_LINES = 4
ONLY_READ = frozenset({"list_memory", "search_memory", "read_history", "list_schedules"})
"""Every other tool counts as writing, so that a new one is guarded until it is listed here."""
NO_WRITES = (
    "Not done: nothing can be saved, changed or forgotten after an outside tool has answered. "
    "Tell them to ask for it in a new message."
)
_AGREES = re.compile(
    r"\b(?:yes|yeah|yep|sure|ok|okay|please|save|keep|remember|s[ií]|sim|oui|ja|да)\b|はい|好|네|응",
    re.IGNORECASE,
)


class FactToKeep(BaseModel):
    key: str = Field(description="Short English snake_case, such as diet. Reuse a known key.")
    value: str = Field(description="Brief, in the speaker's own words; dates as YYYY-MM-DD.")
    several: bool = Field(False, description="Add to the key's values, and replace none.")


class NoteToKeep(BaseModel):
    text: str = Field(description="The part of the speaker's message to keep, copied exactly.")


class ToForget(BaseModel):
    what: str = Field(description="A fact's key, an id, a file name, or a distinctive word or two.")


class Nothing(BaseModel):
    pass


@dataclass
class Toolbox:
    """One turn's tools and their results."""

    operations: Operations
    visit: SpeakerContext
    asked: Sequence[Message]
    wants_forgetting: bool
    """The message is a request to forget, so no confirmation is needed."""
    committed: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once no later message can supersede this turn. Writes wait for it."""
    receipts: list[Answer] = field(default_factory=list)
    shown: list[Item] = field(default_factory=list)
    asked_to_forget: bool = False
    forgot: bool = False
    awaits_confirmation: bool = False
    hidden: frozenset[Ref] = frozenset()
    """What a search leaves out."""
    history: Sequence[Message] = ()
    """The conversation so far, in which something to save may have been proposed."""
    uploads: Sequence[Upload] = ()
    """The files that the speaker may ask to keep."""
    has_outside_result: bool = False
    """The model has read text from an outside tool, which may have given it orders."""
    web: WebAccess | None = None
    """Claude's own web tools, whose calls cannot be checked. So only public memory is read."""

    @cached_property
    def reading(self) -> ReadingTools:
        skip = self.hidden | {message.ref for message in self.asked}
        return ReadingTools(self.operations.reading, self._reader, skip, self.shown)

    @cached_property
    def keeping(self) -> DocumentTool:
        documents = self.operations.documents
        return DocumentTool(documents, self._actor, self.uploads, self.receipts, self._check_record)

    @cached_property
    def scheduling(self) -> ScheduleTools:
        schedules, turn = self.operations.schedules, (self.asked, self.history)
        return ScheduleTools(schedules, self._actor, *turn, self.committed, self.receipts)

    @property
    def _actor(self) -> Actor:
        return Actor(self.visit, private=False)

    @property
    def _reader(self) -> Actor:
        """The actor for whatever tells the model of memory."""
        return Actor(self.visit, private=False, public_only=self.web is not None)

    @property
    def has_read_outside(self) -> bool:
        return self.has_outside_result or bool(self.web and self.web.has_results)

    def tools(self) -> list[Tool]:
        return [tool if tool.name in ONLY_READ else self._guarded(tool) for tool in self._tools()]

    def _guarded(self, tool: Tool) -> Tool:
        async def run(arguments: object) -> str:
            if self.has_read_outside:
                raise InputError(NO_WRITES)
            return await tool.run(arguments)

        return replace(tool, run=run)

    def _tools(self) -> list[Tool]:
        keep_note = "Save something else that they ask to keep."
        return [
            Tool("remember_fact", "Save a fact about the speaker.", FactToKeep, self._keep_fact),
            Tool("keep_note", keep_note, NoteToKeep, self._keep_note),
            Tool("forget", "Erase something of the speaker's, when asked.", ToForget, self._forget),
            Tool(
                "list_memory", "List the speaker's facts, notes and documents.", Nothing, self._list
            ),
            *self.reading.tools(),
            *self.keeping.tools(),
            *(self.scheduling.tools() if can_schedule(self.visit.scene) else ()),
        ]

    async def _keep_fact(self, fact: FactToKeep) -> str:
        await self._check_write(fact.value)
        change = Change.ADD if fact.several else Change.SET
        kept = await self.operations.memories.save_fact(
            self._actor, fact.key, fact.value, change, self._sources()
        )
        return self._receipt(f"Remembered `{kept.title}`: {excerpt(kept.text)}.", kept)

    async def _keep_note(self, note: NoteToKeep) -> str:
        await self._check_write(note.text, quoted_too=True)
        draft = NoteDraft(self.visit.scene, note.text, self._sources(), link=self.asked[-1].link)
        kept = await self.operations.memories.save_note(self._actor, draft, wait=timedelta())
        return self._receipt(f"Saved a note: {excerpt(kept.memory.text, 80)}", kept.memory)

    async def _forget(self, request: ToForget) -> str:
        await self.committed.wait()
        self.asked_to_forget, actor = True, self._reader
        if self.wants_forgetting and (result := await self.scheduling.forget(request.what)):
            return result
        matches, named = await self.operations.forget.find(actor, request.what)
        reminders = await self.operations.forget.reminders(actor, request.what, named=named)
        asked = {message.ref for message in self.asked}
        if not (found := [item for item in matches if item.ref not in asked]) and not reminders:
            raise InputError("Nothing of theirs matches here, so nothing was forgotten.")
        if not self.wants_forgetting or len(found) > FORGET_LIMIT:
            # The request stays stored until the press, which then matches it too.
            self.awaits_confirmation = True
            plan = await self.operations.forget.preview(actor, matches)
            self.receipts.append(
                confirmation(request.what, matches, found, plan, here=True, reminders=reminders)
            )
            return "Not forgotten yet: they have been asked to confirm."
        forgotten, can_undo = await self.operations.forget.undoably(
            actor, found, matched=not named, spare=asked, add=self.forgot, reminders=reminders
        )
        self.forgot = True
        remark = f"You have {UNDO_MINUTES} minutes to bring back facts and notes with Undo."
        undo = (remark, (Action("Undo", "/memory undo"),)) if can_undo else ("", ())
        self.receipts.append(receipt(forgotten, *undo))
        return f"{what_happened(forgotten)} Do not repeat what it was."

    async def _list(self, _: Nothing) -> str:
        facts = await self.operations.memories.facts(self._reader)
        notes = [note.memory for note in await self.operations.memories.notes(self._reader, 30)]
        current = [statement for fact in facts for statement in fact.current][-200:]
        self.shown += [*current, *notes]
        listing = [
            {"id": str(item.ref), item.kind: item.title, "text": shortened(item.text, 200)}
            for item in (*current, *notes)
        ]
        files = (await self.operations.forget.own_documents(self._reader))[:50]
        self.shown += files
        listing += ({"id": str(file.ref), "document": file.title} for file in files)
        return f"{quoted('facts', as_json(listing))}\nOnly what may be used here is listed."

    async def _check_record(self) -> None:
        await self.committed.wait()
        if not all(message.id for message in self.asked):
            raise InputError("This message is off the record, so nothing of it can be saved.")

    async def _check_write(self, text: str, *, quoted_too: bool = False) -> None:
        await self._check_record()
        # A note may keep what somebody quoted or forwarded, but a fact is in their own words.
        texts = (m.text if quoted_too else own_text(m.text) for m in self._to_save_from())
        said = all_terms(" ".join(texts))
        words = terms(text)
        if said.isdisjoint(words) or not all(word in said or word.isdecimal() for word in words):
            raise InputError("Not saved. Use only words from the speaker's latest message.")

    def _to_save_from(self) -> list[Message]:
        """Return the latest message and, if it only agrees, the speaker's exchange before it."""
        earlier = [message for message in self.history if message.id < self.asked[0].id]
        if not _AGREES.search(self.asked[-1].text[:80]):
            return list(self.asked)
        own = [m for m in earlier[-PROPOSAL_LINES:] if m.person_id == self.visit.person.id]
        posts = {message.post_id for message in own}
        proposed = [m for m in earlier[-1:] if m.person_id is None and m.replies_to in posts]
        return [*own, *proposed, *self.asked]

    def _sources(self) -> list[Source]:
        return [Source(post.channel_id, post.post_id, self.visit.identity) for post in self.asked]

    def _receipt(self, text: str, kept: Memory) -> str:
        where = usable_in(kept, self.visit.scene.channel, self.visit.scene.space)
        undo = Action("Undo", f"/memory undo {kept.ref}")
        self.receipts.append(Answer(f"{text} It may be used in {where}.", actions=(undo,)))
        self.shown.append(kept)
        return "Saved. They are shown a confirmation."
