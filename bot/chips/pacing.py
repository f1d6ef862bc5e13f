"""Keeps long-running work from delaying replies.

A busy thread releases the GIL only every 5 ms, and a reply needs it back after each of its dozens
of database calls. A thread that processes thousands of chips therefore yields the GIL far more
often, and the event loop handles them in small batches.
"""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

BATCH = 50
WORK_SECONDS = 0.0003
REST_SECONDS = 0.00002


class GilYielder:
    """Sleeps briefly between the steps of a worker thread. Never use it on the event loop."""

    def __init__(self) -> None:
        self._slept_at = time.perf_counter()

    def step(self, item: Item) -> Item:
        """Return the item, after a sleep if one is due."""
        if time.perf_counter() - self._slept_at > WORK_SECONDS:
            time.sleep(REST_SECONDS)
            self._slept_at = time.perf_counter()
        return item


def paced(items: Iterable[Item]) -> Iterator[Item]:
    return map(GilYielder().step, items)
