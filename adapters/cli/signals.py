"""Ctrl+C and SIGTERM as an event, and tasks that end when they should."""

import asyncio
import signal
from collections.abc import AsyncIterator, Awaitable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
ECHO_SECONDS = 0.5
"""One request can arrive twice: from the terminal, and passed on by a shell or by make."""


@contextmanager
def interruptions() -> Iterator[asyncio.Event]:
    """Yield an event that each request to stop sets, closing the terminal's window included."""
    loop, interrupted = asyncio.get_running_loop(), asyncio.Event()
    numbers = [getattr(signal, name) for name in STOPPING_SIGNALS if hasattr(signal, name)]
    before = {number: signal.getsignal(number) for number in numbers}
    for number, handler in before.items():
        under_nohup = number.name == "SIGHUP" and handler is signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(interrupted.set))
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


async def again(interrupted: asyncio.Event) -> None:
    """Wait for a second request to stop."""
    await asyncio.sleep(ECHO_SECONDS)
    interrupted.clear()
    await interrupted.wait()


async def unless(interrupt: Coroutine[Any, Any, object], work: Awaitable[object]) -> bool:
    """Do some work, or cancel it if `interrupt` ends first. Return whether it was finished."""
    task = asyncio.ensure_future(work)
    async with alongside(interrupt) as interruption:
        try:
            await asyncio.wait([task, interruption], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await _end(task)
    return not task.cancelled()


@asynccontextmanager
async def alongside(work: Coroutine[Any, Any, object]) -> AsyncIterator[asyncio.Task[object]]:
    """Run some work in the background, for no longer than the block."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        await _end(task)


async def _end(task: asyncio.Future[Any]) -> None:
    """Cancel a task and let it tidy up. If it had failed, raise its error."""
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
