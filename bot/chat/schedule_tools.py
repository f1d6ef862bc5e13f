"""The tools with which the model sets, lists and cancels reminders and digests.

The model gives an exact time or rule, which code checks and shows back. A reminder takes only the
speaker's own words, so that nothing from memory or from other people outlives its source in one.
"""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from bot.answers import Answer
from bot.context import ChannelContext
from bot.errors import InputError
from bot.events import Platform
from bot.llm.model import Tool
from bot.operations.actor import Actor
from bot.operations.schedules import Origin, Schedules
from bot.records import Message
from bot.schedules import wording
from bot.schedules.schedule import Schedule, ScheduleKind
from bot.schedules.times import UnclearTimeError
from bot.text.quoting import as_json, quoted
from bot.text.tracing import notable_words, word_forms

EARLIER_MESSAGES = 6

_KIND = re.compile(r"\b(reminder|digest)s?\b", re.IGNORECASE)
_AT = "The first time, as YYYY-MM-DDTHH:MM:SS in the time zone of Now, or a delay such as 45m."
_RULE = "An RRULE, such as FREQ=WEEKLY;BYDAY=MO."


def can_schedule(scene: ChannelContext) -> bool:
    """The API cannot speak first. In a story, "Remind me at dawn" is a line of dialogue."""
    return scene.space.platform is not Platform.API and not scene.story


class NewReminder(BaseModel):
    text: str = Field(description="What to remind them of, in their own words.")
    at: str = Field(description=_AT)
    every: str | None = Field(None, description=f"Only if it repeats. {_RULE}")


class NewDigest(BaseModel):
    every: str = Field(description=_RULE)
    at: str | None = Field(None, description=_AT)
    channel: str | None = Field(
        None, description='A channel\'s name, or "all". By default this one.'
    )


class ToCancel(BaseModel):
    id: str = Field(description="An id from list_schedules, such as r12.")


class NoArguments(BaseModel):
    pass


@dataclass(slots=True)
class ScheduleTools:
    """One turn's tools for schedules."""

    schedules: Schedules
    actor: Actor
    asked: Sequence[Message]
    history: Sequence[Message]
    committed: asyncio.Event
    receipts: list[Answer]
    cancelled: bool = False
    reminders_shown: list[Schedule] = field(default_factory=list)

    def tools(self) -> list[Tool]:
        remind = "Remind the speaker here, when asked. If the time is unclear, ask them first."
        digest = "Post a summary of new messages here on a schedule, when asked."
        listing = "List the speaker's reminders and digests."
        cancel = "Cancel or forget a reminder or a digest, when asked."
        return [
            Tool("set_reminder", remind, NewReminder, self._remind),
            Tool("set_digest", digest, NewDigest, self._digest),
            Tool("list_schedules", listing, NoArguments, self._list),
            Tool("cancel_schedule", cancel, ToCancel, self._cancel),
        ]

    async def forget(self, what: str) -> str:
        """Cancel the one that words such as "the deck reminder" name, or else return nothing."""
        if not (named := _KIND.search(what)):
            return ""
        kind, words = named[1].lower(), _KIND.sub(" ", what)
        found = [entry.schedule for entry in await self.schedules.list(self.actor)]
        found = [s for s in found if s.kind == kind and s.person_id == self.actor.id]
        if not found:
            return ""
        wanted = notable_words(words.lower())
        found = [schedule for schedule in found if wanted <= word_forms(schedule.text)]
        if len(found) != 1:
            raise InputError("Nothing was cancelled. Use list_schedules, then cancel_schedule.")
        return await self._cancel(ToCancel(id=found[0].ref))

    async def _remind(self, new: NewReminder) -> str:
        await self.committed.wait()
        origins = self._origins(new.text)
        try:
            added = await self.schedules.remind(
                self.actor, new.text, new.at, new.every or "", origins
            )
        except UnclearTimeError as error:
            raise _as_question(error) from None
        return self._receipt(added)

    async def _digest(self, new: NewDigest) -> str:
        await self.committed.wait()
        try:
            added = await self.schedules.digest(
                self.actor, new.every, new.at or "", new.channel or "", self._origins("")
            )
        except UnclearTimeError as error:
            raise _as_question(error) from None
        return self._receipt(added)

    async def _list(self, _: NoArguments) -> str:
        zone, found = self.actor.visit.zone, await self.schedules.list(self.actor)
        listed = (entry.schedule for entry in found)
        self.reminders_shown += (s for s in listed if s.kind is ScheduleKind.REMINDER)
        listing = [
            {
                "id": entry.schedule.ref,
                entry.schedule.kind: entry.schedule.text[:200],
                entry.schedule.state: wording.when(entry.schedule, zone),
            }
            | ({"problem": entry.schedule.problem} if entry.schedule.problem else {})
            for entry in found
        ]
        return f"{quoted('facts', as_json(listing))}\n`/wellkept schedules` also has private ones."

    async def _cancel(self, which: ToCancel) -> str:
        await self.committed.wait()
        self.receipts.append(wording.cancelled(await self.schedules.cancel(self.actor, which.id)))
        self.cancelled = True
        return "Cancelled. They are shown a confirmation."

    def _origins(self, text: str) -> list[Origin]:
        """Return the fewest of the speaker's messages that have a text's words, and the request."""
        own = [m for m in self.history if m.person_id == self.actor.id and m not in self.asked]
        newest_first = [*own[-EARLIER_MESSAGES:], *self.asked][::-1]
        forms = {message: word_forms(message.text) for message in newest_first}
        missing, chosen = notable_words(text), []
        while missing:
            best = max(forms, key=lambda message: len(missing & forms[message]))
            if not missing & forms[best]:
                raise InputError("Not set. Use only words that the speaker has just written.")
            missing -= forms[best]
            chosen.append(best)
        if not any(message in self.asked for message in chosen):
            chosen.append(max(self.asked, key=lambda message: len(message.text)))
        return [Origin(m.channel_id, m.post_id, m.link, m.text, m.ref) for m in chosen]

    def _receipt(self, added: Schedule) -> str:
        zone = self.actor.visit.zone
        self.receipts.append(
            wording.receipt(added, zone, wording.advice(added, zone, self.actor.visit.scene.place))
        )
        return f"Set for {wording.when(added, zone)}. They are shown a confirmation."


def _as_question(error: UnclearTimeError) -> InputError:
    return InputError(f"Not set. {error} Unless the mistake is yours, ask them. Do not guess.")
