"""Each row's meaning, as a vector. They are computed on demand, as they would triple the index."""

from collections.abc import Callable
from typing import Any
from weakref import WeakMethod

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import Floats, Rows, as_bytes, unit, with_room
from bot.recall.word_vectors import DIMENSIONS

_CACHED = 8192


class RowVectors:
    """Reads like a table of one quantised vector for each row. Row 0's is zero."""

    def __init__(self, gists: Callable[[Rows], Floats]) -> None:
        # Weak, so that an evicted segment is freed at once and not by the cycle collector.
        self._gists = WeakMethod(gists)
        self._vectors = np.zeros((1, DIMENSIONS), np.int8)
        self._row_in_slot = np.zeros(1, np.int32)

    def size(self, rows: int) -> int:
        """Return the most bytes that the cache can take for this many rows."""
        return min(rows, _CACHED) * DIMENSIONS

    def __getitem__(self, rows: NDArray[Any]) -> NDArray[np.int8]:
        slots = rows % _CACHED
        size = int(slots.max(initial=0)) + 1
        self._vectors = with_room(self._vectors, size)
        self._row_in_slot = with_room(self._row_in_slot, size)
        vectors: NDArray[np.int8] = self._vectors[slots]
        if (missing := self._row_in_slot[slots] != rows).any() and (gists := self._gists()):
            new, places = np.unique(rows[missing], return_inverse=True)
            computed = as_bytes(unit(gists(new)))
            vectors[missing] = computed[places]
            slots, firsts = np.unique(new % _CACHED, return_index=True)
            self._vectors[slots], self._row_in_slot[slots] = computed[firsts], new[firsts]
        return vectors

    def discard(self, row: int) -> None:
        if (slot := row % _CACHED) < len(self._row_in_slot):
            self._vectors[slot] = self._row_in_slot[slot] = 0
