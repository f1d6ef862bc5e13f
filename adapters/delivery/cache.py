"""Look-ups that are kept for a while."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from time import monotonic
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """Those who ask for one key at once share one look-up. A failed look-up is not kept."""

    def __init__(self, seconds: float, size: int = 100_000) -> None:
        self._seconds = seconds
        self._size = size
        self._kept: dict[Hashable, tuple[float, Value]] = {}
        self._under_way: dict[Hashable, asyncio.Task[Value]] = {}

    def peek(self, key: Hashable) -> Value | None:
        """Return what is kept, if it is still fresh."""
        until, value = self._kept.get(key, (0, None))
        return value if until > monotonic() else None

    def put(self, key: Hashable, value: Value) -> None:
        self.drop(key)
        self._kept[key] = monotonic() + self._seconds, value
        while self._kept:
            oldest = next(iter(self._kept))
            if len(self._kept) <= self._size and self.peek(oldest) is not None:
                break
            del self._kept[oldest]

    def drop(self, key: Hashable) -> None:
        """Forget a value, and any look-up under way, which may have read the old state."""
        self._kept.pop(key, None)
        self._under_way.pop(key, None)

    def clear(self) -> None:
        self._kept.clear()
        self._under_way.clear()

    async def get(
        self, key: Hashable, look_up: Callable[[], Coroutine[None, None, Value]]
    ) -> Value:
        """Return what is kept, or else look it up."""
        if (value := self.peek(key)) is not None:
            return value
        if key not in self._under_way:
            self._under_way[key] = task = asyncio.create_task(look_up())
            task.add_done_callback(lambda done: self._keep(key, done))
        return await asyncio.shield(self._under_way[key])

    def _keep(self, key: Hashable, task: asyncio.Task[Value]) -> None:
        failed = task.cancelled() or task.exception() is not None
        if self._under_way.get(key) is task:
            del self._under_way[key]
            if not failed:
                self.put(key, task.result())
