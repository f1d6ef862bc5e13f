"""Writes a digest: a catch-up for whoever can read its channel at the time of sending."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.access import admits, is_admin
from bot.answers import Answer
from bot.context import SpeakerContext
from bot.errors import InputError, NotAllowedError, NotFoundError
from bot.events import Outbox, Visibility
from bot.memory.attribution import channel_label
from bot.operations.actor import Actor
from bot.operations.catch_up import ALL, CatchingUp, CatchUp
from bot.operations.reading import Where
from bot.records import Channel, Kind, Ref
from bot.schedules import wording
from bot.schedules.schedule import Schedule
from bot.services import Services
from bot.store import places, reading, removal, schedules
from bot.store.database import Session

UNREADABLE = "I can no longer read its channel from there. It may be private now, or deleted."
SKIPPED = "The last one was skipped, as a daily spending cap was reached. The next will cover it."
TOO_LONG = "That was too much for one digest, so I left out the oldest messages."


@dataclass(frozen=True, slots=True)
class Draft:
    """What a schedule is about to send, and what it was written from."""

    answer: Answer | None
    """None if there is nothing to send this time."""
    covered_to: datetime
    problem: str = ""
    message_ids: Sequence[int] = ()
    log_position: int = 0
    channels: Sequence[Channel] = ()
    """Those that were read, and the one that it is for."""

    async def is_current(self, session: Session) -> bool:
        """Return False if a message was forgotten, or a channel's readers changed, meanwhile."""
        if not self.channels:
            return True
        refs = [Ref(Kind.MESSAGE, message_id) for message_id in self.message_ids]
        now = await places.channels(session, {channel.id for channel in self.channels})
        same = all(_readers(now.get(was.id)) == _readers(was) for was in self.channels)
        return same and not await removal.changed_since(session, self.log_position, refs)


@dataclass(frozen=True, slots=True)
class Digests:
    """Stores nothing but the cost."""

    core: Services
    catch_up: CatchingUp

    async def write(
        self, schedule: Schedule, visit: SpeakerContext, outbox: Outbox, now: datetime, missed: int
    ) -> Draft:
        """Summarise what followed the last digest. Raise `NotAllowedError` if it must stop."""
        scene, access = visit.scene, self.core.settings.access
        if not (admits(access, scene.place, visit.speaker) and may_have_digest(visit)):
            raise NotAllowedError("The person who set it is no longer allowed to.")
        actor = Actor(visit, private=scene.is_dm)
        await self._refresh_channels(schedule, actor, outbox)
        async with self.core.database.read() as session:
            position = await removal.log_position(session)
        where = Where(schedule.covers, "", schedule.covered_to.isoformat(), now.isoformat())
        try:
            found = await self.catch_up.summarise(actor, where, rate_limited=False)
        except (NotFoundError, NotAllowedError):
            raise NotAllowedError(UNREADABLE) from None
        except InputError:
            if await self.core.spending.cap_reached(scene.space.id, actor.id):
                return Draft(None, schedule.covered_to, SKIPPED)
            raise
        if not found.summary:
            # A period only looks quiet if part of it could not be read.
            return Draft(None, schedule.covered_to if found.gaps else now, " ".join(found.gaps))
        shown = replace(schedule, text=_subject(schedule, found))
        # The summary comes last, so that no markup that it leaves open can hide the notes.
        notes = [*found.gaps, TOO_LONG] if found.left_out_before else found.gaps
        answer = wording.digest(shown, now, missed, [*notes, found.summary])
        return Draft(answer, now, "", found.stored_ids, position, [*found.channels, scene.channel])

    async def _refresh_channels(self, schedule: Schedule, actor: Actor, outbox: Outbox) -> None:
        """Ask who can read each channel that has news, since the bot may have missed a change."""
        here = actor.visit.scene
        async with self.core.database.read() as session:
            readable = await reading.readable_channel_ids(session, actor.audience)
            active = await schedules.active_channels(session, readable, schedule.covered_to)
            channels = await places.channels(session, set(active) - {here.channel.id})
        for channel in channels.values():
            if channel.visibility is Visibility.PUBLIC and schedule.covers in (ALL, channel.key):
                await self.core.directory.scene(await outbox.place(here.place.space, channel.key))


def may_have_digest(visit: SpeakerContext) -> bool:
    """Anybody may in their own DM. In a channel, only an admin may."""
    return visit.scene.is_dm or is_admin(visit.scene.settings.access, visit.speaker)


def _subject(schedule: Schedule, found: CatchUp) -> str:
    """Name a channel as it is called now."""
    return schedule.text if schedule.covers == ALL else channel_label(found.channels[0])


def _readers(channel: Channel | None) -> tuple[Visibility, bool] | None:
    return (channel.visibility, channel.guests) if channel else None
