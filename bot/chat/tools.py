"""What the model may do with memory when it is asked in plain words.

Code sets the limits: only the speaker's own memory, only what the reply's audience may hear, and
no write unless it comes from the speaker's own message. Each write leaves a receipt with an undo.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from pydantic import BaseModel, Field

from bot.answers import Action, Answer
from bot.chat.prompt import dated_line
from bot.context import SpeakerContext
from bot.errors import InputError
from bot.llm.model import Tool
from bot.memory.cascade import Item
from bot.memory.notes import NoteDraft
from bot.memory.sharing import usable_in
from bot.memory.undo import UNDO_MINUTES
from bot.operations.actor import Actor
from bot.operations.registry import Operations
from bot.records import Change, Kind, Memory, Message, Source
from bot.text.cleaning import excerpt, shortened
from bot.text.passages import passage
from bot.text.quoting import as_json, quoted
from bot.text.terms import all_terms, terms

FORGET_LIMIT = 20
RESULT_ROOM = 600


class FactToKeep(BaseModel):
    key: str = Field(description="Short English snake_case, such as diet. Reuse a known key.")
    value: str = Field(description="Brief, in the speaker's own words; dates as YYYY-MM-DD.")
    several: bool = Field(False, description="Add to the key's values, and replace none.")


class NoteToKeep(BaseModel):
    text: str = Field(description="The part of the speaker's message to keep, copied exactly.")


class ToForget(BaseModel):
    what: str = Field(description="A fact's key, an id, or a distinctive word or two of theirs.")


class Search(BaseModel):
    words: str = Field(description="What to look for, in words that the message would have had.")


class Nothing(BaseModel):
    pass


@dataclass(slots=True)
class Toolbox:
    """The tools of one turn, and what came of them."""

    operations: Operations
    visit: SpeakerContext
    asked: Sequence[Message]
    wants_forgetting: bool
    """The message reads as a request to forget, so the model need not have that confirmed."""
    going_ahead: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once no later message can take this turn's place. Writes wait for it."""
    receipts: list[Answer] = field(default_factory=list)
    shown: list[Item] = field(default_factory=list)
    asked_to_forget: bool = False
    forgot: bool = False

    @property
    def _actor(self) -> Actor:
        return Actor(self.visit, private=False)

    def tools(self) -> list[Tool]:
        return [
            Tool("remember_fact", "Save a fact about the speaker.", FactToKeep, self._keep_fact),
            Tool(
                "keep_note",
                "Save something else that they ask to keep.",
                NoteToKeep,
                self._keep_note,
            ),
            Tool("forget", "Erase something of the speaker's, when asked.", ToForget, self._forget),
            Tool("list_memory", "List the speaker's facts and notes.", Nothing, self._list),
            Tool("search_memory", "Search past messages and summaries.", Search, self._search),
        ]

    async def _keep_fact(self, fact: FactToKeep) -> str:
        await self._check_write(fact.value)
        change = Change.ADD if fact.several else Change.SET
        kept = await self.operations.memories.save_fact(
            self._actor, fact.key, fact.value, change, self._sources()
        )
        return self._receipt(f"Remembered `{kept.title}`: {excerpt(kept.text)}.", kept)

    async def _keep_note(self, note: NoteToKeep) -> str:
        await self._check_write(note.text)
        draft = NoteDraft(self.visit.scene, note.text, self._sources(), link=self.asked[-1].link)
        kept = await self.operations.memories.save_note(self._actor, draft, wait=timedelta())
        return self._receipt(f"Kept a note: {excerpt(kept.memory.text, 80)}", kept.memory)

    async def _forget(self, request: ToForget) -> str:
        await self.going_ahead.wait()
        found, _ = await self.operations.forget.find(self._actor, request.what)
        asked = {message.ref for message in self.asked}
        found = [item for item in found if item.ref not in asked]
        self.asked_to_forget = True
        if not 0 < len(found) <= FORGET_LIMIT:
            raise InputError(f"{len(found)} things match here, so nothing was forgotten.")
        if not self.wants_forgetting:
            line = f"/memory forget {' '.join(str(item.ref) for item in found[:8])}"
            confirm = Action("Forget it", line, danger=True)
            self.receipts.append(
                Answer("Nothing is forgotten until you confirm.", actions=(confirm,))
            )
            return "Not forgotten yet: they have been asked to confirm."
        return await self._forget_now(found)

    async def _forget_now(self, found: list[Item]) -> str:
        forgotten, own = await self.operations.forget.undoably(self._actor, found, add=self.forgot)
        self.forgot = True
        text = f"Forgot {forgotten}. The chat's own copy and any backups are beyond my reach."
        if own:
            text += f" Undo brings back facts and notes for {UNDO_MINUTES} minutes."
        undo = (Action("Undo", "/memory undo"),) if own else ()
        self.receipts.append(Answer(text, actions=undo))
        return f"Forgot {forgotten}. Do not repeat what it was."

    async def _list(self, _: Nothing) -> str:
        facts = await self.operations.memories.facts(self._actor)
        notes = [note.memory for note in await self.operations.memories.notes(self._actor, 30)]
        current = [statement for fact in facts for statement in fact.current][-200:]
        self.shown += [*current, *notes]
        listing = [
            {"id": str(one.ref), one.kind: one.title, "text": shortened(one.text, 200)}
            for one in (*current, *notes)
        ]
        return f"{quoted('facts', as_json(listing))}\nOnly what may be heard here is listed."

    async def _search(self, search: Search) -> str:
        visit = self.visit
        asked = {message.ref for message in self.asked}
        found = [
            item
            for item in await self.operations.memories.search(self._actor, search.words, 10)
            if item.ref not in asked and (visit.person.assist or item.ref.kind is not Kind.NOTE)
        ]
        self.shown += found
        lines = (
            dated_line(one, passage(one.text, search.words, RESULT_ROOM), visit.zone)
            for one in found
        )
        return quoted("recalled", "\n".join(lines)) if found else "Nothing was found."

    async def _check_write(self, text: str) -> None:
        await self.going_ahead.wait()
        if not all(message.id for message in self.asked):
            raise InputError("This message is off the record, so nothing of it can be saved.")
        said = all_terms(" ".join(message.text for message in self.asked))
        words = terms(text)
        if not said.intersection(words) or not all(w in said or w.isdecimal() for w in words):
            raise InputError("Not saved. Use only words from the speaker's latest message.")

    def _sources(self) -> list[Source]:
        return [Source(one.channel_id, one.post_id, self.visit.identity) for one in self.asked]

    def _receipt(self, text: str, kept: Memory) -> str:
        where = usable_in(kept, self.visit.scene.channel, self.visit.scene.space)
        undo = Action("Undo", f"/memory undo {kept.ref}")
        self.receipts.append(Answer(f"{text} It may be used in {where}.", actions=(undo,)))
        self.shown.append(kept)
        return "Saved. They are shown a confirmation."
