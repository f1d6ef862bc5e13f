"""The job that reads channels' past from their platform, a page at a time.

A pass (`HistoryRead`) reads one period of one channel. A space has one job, which runs its passes
in turn, so that many channels take only one of the worker's slots. The position is saved after each
page. Handling a page twice changes nothing, so a crash at any moment loses nothing.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Protocol

from bot.access import admits_place
from bot.context import ChannelContext
from bot.errors import StorageError, report_error
from bot.events import HistoryPage, HistorySource, SpaceKey, UnreadableError
from bot.services import Services
from bot.store import history_reads, jobs, places
from bot.store.database import Session
from bot.store.history_reads import HistoryRead, Purpose, State
from bot.store.jobs import Job

PAGES_A_TURN = 50
"""After this many, other jobs get the slot."""
NOT_CONNECTED_WAIT = timedelta(seconds=20)
SWEEP_PAUSE = timedelta(seconds=10)
"""Between any two pages of a space's sweeps."""
LONGEST_BACK_OFF_SECONDS = 900


class PageHandler(Protocol):
    """What is done with the pages that are read for one purpose."""

    async def is_ready(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead
    ) -> bool:
        """Return True to read a page, or change the pass and return False."""

    async def take(
        self, source: HistorySource, scene: ChannelContext, read: HistoryRead, page: HistoryPage
    ) -> None:
        """Handle a page, which may come again."""

    async def finish(self, session: Session, scene: ChannelContext, read: HistoryRead) -> None:
        """Record that the whole period was read."""


@dataclass(frozen=True, slots=True)
class HistoryReader:
    """Runs a space's passes."""

    core: Services
    handlers: Mapping[Purpose, PageHandler]

    async def run(self, job: Job) -> datetime | None:
        core = self.core
        async with core.database.exclusive(f"history:{job.subject}"):
            for _ in range(PAGES_A_TURN):
                async with core.database.write() as session:
                    space = await places.space(session, job.subject)
                    read = await history_reads.next_due(session, job.subject)
                    if not (space and read and await jobs.is_claimed(session, job)):
                        await jobs.finish(session, job)
                        return None
                key = SpaceKey(space.platform, space.key)
                if read.due_at > core.clock():
                    return read.due_at
                if not (source := core.history_sources.serving(key)):
                    return core.clock() + NOT_CONNECTED_WAIT
                await self._attempt(source, key, read)
        return core.clock()

    async def _attempt(self, source: HistorySource, space: SpaceKey, read: HistoryRead) -> None:
        """Read one page. A channel that fails waits, and does not hold up the others."""
        try:
            await self._read_page(source, space, read)
            return
        except StorageError:
            raise
        except UnreadableError as error:
            read = replace(read, state=State.STOPPED, error=str(error))
        except Exception as error:
            wait = timedelta(seconds=min(2 ** min(read.failures + 1, 10), LONGEST_BACK_OFF_SECONDS))
            reason = report_error(error, "reading a channel's history")
            due_at = self.core.clock() + wait
            read = replace(read, failures=read.failures + 1, error=reason, due_at=due_at)
        async with self.core.database.write() as session:
            await history_reads.save(session, read)

    async def _read_page(self, source: HistorySource, space: SpaceKey, read: HistoryRead) -> None:
        core, handler = self.core, self.handlers[read.purpose]
        async with core.database.read() as session:
            channel = await places.channel(session, read.channel_id)
        if channel is None:
            return
        place = await source.place(space, channel.key)
        if not admits_place(core.settings.access, place):
            raise UnreadableError("The host has not allowed me in that channel.")
        if not await handler.is_ready(source, await core.directory.scene(place), read):
            return
        in_thread = replace(place, thread=read.thread or place.thread)
        page = await source.page(in_thread, read.period, read.next_page, background=True)
        # The page may have waited for the rate limit, and the channel may have changed meanwhile.
        scene = await core.directory.scene(await source.place(space, channel.key))
        if not await handler.is_ready(source, scene, read):
            return
        await handler.take(source, scene, read, page)
        async with core.database.write() as session:
            if await history_reads.is_running(session, read.id):
                read = await _advanced(session, read, page)
                await history_reads.save(session, replace(read, due_at=core.clock()))
                if read.purpose is Purpose.SWEEP:
                    next_at = core.clock() + SWEEP_PAUSE
                    await history_reads.postpone(session, scene.space.id, read.purpose, next_at)
                if read.state is State.DONE:
                    await handler.finish(session, scene, read)


async def _advanced(session: Session, read: HistoryRead, page: HistoryPage) -> HistoryRead:
    await history_reads.add_threads(session, read.id, page.threads)
    read = replace(read, next_page=page.cursor, failures=0, error="")
    if page.covers and not read.thread:
        read = replace(read, reached_at=page.covers.start)
    if page.cursor:
        return read
    thread = await history_reads.next_thread(session, read)
    return replace(
        read,
        thread=thread,
        threads_read=read.threads_read + bool(read.thread),
        state=State.RUNNING if thread else State.DONE,
    )
