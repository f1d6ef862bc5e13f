"""The one thread on which shelves are changed and searched, so that they need no locks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import ParamSpec, TypeVar

from threadpoolctl import threadpool_limits

from bot.recall.meanings import Meanings

P = ParamSpec("P")
T = TypeVar("T")


class IndexThread:
    """Runs index work in the order it was asked for, off the event loop."""

    def __init__(self) -> None:
        # The matrices are small: more BLAS threads only spin, and stall a busy machine.
        self._thread = ThreadPoolExecutor(1, "recall", lambda: threadpool_limits(1, "blas"))

    @cached_property
    def meanings(self) -> Meanings:
        """The word vectors, read on first use. For work on this thread only."""
        return Meanings()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Wait for the result of `work`."""
        return await asyncio.wrap_future(self._thread.submit(work, *args, **kwargs))

    async def close(self) -> None:
        """Finish the work in hand, and end the thread."""
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)
