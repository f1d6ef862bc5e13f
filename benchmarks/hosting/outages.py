"""Fills the disk, stops the database and upsets the model while people talk, then mends each."""

import asyncio
import signal
import time
from contextlib import ExitStack, asynccontextmanager

import psutil

from benchmarks.hosting.reporting import options, server_for, show
from benchmarks.hosting.stage import Stage
from tests.fakes.model_server import Answer, Fault

PEOPLE = 3
SETTINGS = {"memory.idle_seconds": 2, "memory.conversation_messages": 4}
REPLIES = "SELECT COUNT(*) FROM messages WHERE person_id IS NULL"
MODEL_TROUBLES = {
    "model answers 429": lambda _: Fault(429, "Slow down."),
    "model answers 529": lambda _: Fault(529, "Overloaded"),
    "model answers nonsense": lambda request: (
        Answer('{"summary": <<') if request.schema else Answer(ending="early")
    ),
    "model answers nothing": lambda _: Answer(ending="hang"),
}
SERVER_TROUBLES = {"database stopped": signal.SIGINT, "database crashed": signal.SIGQUIT}
ON_POSTGRES = ("database's disk full", *SERVER_TROUBLES)
TROUBLES = ("disk full", *ON_POSTGRES, *MODEL_TROUBLES)


async def trial(trouble: str, seconds: float, cluster=None, url=None, settings=None) -> dict:
    async with Stage(url, PEOPLE, SETTINGS | (settings or {})) as stage:
        bot, slack = await stage.start(), stage.slack
        for person in slack.people:
            await slack.take_note(person)
        assert all(await _everyone_writes(stage))
        # A reply that the outage kept from being recorded would draw a notice of its own.
        while await stage.values(REPLIES) != [PEOPLE]:
            await asyncio.sleep(0.1)
        outcomes = []
        async with _outage(trouble, stage, bot, cluster):
            ends = time.monotonic() + seconds
            while not outcomes or time.monotonic() < ends:
                outcomes += await _everyone_writes(stage)
                await asyncio.sleep(min(5, seconds / 3))
        mended = time.monotonic()
        answered_again = all(await _everyone_writes(stage))
        caught_up = await stage.archived(seconds=400)
        return {
            "messages during it": len(outcomes),
            "of those, told of the fault": outcomes.count(False),
            "next message answered, by the same process": answered_again and bot.running,
            "seconds until archiving caught up": caught_up and round(time.monotonic() - mended),
            **await stage.audit(),
            "people were told": list(slack.notices),
        }


async def _everyone_writes(stage: Stage) -> list[bool | None]:
    """For each person: True for an answer, False for a notice, and None for silence."""

    async def write(person):
        try:
            return await asyncio.wait_for(stage.slack.converse(person), 150)
        except TimeoutError:
            return None

    return await asyncio.gather(*map(write, stage.slack.people))


@asynccontextmanager
async def _outage(trouble: str, stage: Stage, bot, cluster):
    async def upset(request):
        return MODEL_TROUBLES[trouble](request)

    if trouble in MODEL_TROUBLES:
        stage.model.trouble = upset
        yield
        stage.model.trouble = None
    elif trouble in SERVER_TROUBLES:
        await asyncio.to_thread(cluster.stop, SERVER_TROUBLES[trouble])
        try:
            yield
        finally:
            await asyncio.to_thread(cluster.start)
    elif trouble in ON_POSTGRES:
        with cluster.disk_full():
            yield
    else:
        # Every write to a file now fails, the log's too.
        limits = bot.system.rlimit(psutil.RLIMIT_FSIZE)
        bot.system.rlimit(psutil.RLIMIT_FSIZE, (0, limits[1]))
        yield
        bot.system.rlimit(psutil.RLIMIT_FSIZE, limits)


async def _all_at_once(seconds: int, servers: dict) -> None:
    trials = [trial(trouble, seconds, *servers[trouble]) for trouble in TROUBLES]
    for trouble, figures in zip(TROUBLES, await asyncio.gather(*trials), strict=True):
        show(trouble, figures)


if __name__ == "__main__":
    chosen = options(__doc__, engines=(), seconds=180)
    with ExitStack() as stack:
        engines = {one: "postgres" if one in ON_POSTGRES else "sqlite" for one in TROUBLES}
        servers = {one: stack.enter_context(server_for(engines[one])) for one in TROUBLES}
        asyncio.run(_all_at_once(chosen.seconds, servers))
