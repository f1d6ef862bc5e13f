"""Measures a second member's wait, and its two causes: a busy event loop and a held write lock."""

import asyncio
import gc
import re
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from random import Random
from statistics import median
from typing import NamedTuple

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import Trial
from tests.fakes.world import BEN, World, channel

SECOND_CHANNEL = channel("second")
WARM_UP_REPLIES = 6
PAUSE_SECONDS = 0.03


class Figures(NamedTuple):
    """What one trial cost."""

    seconds: float
    extra_wait: float
    """The second member's slowest reply, less their usual one."""
    loop: float
    """The most processor time that the event loop spent without running another task."""
    lock: float
    """The most processor time that the process spent while one writer kept the others out."""
    megabytes: float
    """The peak of resident memory, over what it was before."""


class MeasuredWorld(World):
    """A bot with no rate limit, whose write transactions are timed."""

    def __init__(self, home, **settings):
        rates = (f"{who}_messages_per_minute" for who in ("person", "space", "total"))
        super().__init__(home, limits=dict.fromkeys(rates), **settings)
        self.holds = []

    @asynccontextmanager
    async def open_database(self, settings):
        async with super().open_database(settings) as database:
            write, scrub = database.write, database.scrub

            @asynccontextmanager
            async def timed_write(**options):
                async with write(**options) as session:
                    started = time.process_time()
                    yield session
                self.holds.append(time.process_time() - started)

            async def timed_scrub(*, thorough=False):
                started = time.process_time()
                await scrub(thorough=thorough)
                if thorough and not settings.database.url:
                    self.holds.append(time.process_time() - started)

            database.write, database.scrub = timed_write, timed_scrub
            yield database


def run(trial: Trial, percent: float, url: str | None) -> Figures:
    """Run a trial at a share of its full size, on PostgreSQL if a URL is given."""

    async def measured(home: Path) -> Figures:
        async with MeasuredWorld(home, database={"url": url} if url else {}) as world:
            act = await trial.prepare(world, lambda full: max(int(full * percent / 100), 1))
            return await _measure(world, act)

    with tempfile.TemporaryDirectory() as home:
        return asyncio.run(measured(Path(home)))


async def _measure(world: MeasuredWorld, act: Callable[[], Awaitable[object]]) -> Figures:
    """Run `act` while a second member keeps writing in another channel of the same server."""
    random, finished = Random(2), asyncio.Event()
    waits, busy = [], []

    async def reply_time() -> float:
        # The pause counts, because a busy loop delays the message's arrival too.
        started = time.perf_counter()
        await asyncio.sleep(PAUSE_SECONDS)
        exchange = await world.say(BEN, sentence(random), SECOND_CHANNEL)
        assert exchange.reply, exchange.remarks
        world.model.prompts.clear()
        return time.perf_counter() - started

    async def keep_writing() -> None:
        while not finished.is_set():
            waits.append(await reply_time())

    async def watch_loop() -> None:
        while not finished.is_set():
            started = time.thread_time()
            await asyncio.sleep(0.002)
            busy.append(time.thread_time() - started)

    await reply_time()
    await world.command(BEN, "/memory search anything", SECOND_CHANNEL)  # Waits for the index.
    usual = median([await reply_time() for _ in range(WARM_UP_REPLIES)])
    # As `wellkept run` does once it has started.
    gc.collect()
    gc.freeze()
    gc.set_threshold(20_000)
    world.holds.clear()
    before, started = _reset_peak_memory(), time.perf_counter()
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(keep_writing())
        tasks.create_task(watch_loop())
        await asyncio.sleep(0)
        await act()
        seconds = time.perf_counter() - started
        finished.set()
    extra_wait = max(*waits, await reply_time(), usual) - usual
    return Figures(seconds, extra_wait, max(busy), max(world.holds), _peak_memory() - before)


def _reset_peak_memory() -> float:
    Path("/proc/self/clear_refs").write_text("5")
    return _peak_memory()


def _peak_memory() -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024
