"""Tasks that repeat at an interval."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.errors import report_error


@dataclass(frozen=True, slots=True)
class PeriodicTask:
    """A repeating task. An error is logged and does not stop it."""

    name: str
    every_seconds: float
    run: Callable[[], Awaitable[object]]
    delay_seconds: float = 0
    """How long to wait before the first run, so as not to slow a start."""

    async def repeat(self, *, wait_first: bool = False) -> None:
        """Run until cancelled."""
        if delay := self.every_seconds if wait_first else self.delay_seconds:
            await asyncio.sleep(delay)
        while True:
            try:
                await self.run()
            except Exception as error:
                report_error(error, self.name)
            await asyncio.sleep(self.every_seconds)


@asynccontextmanager
async def running_periodically(task: PeriodicTask) -> AsyncIterator[None]:
    """Repeat a task while the block runs, starting after one interval."""
    running = asyncio.create_task(task.repeat(wait_first=True))
    try:
        yield
    finally:
        running.cancel()
        await asyncio.wait([running])
