"""Finds the platform connection through which this process reaches a space."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

from bot.events import HistorySource, Outbox, SpaceKey

Entry = TypeVar("Entry", HistorySource, Outbox)


class SpaceRegistry(Generic[Entry]):
    """Each adapter's `HistorySource` or `Outbox`, for as long as it is connected."""

    def __init__(self, *always: Entry) -> None:
        self._entries: list[Entry] = list(always)

    @contextmanager
    def registered(self, entry: Entry) -> Iterator[None]:
        self._entries.append(entry)
        try:
            yield
        finally:
            self._entries.remove(entry)

    def serving(self, space: SpaceKey) -> Entry | None:
        """Return None if this process has no connection to the space."""
        return next((entry for entry in self._entries if entry.serves(space)), None)
