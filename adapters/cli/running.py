"""Runs the services and the worker. A failing service does not stop the others."""

import asyncio
import gc
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from adapters.cli.chatting import hold_chat
from adapters.cli.logs import log_for_a_service, tell, tell_error
from adapters.cli.process import error_message
from adapters.cli.services import Service, all_services, platforms
from adapters.cli.signals import in_background, interruptions, second_interrupt, unless
from adapters.cli.wiring import open_wellkept, warm_up
from adapters.terminal.keyboard import is_interactive
from bot.config.settings import Settings
from bot.projects import local_speaker, project_place
from bot.status import Finding
from bot.wellkept import Wellkept

SETTLING_SECONDS = 20
CLOSING_SECONDS = 5
NO_PLATFORM = "Neither Discord nor Slack is set up. To connect one, run: wellkept init"


async def run_bot(settings: Settings, *, worker_only: bool) -> bool:
    """Run until interrupted. Return False if it stopped because nothing was left running."""
    unconnected = not (worker_only or platforms(settings))
    chat_here = unconnected and is_interactive()
    if not chat_here:
        log_for_a_service(settings.logging)
    if unconnected:
        tell(NO_PLATFORM)
    elif worker_only:
        tell("Starting as a worker, which only archives.")
    async with open_wellkept(settings) as wellkept:
        with interruptions() as interrupted:
            async with _serving(wellkept, [] if worker_only else all_services(settings)) as running:
                if chat_here:
                    await hold_chat(wellkept, project_place(), local_speaker())
                elif await unless(interrupted.wait(), _work(wellkept, running)):
                    return False
                else:
                    tell("Stopping, once replies in progress are finished.")
                await unless(second_interrupt(interrupted), wellkept.settle(SETTLING_SECONDS))
    return True


async def _work(wellkept: Wellkept, running: Sequence[asyncio.Task[None]]) -> None:
    """Run the worker for as long as any service runs, or forever if there are none."""
    async with (
        in_background(_prepare(wellkept)),
        in_background(wellkept.worker.run()) as worker,
        in_background(asyncio.wait(running or [worker])) as all_ended,
    ):
        await asyncio.wait([worker, all_ended], return_when=asyncio.FIRST_COMPLETED)


async def _prepare(wellkept: Wellkept) -> None:
    await warm_up(wellkept)
    # The SDKs are imported by now, and each full collection would spend 0.2 s walking them.
    gc.freeze()


@asynccontextmanager
async def _serving(
    wellkept: Wellkept, services: Sequence[Service]
) -> AsyncIterator[list[asyncio.Task[None]]]:
    for service in platforms(wellkept.settings) if services else ():
        wellkept.connections.report(Finding(service.name, ok=False, detail="Connecting."))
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
        message = error_message(error)
        wellkept.connections.report(Finding(service.name, ok=False, detail=message))
        tell_error(message if service.name in message else f"{service.name}: {message}")
