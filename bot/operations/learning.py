"""Starts and stops learning: reading a channel's past, at an admin's request."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from bot.access import admits_place, is_admin
from bot.context import ChannelContext
from bot.errors import InputError, NotAllowedError
from bot.events import HistorySource, Period, Place, Visibility
from bot.operations.actor import Actor
from bot.operations.learning_cost import Estimate, estimate
from bot.operations.learning_pages import LIVE_OVERLAP, announce_and_listen
from bot.records import Channel, Mode
from bot.services import Services
from bot.store import channel_history, history_reads, places
from bot.store.database import Session
from bot.store.history_reads import HistoryRead, Purpose, State

DEFAULT_DAYS = 90
MOST_DAYS = 9999


@dataclass(frozen=True, slots=True)
class Plan:
    """What would be read."""

    places: list[Place]
    days: int | None
    """None means all."""
    period: Period
    here: bool
    summarise: bool

    def only(self, channels: Collection[str]) -> "Plan":
        """Leave out all but the channels with these keys."""
        return replace(self, places=[place for place in self.places if place.channel in channels])


@dataclass(frozen=True, slots=True)
class Progress:
    """How far one channel has been learned."""

    channel: Channel
    read: HistoryRead

    @property
    def is_running(self) -> bool:
        return self.read.state is State.RUNNING

    @property
    def percent(self) -> int:
        """The channel itself counts for half, by time, and its threads for the other half."""
        read = self.read
        if read.state is State.DONE:
            return 100
        if read.thread:
            return 50 + 50 * read.threads_read // (read.threads_read + read.threads_left)
        return int(50 * ((read.end_at - read.reached_at) / (read.end_at - read.start_at)))


@dataclass(frozen=True, slots=True)
class Learning:
    """An admin's operations on learning."""

    core: Services

    def is_connected(self, actor: Actor) -> bool:
        """Return whether the platform can be read right now."""
        return self.core.history_sources.serving(_scene_of(actor).place.space) is not None

    async def plan(self, actor: Actor, days: int | None, *, here: bool, summarise: bool) -> Plan:
        """Work out what to read, and change nothing."""
        scene, now = _scene_of(actor), self.core.clock()
        source = self._source(scene)
        if not here:
            chosen = await self._public(source, scene)
        elif scene.is_dm:
            raise InputError("I already keep this DM. Try a channel, or add channels=public.")
        else:
            chosen = [await source.place(scene.place.space, scene.place.channel)]
        days = min(filter(None, [days, scene.settings.memory.retention_days]), default=None)
        start = now - timedelta(days=days) if days else channel_history.BEGINNING
        return Plan(chosen, days, Period(start, now + LIVE_OVERLAP), here, summarise)

    async def estimate(self, actor: Actor, plan: Plan) -> Estimate:
        """Estimate what summarising would cost."""
        return await estimate(self.core, self._source(_scene_of(actor)), plan.places, plan.period)

    async def cost(self, actor: Actor, plan: Plan) -> str:
        """Say what a plan would cost."""
        if not plan.summarise:
            return "This does not use the model."
        return (await self.estimate(actor, plan)).in_words()

    async def start(self, actor: Actor, plan: Plan) -> None:
        """Queue the reading. One channel is announced at once, so that a refusal is shown."""
        core, asked_in = self.core, _scene_of(actor)
        scenes = [await self._scene(place, refresh=plan.here) for place in plan.places]
        async with core.database.read() as session:
            earlier = await history_reads.in_space(session, asked_in.space.id, Purpose.LEARN)
        for scene in scenes:
            read = earlier.get(scene.channel.id)
            announced = bool(read and read.announced and scene.channel.stores_all)
            if plan.here and not announced:
                await announce_and_listen(core, self._source(scene), scene)
            async with core.database.write() as session:
                await self._queue(session, scene, plan, read, announced=announced or plan.here)
                await history_reads.wake(session, scene.space.id, core.clock())

    async def stop(self, actor: Actor, *, here: bool) -> int:
        """Stop reading here or in the whole space, and return in how many channels."""
        scene = _scene_of(actor)
        async with self.core.database.write() as session:
            reads = await history_reads.in_space(session, scene.space.id, Purpose.LEARN)
            running = [read for read in reads.values() if read.state is State.RUNNING]
            chosen = [read for read in running if not here or read.channel_id == scene.channel.id]
            for read in chosen:
                await history_reads.set_state(session, read.id, State.STOPPED, self.core.clock())
        return len(chosen)

    async def progress(self, actor: Actor) -> list[Progress]:
        """Report on this channel and the public ones. An admin may not be in the others."""
        scene = _scene_of(actor)
        async with self.core.database.read() as session:
            reads = await history_reads.in_space(session, scene.space.id, Purpose.LEARN)
            channels = await places.channels(session, set(reads))
        return [
            Progress(channel, read)
            for channel_id, read in reads.items()
            if (channel := channels.get(channel_id))
            and (channel.visibility is Visibility.PUBLIC or channel.id == scene.channel.id)
        ]

    def _source(self, scene: ChannelContext) -> HistorySource:
        if source := self.core.history_sources.serving(scene.place.space):
            return source
        raise InputError("I can't read past messages right now. Try again in a minute.")

    async def _public(self, source: HistorySource, scene: ChannelContext) -> list[Place]:
        """List the public channels, but not those that an admin turned off or made a story."""
        known = await self.core.platform_sync.channels_of(scene.place.space)
        left_out = {channel.key for channel in known if channel.mode in (Mode.OFF, Mode.STORY)}
        return [
            place
            for place in await source.public_channels(scene.place.space)
            if place.visibility is Visibility.PUBLIC
            and place.channel not in left_out
            and admits_place(scene.settings.access, place)
        ]

    async def _scene(self, place: Place, *, refresh: bool) -> ChannelContext:
        directory = self.core.directory
        return await (directory.scene(place) if refresh else directory.listed_scene(place))

    async def _queue(
        self,
        session: Session,
        scene: ChannelContext,
        plan: Plan,
        earlier: HistoryRead | None,
        *,
        announced: bool,
    ) -> None:
        now, channel_id = self.core.clock(), scene.channel.id
        mode_since = (await channel_history.get(session, channel_id)).mode_since
        if earlier and scene.channel.stores_all and _can_resume(earlier, plan, mode_since):
            await history_reads.set_state(session, earlier.id, State.RUNNING, now)
            return
        period = replace(plan.period, end=now + LIVE_OVERLAP)
        await history_reads.start(
            session,
            channel_id,
            Purpose.LEARN,
            period,
            now,
            summarise=plan.summarise,
            announced=announced,
        )


def _can_resume(read: HistoryRead, plan: Plan, mode_since: datetime) -> bool:
    """An unfinished pass goes on from where it was, if it was asked to do the same."""
    difference = (read.end_at - read.start_at) - (plan.period.end - plan.period.start)
    same_days = read.start_at == plan.period.start or abs(difference) < timedelta(hours=12)
    unfinished = read.announced and read.state is not State.DONE and mode_since <= read.end_at
    return unfinished and same_days and read.summarise == plan.summarise


def _scene_of(actor: Actor) -> ChannelContext:
    scene = actor.visit.scene
    if not scene.space.platform.has_dms:
        raise InputError(
            "Learning reads Slack and Discord channels. Here, use `wellkept import` with an export."
        )
    if scene.place.is_spaceless:
        raise InputError("I already keep this DM. Run this in a server's channel.")
    if not is_admin(scene.settings.access, actor.visit.speaker):
        raise NotAllowedError("Only admins can use `/wellkept learn`.")
    return scene
