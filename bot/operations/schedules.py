"""Sets, lists, snoozes and cancels reminders and digests, with every rule and limit."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, timedelta

from bot.access import is_admin
from bot.context import ChannelContext, zone_of
from bot.errors import InputError, NotAllowedError, NotFoundError
from bot.events import Platform, Reader, SpeakerKind, UnreadableError
from bot.memory.attribution import channel_label
from bot.memory.note_sources import NOT_FOUND
from bot.memory.write_rules import refuse_if_paused, require_on_record
from bot.operations.actor import Actor
from bot.operations.catch_up import ALL, CatchingUp
from bot.operations.digests import may_have_digest
from bot.records import Channel, Mode, Person, Ref, Source
from bot.schedules.schedule import Schedule, ScheduleKind, State, split_ids
from bot.schedules.times import read_time
from bot.schedules.timing import Timing, read_timing
from bot.services import Services
from bot.store import places, reading, removal, schedules
from bot.store.database import Session
from bot.text.cleaning import counted, storable
from bot.text.secrets import masked
from bot.text.tracing import fingerprint, notable_words, word_forms

TEXT_LIMIT = 1000
PER_PERSON = {ScheduleKind.REMINDER: 100, ScheduleKind.DIGEST: 20}
DIGESTS_PER_CHANNEL = 5
SHORTEST_GAP = {
    ScheduleKind.REMINDER: timedelta(minutes=15),
    ScheduleKind.DIGEST: timedelta(hours=1),
}
DIGEST_TIME = "9:00"
LONGEST_FIRST_PERIOD = timedelta(days=31)
SENT_KEPT = timedelta(days=7)
"""For so long, a reminder that was sent can still be snoozed."""
STOPPED_KEPT = timedelta(days=30)
NO_SUCH_SCHEDULE = "You have no reminder or digest with that id. See `/wellkept schedules`."


@dataclass(frozen=True, slots=True)
class Origin:
    """A post that a schedule comes from, and is deleted with."""

    channel_id: int
    post_id: str
    link: str = ""
    text: str = ""
    """What it says, if a reminder takes its words from it."""
    ref: Ref | None = None
    """Set if it is stored."""


@dataclass(frozen=True, slots=True)
class Listed:
    """A schedule, with the channel that it is sent to if that still exists."""

    schedule: Schedule
    channel: Channel | None


@dataclass(frozen=True, slots=True)
class Schedules:
    """Operations on reminders and digests. Each is sent where the actor is."""

    core: Services
    catch_up: CatchingUp

    async def remind(
        self, actor: Actor, text: str, at: str, every: str = "", origins: Sequence[Origin] = ()
    ) -> Schedule:
        """Set a reminder. It links to the first of `origins` that has a link."""
        text, link = masked(storable(text)), next((o.link for o in origins if o.link), "")
        if len(text) > TEXT_LIMIT:
            raise InputError(f"A reminder can have at most {TEXT_LIMIT:,} characters.")
        if not (text or link):
            raise InputError("What should I remind you of?")
        draft = await self._draft(actor, ScheduleKind.REMINDER, actor.visit.scene, at, every)
        return await self._add(replace(draft, text=text, link=link), origins)

    async def digest(
        self,
        actor: Actor,
        every: str,
        at: str = "",
        channel: str = "",
        origins: Sequence[Origin] = (),
    ) -> Schedule:
        """Set a digest of one channel or of "all". By default it covers what a catch-up would."""
        visit, scene = actor.visit, actor.visit.scene
        if not may_have_digest(visit):
            raise NotAllowedError(
                "Only admins can set a digest for a channel. For one of your own, send me a DM."
            )
        if not every.strip():
            raise InputError("How often should I post the digest? Try day, weekday or monday.")
        # It is posted to the whole channel. A private thread is a channel of its own.
        scene = scene if scene.thread == scene.channel.key else scene.in_thread("")
        draft = await self._draft(actor, ScheduleKind.DIGEST, scene, at, every)
        covers, name = await self._covered(Actor(visit, private=False), channel.strip())
        period = min([*(await asyncio.to_thread(draft.timing.gaps))[:1], LONGEST_FIRST_PERIOD])
        start = min(draft.due_at - period, draft.changed_at)
        return await self._add(replace(draft, text=name, covers=covers, covered_to=start), origins)

    async def origin(self, actor: Actor, reader: Reader | None, reference: str) -> Origin:
        """Return a message to be reminded of, by its link or id, if the actor can read it."""
        if not (found := reader and await reader.find(reference)):
            raise NotFoundError(NOT_FOUND)
        place, post = found
        return Origin((await self.core.directory.scene(place)).channel.id, post.id, post.link)

    async def list(self, actor: Actor) -> Sequence[Listed]:
        """Return what waits or has a problem: one's own, and for an admin the channels' digests."""
        async with self.core.database.read() as session:
            found = await _managed_by(session, actor)
            return await _listed(
                session, [s for s in found if s.state is not State.SENT or s.problem]
            )

    async def snooze(self, actor: Actor, reference: str, until: str) -> Schedule:
        """Move the next sending, or send again what was sent or stopped. A repeat then goes on."""
        now = self.core.clock()
        due_at = read_time(until, now, actor.visit.zone).astimezone(UTC)
        async with self.core.database.write() as session:
            await require_on_record(session, actor.id)
            old = await _named(session, actor, reference)
            if old.channel_id is None:
                raise InputError("Its channel was deleted. Set a new one where you want it.")
            new = replace(old, due_at=due_at, state=State.WAITING, changed_at=now)
            new = replace(new, problem="", failures=0, attempt="")
            if old.state is not State.WAITING:
                await _require_room(session, new)
            await schedules.save(session, new)
            await schedules.queue(session, new, due_at)
        return new

    async def cancel(self, actor: Actor, reference: str) -> Schedule:
        """Delete a schedule, by an id such as "r12"."""
        async with self.core.forgetting.deletion() as deletion:
            schedule = await _named(deletion.session, actor, reference)
            await deletion.delete_schedules([schedule])
        return schedule

    async def expire(self) -> None:
        """Delete the schedules that ended a while ago, within `memory.retention_days`."""
        now, days = self.core.clock(), self.core.settings.memory.retention_days
        longest = timedelta(days=days) if days else STOPPED_KEPT
        cutoffs = (now - min(kept, longest) for kept in (SENT_KEPT, STOPPED_KEPT))
        async with self.core.database.write() as session:
            deleted = await schedules.delete_ended(session, *cutoffs)
        if deleted:
            await self.core.database.scrub()

    async def _draft(
        self, actor: Actor, kind: ScheduleKind, scene: ChannelContext, at: str, every: str
    ) -> Schedule:
        refuse_if_paused(actor.visit.person)
        if actor.visit.speaker.kind is not SpeakerKind.HUMAN:
            raise NotAllowedError("Only people can set reminders and digests, not other bots.")
        now, usual = self.core.clock(), DIGEST_TIME if kind is ScheduleKind.DIGEST else ""
        timing = await asyncio.to_thread(read_timing, at, every, now, actor.visit.zone, usual)
        await _require_not_too_often(kind, timing)
        await self._require_postable(scene)
        return Schedule(
            kind=kind,
            person_id=actor.id,
            member=actor.visit.speaker.key,
            space_id=scene.space.id,
            channel_id=scene.channel.id,
            thread=scene.thread,
            reach=scene.reach,
            timing=timing,
            due_at=timing.moment,
            covered_to=now,
            changed_at=now,
        )

    async def _require_postable(self, scene: ChannelContext) -> None:
        """Refuse now what would only fail when it is due."""
        place = scene.place
        if place.space.platform is Platform.API:
            raise NotAllowedError("I can't send reminders or digests through the API.")
        if scene.channel.mode is Mode.OFF:
            raise NotAllowedError("I am turned off in this channel. Try a DM instead.")
        if outbox := self.core.outboxes.serving(place.space):
            try:
                await outbox.destination(place.space, place.channel, place.thread)
            except UnreadableError as error:
                raise NotAllowedError(str(error)) from None

    async def _covered(self, actor: Actor, name: str) -> tuple[str, str]:
        """Return what a digest covers: as a key, which outlasts a renaming, and as a name."""
        scene = actor.visit.scene
        if name.lower() == ALL or (scene.is_chat and not name):
            if scene.place.is_spaceless:
                return ALL, "this DM"
            return ALL, "all channels" if scene.space.platform.has_dms else "all chats"
        channel = (await self.catch_up.channels(actor, name))[0]
        # In a project, no name means every chat.
        is_own = channel.id == scene.channel.id and not scene.is_chat
        return "" if is_own else channel.key, channel_label(channel)

    async def _add(self, draft: Schedule, origins: Sequence[Origin]) -> Schedule:
        words = notable_words(draft.text) if draft.kind is ScheduleKind.REMINDER else frozenset()
        sources = [
            Source(o.channel_id, o.post_id, "", fingerprint(words & word_forms(o.text)))
            for o in origins
        ]
        async with self.core.database.write() as session:
            await require_on_record(session, draft.person_id)
            if await removal.missing(session, [o.ref for o in origins if o.ref]):
                raise InputError("That message has just been deleted, so I did not set this.")
            # A reply that is retried asks for the same thing again.
            for other in await schedules.owned_by(session, draft.person_id, None):
                if _duplicate_key(other) == _duplicate_key(draft):
                    return other
            await _require_room(session, draft)
            return await schedules.add(session, draft, sources)


async def follow_zone(core: Services, person: Person) -> None:
    """Move a person's own repeats to the same time of day in their new time zone."""
    async with core.database.write() as session:
        for old in await schedules.owned_by(session, person.id, None):
            space = await places.space(session, old.space_id)
            is_untouched = old.due_at == old.timing.moment and not old.attempt
            if space and old.follows_owner and old.state is State.WAITING and is_untouched:
                timing = replace(old.timing, zone=zone_of(person, space, core.settings))
                if timing.moment <= core.clock() < old.due_at:  # Today's time has passed there.
                    timing = timing.after(core.clock())[0] or timing
                new = replace(old, timing=timing, due_at=timing.moment)
                await schedules.save(session, new)
                await schedules.queue(session, new, new.due_at)


async def _require_not_too_often(kind: ScheduleKind, timing: Timing) -> None:
    shortest = SHORTEST_GAP[kind]
    if any(gap < shortest for gap in await asyncio.to_thread(timing.gaps)):
        minutes = counted(shortest.seconds // 60, "minute")
        raise InputError(f"That is too often. A {kind} can repeat at most every {minutes}.")


async def _require_room(session: Session, new: Schedule) -> None:
    def waiting(found: Sequence[Schedule]) -> list[Schedule]:
        return [other for other in found if (other.kind, other.state) == (new.kind, State.WAITING)]

    hint = "Cancel one first: see `/wellkept schedules`."
    if len(waiting(await schedules.owned_by(session, new.person_id, None))) >= PER_PERSON[new.kind]:
        raise InputError(f"You can have at most {PER_PERSON[new.kind]} {new.kind}s. {hint}")
    if new.kind is ScheduleKind.DIGEST:
        here = waiting(await schedules.in_channels(session, [new.channel_id or 0]))
        if len(here) >= DIGESTS_PER_CHANNEL:
            raise InputError(f"A channel can have at most {DIGESTS_PER_CHANNEL} digests. {hint}")


def _duplicate_key(schedule: Schedule) -> tuple[object, ...]:
    what = schedule.kind, schedule.text, schedule.link, schedule.covers, schedule.state
    return *what, schedule.channel_id, schedule.thread, schedule.due_at, schedule.timing.rule


async def _managed_by(session: Session, actor: Actor) -> list[Schedule]:
    """Return one's own schedules and, for an admin, the digests of the channels in view."""
    own, scene = await schedules.owned_by(session, actor.id, actor.scope), actor.visit.scene
    if not is_admin(scene.settings.access, actor.visit.speaker):
        return own
    readable = {None, *await reading.readable_channel_ids(session, actor.audience)}
    digests = await schedules.channel_digests(session, scene.space.id)
    return own + [d for d in digests if d.channel_id in readable and d not in own]


async def _named(session: Session, actor: Actor, reference: str) -> Schedule:
    ids, rest = split_ids("r" + reference.strip().lower().removeprefix("r"))
    found = [schedule for schedule in await _managed_by(session, actor) if schedule.id in ids]
    if rest or len(ids) != 1 or not found:
        raise NotFoundError(NO_SUCH_SCHEDULE)
    return found[0]


async def _listed(session: Session, found: Sequence[Schedule]) -> list[Listed]:
    channels = await places.channels(session, {schedule.channel_id or 0 for schedule in found})
    return [Listed(schedule, channels.get(schedule.channel_id or 0)) for schedule in found]
