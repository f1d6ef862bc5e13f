"""The platform connections through which this process can read past messages."""

from collections.abc import Iterator
from contextlib import contextmanager

from bot.events import HistorySource, SpaceKey


class HistorySources:
    """Each adapter's `HistorySource`, for as long as it is connected."""

    def __init__(self) -> None:
        self._sources: list[HistorySource] = []

    @contextmanager
    def registered(self, source: HistorySource) -> Iterator[None]:
        self._sources.append(source)
        try:
            yield
        finally:
            self._sources.remove(source)

    def serving(self, space: SpaceKey) -> HistorySource | None:
        """Return None for a project, or if this process is not connected to the space."""
        return next((source for source in self._sources if source.serves(space)), None)
