"""Decides which channels to read again after a gap in the connection, and from when."""

from datetime import datetime, timedelta

from bot.access import admits_place
from bot.downtime.late_replies import ANSWER_WITHIN
from bot.errors import report_error
from bot.events import DeliveryError, HistorySource, Period, SpaceKey, Visibility
from bot.operations.learning_pages import LIVE_OVERLAP
from bot.records import Channel, Mode
from bot.services import Services
from bot.store import channel_history, history_reads, places, stored_posts
from bot.store.database import Session
from bot.store.history_reads import HistoryRead, Purpose, State

COMPARE_AT_ONCE = timedelta(days=7)
SWEEP_DELAY = timedelta(minutes=1)


async def resync(core: Services, space: SpaceKey, name: str = "") -> None:
    """Queue the reading of what a space's channels missed, and resume any learning."""
    source, now = core.history_sources.serving(space), core.clock()
    if source is None:
        return
    async with core.database.write() as session:
        if (found := await places.space_named(session, space)) is None:
            # A first connection has missed nothing, but the next one may have.
            if name:
                await places.record_space(session, space, name)
            return
        await channel_history.date_unknown_modes(session, now)
        earlier = await history_reads.in_space(session, found.id, Purpose.RESYNC)
    listed = await _record_own_channels(core, source, space)
    for channel in await core.platform_sync.channels_of(space):
        if channel.key in listed or not channel.unconfirmed:
            async with core.database.write() as session:
                await _queue(session, channel, earlier.get(channel.id), now, channel.key in listed)
    async with core.database.write() as session:
        if await history_reads.next_due(session, found.id):
            await history_reads.wake(session, found.id, now)


async def queue_sweep(session: Session, channel: Channel, now: datetime) -> None:
    """Queue a slow pass over everything stored, unless one has begun since the last resync."""
    recent = await history_reads.find(session, channel, Purpose.RESYNC)
    sweep = await history_reads.find(session, channel, Purpose.SWEEP)
    if not recent or (sweep and (sweep.state is State.RUNNING or sweep.end_at >= recent.end_at)):
        return
    if older := await stored_posts.time_span(session, channel.id, recent.start_at):
        period = Period(older.start, recent.end_at)
        await _start(session, channel, Purpose.SWEEP, period, now + SWEEP_DELAY)


async def _record_own_channels(core: Services, source: HistorySource, space: SpaceKey) -> set[str]:
    """Somebody may have addressed the bot in a channel or DM that it has never heard from."""
    try:
        own = await source.own_channels(space, core.clock() - ANSWER_WITHIN)
    except DeliveryError as error:
        report_error(error, "listing channels")
        return set()
    allowed = [place for place in own if admits_place(core.settings.access, place)]
    for place in allowed:
        await core.directory.listed_scene(place)
    return {place.channel for place in allowed}


async def _queue(
    session: Session, channel: Channel, earlier: HistoryRead | None, now: datetime, listed: bool
) -> None:
    start, due_at = await _first_moment(session, channel, now, listed), now
    if earlier and earlier.state is not State.DONE:
        # It keeps its place in the queue, or frequent reconnections could starve it.
        start, due_at = min(earlier.start_at, start or now), min(earlier.due_at, now)
    if start:
        await _start(session, channel, Purpose.RESYNC, Period(start, now + LIVE_OVERLAP), due_at)


async def _first_moment(
    session: Session, channel: Channel, now: datetime, listed: bool
) -> datetime | None:
    week_ago = now - COMPARE_AT_ONCE
    if channel.stores_all or channel.visibility is Visibility.DM:
        # The bot was up when it stored its last message from before this week.
        older = await stored_posts.time_span(session, channel.id, week_ago)
        mode_since = (await channel_history.get(session, channel.id)).mode_since
        return min(max(older.end, mode_since) if older else mode_since, week_ago)
    if await stored_posts.time_span(session, channel.id, now + LIVE_OVERLAP):
        return week_ago
    return now - ANSWER_WITHIN if listed and channel.mode is not Mode.OFF else None


async def _start(
    session: Session, channel: Channel, purpose: Purpose, period: Period, due_at: datetime
) -> None:
    read_id = await history_reads.start(session, channel.id, purpose, period, due_at)
    # The platform no longer lists a thread whose replies were all deleted.
    threads = {*await stored_posts.threads(session, channel.id, period)} - {channel.key}
    await history_reads.add_threads(session, read_id, threads)
