"""Keeps the platforms and the worker running. One that fails takes no other with it."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from adapters.cli.chatting import hold_chat
from adapters.cli.logs import keep_logs_private
from adapters.cli.process import sentence_for
from adapters.cli.services import Service, platforms
from adapters.cli.stopping import again, alongside, interruptions, unless
from adapters.cli.telling import tell
from adapters.cli.warming import warm_up
from adapters.terminal.keyboard import someone_is_typing
from bot.projects import DEFAULT_CHAT, DEFAULT_PROJECT, local_speaker, project_place
from bot.status import Finding
from bot.wellkept import Wellkept

SETTLING_SECONDS = 20
CLOSING_SECONDS = 5
NO_PLATFORM = "Neither Discord nor Slack is set up. To connect one, run: wellkept init"


async def run_bot(wellkept: Wellkept) -> bool:
    """Run until told to stop. Return False if it stopped because nothing was left running."""
    services = platforms(wellkept.settings)
    if not services:
        tell(NO_PLATFORM)
    chat_here = not services and someone_is_typing()
    with interruptions() as interrupted:
        async with _serving(wellkept, services) as running:
            if chat_here:
                place = project_place(DEFAULT_PROJECT, DEFAULT_CHAT)
                await hold_chat(wellkept, place, local_speaker(None))
                return True
            keep_logs_private(logging.INFO, "%(asctime)s %(levelname)s %(message)s")
            if await unless(interrupted.wait(), _work(wellkept, running)):
                return False
            tell("Stopping, once the replies under way are finished.")
            await unless(again(interrupted), wellkept.settle(SETTLING_SECONDS))
    return True


async def _work(wellkept: Wellkept, running: Sequence[asyncio.Task[None]]) -> None:
    """Run the worker for as long as any service runs, or for ever if there were none."""
    async with (
        alongside(warm_up(wellkept)),
        alongside(wellkept.worker.run()) as worker,
        alongside(asyncio.wait(running or [worker])) as all_ended,
    ):
        await asyncio.wait([worker, all_ended], return_when=asyncio.FIRST_COMPLETED)


@asynccontextmanager
async def _serving(
    wellkept: Wellkept, services: Sequence[Service]
) -> AsyncIterator[list[asyncio.Task[None]]]:
    stop = asyncio.Event()
    running = [asyncio.create_task(_serve(service, wellkept, stop)) for service in services]
    try:
        yield running
    finally:
        stop.set()
        if running:
            await asyncio.wait(running, timeout=CLOSING_SECONDS)
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def _serve(service: Service, wellkept: Wellkept, stop: asyncio.Event) -> None:
    try:
        await service.serve(wellkept, stop, tell)
    except Exception as error:
        sentence = sentence_for(error)
        wellkept.connections.report(Finding(service.name, ok=False, detail=sentence))
        tell(sentence if service.name in sentence else f"{service.name}: {sentence}")
