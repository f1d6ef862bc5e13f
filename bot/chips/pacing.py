"""Long work beside replies.

A busy thread gives up Python's lock only every 5 ms, and a reply needs that lock back after each
of its dozens of database calls. So a thread that works through thousands of chips lets go of it
far more often by itself, and the event loop takes them a small batch at a time.
"""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")

BATCH = 50
WORK_SECONDS = 0.0003
REST_SECONDS = 0.00002


class GilYielder:
    """Rests between the steps of a worker thread. Never for the event loop."""

    def __init__(self) -> None:
        self._rested_at = time.perf_counter()

    def step(self, item: Item) -> Item:
        """Hand back the item, after a rest if one is due."""
        if time.perf_counter() - self._rested_at > WORK_SECONDS:
            time.sleep(REST_SECONDS)
            self._rested_at = time.perf_counter()
        return item


def paced(items: Iterable[Item]) -> Iterator[Item]:
    return map(GilYielder().step, items)
