"""Turns Ctrl+C and SIGTERM into an event, and cancels tasks on it."""

import asyncio
import signal
from collections.abc import AsyncIterator, Awaitable, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

STOPPING_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")
ECHO_SECONDS = 0.5
"""One signal can arrive twice: from the terminal, and forwarded by a shell or make."""


@contextmanager
def interruptions() -> Iterator[asyncio.Event]:
    """Yield an event that is set by each stop signal, including closing the terminal."""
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


async def second_interrupt(interrupted: asyncio.Event) -> None:
    await asyncio.sleep(ECHO_SECONDS)
    interrupted.clear()
    await interrupted.wait()


async def unless(interrupt: Coroutine[Any, Any, object], work: Awaitable[object]) -> bool:
    """Run `work`, cancelling it if `interrupt` ends first. Return whether it finished."""
    task = asyncio.ensure_future(work)
    async with in_background(interrupt) as interruption:
        try:
            await asyncio.wait([task, interruption], return_when=asyncio.FIRST_COMPLETED)
        finally:
            await _cancel(task)
    return not task.cancelled()


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, object]) -> AsyncIterator[asyncio.Task[object]]:
    """Run `work` as a task, and cancel it when the block exits."""
    task = asyncio.create_task(work)
    try:
        yield task
    finally:
        await _cancel(task)


async def _cancel(task: asyncio.Future[Any]) -> None:
    """Cancel a task and wait for it. Raise its error if it failed."""
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.result()
