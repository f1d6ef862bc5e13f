"""Things that one person may come back for within a few minutes."""

from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")

LIFETIME_SECONDS = 15 * 60
CAPACITY = 1000


class Keepsakes(Generic[T]):
    """Values by owner and key, in memory only. Past the capacity, the oldest goes."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, int], tuple[float, T]] = {}

    def put(self, owner: int, key: int, value: T) -> None:
        self._kept.pop((owner, key), None)
        fresh = [item for item in self._kept.items() if item[1][0] > monotonic()]
        self._kept = dict(fresh[1 - CAPACITY :])
        self._kept[owner, key] = (monotonic() + LIFETIME_SECONDS, value)

    def get(self, owner: int, key: int) -> T | None:
        until, value = self._kept.get((owner, key), (0, None))
        return value if until > monotonic() else None
