"""An in-memory cache with expiry."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from time import monotonic
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Cache(Generic[Value]):
    """A TTL cache. Concurrent requests for a key share one lookup, and failures are not cached."""

    def __init__(self, seconds: float, size: int = 100_000) -> None:
        self._seconds = seconds
        self._size = size
        self._entries: dict[Hashable, tuple[float, Value]] = {}
        self._pending: dict[Hashable, asyncio.Task[Value]] = {}

    def peek(self, key: Hashable) -> Value | None:
        """Return the cached value, or None if it is missing or expired."""
        expires, value = self._entries.get(key, (0, None))
        return value if expires > monotonic() else None

    def put(self, key: Hashable, value: Value) -> None:
        self.drop(key)
        self._entries[key] = monotonic() + self._seconds, value
        while self._entries:
            oldest = next(iter(self._entries))
            if len(self._entries) <= self._size and self.peek(oldest) is not None:
                break
            del self._entries[oldest]

    def drop(self, key: Hashable) -> None:
        """Remove a value and any pending lookup, which may have read stale data."""
        self._entries.pop(key, None)
        self._pending.pop(key, None)

    def clear(self) -> None:
        self._entries.clear()
        self._pending.clear()

    async def get(
        self, key: Hashable, look_up: Callable[[], Coroutine[None, None, Value]]
    ) -> Value:
        if (value := self.peek(key)) is not None:
            return value
        self.prefetch(key, look_up)
        return await asyncio.shield(self._pending[key])

    def prefetch(self, key: Hashable, look_up: Callable[[], Coroutine[None, None, Value]]) -> None:
        """Start a lookup without waiting for it, unless the value is cached or on its way."""
        if key not in self._pending and self.peek(key) is None:
            self._pending[key] = task = asyncio.create_task(look_up())
            task.add_done_callback(lambda done: self._store(key, done))

    def _store(self, key: Hashable, task: asyncio.Task[Value]) -> None:
        failed = task.cancelled() or task.exception() is not None
        if self._pending.get(key) is task:
            del self._pending[key]
            if not failed:
                self.put(key, task.result())
