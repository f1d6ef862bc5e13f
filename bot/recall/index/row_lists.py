"""Posting lists: for each word or speaker, the rows that have it."""

from array import array
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import append, with_room


class RowLists:
    """Maps a number to its rows, oldest first.

    A block's lists stay in the block's own array. Each is a run, linked to its key's previous run,
    so that loading makes no Python object for a key. Rows that are added singly come after those.
    """

    def __init__(self) -> None:
        self._single: dict[int, array[int]] = defaultdict(partial(array, "I"))
        self._blocks: list[tuple[int, NDArray[Any]]] = []
        """Each block's first row, and its runs, which count from that row."""
        self._runs = np.zeros((1, 4), np.uint32)
        """Each run's block, start, end and previous run. Run 0 ends every chain."""
        self._run_count = 1
        self._last_runs, self._counts = np.zeros(1, np.uint32), np.zeros(1, np.uint32)

    def __getitem__(self, key: int) -> "array[int]":
        """Return a key's rows, which the caller must not change."""
        rows, single = array("I"), self._single.get(key) or array("I")
        if not self._blocks:
            return single
        if runs := list(self._runs_of(key))[::-1]:
            _, offsets, parts = zip(*runs, strict=True)
            append(rows, np.concatenate(parts) + np.repeat(offsets, list(map(len, parts))))
        return rows + single if rows else single

    def count(self, key: int) -> int:
        in_runs = self._counts.item(key) if 0 <= key < len(self._counts) else 0
        return in_runs + len(self._single.get(key, ()))

    def add(self, keys: Iterable[int], rows: Iterable[int]) -> None:
        """Add each row to the list of the matching key."""
        for single, row in zip(map(self._single.__getitem__, keys), rows, strict=True):
            if single and row < single[-1]:
                insort(single, row)
            else:
                single.append(row)

    def extend(
        self, keys: NDArray[Any], lengths: NDArray[Any], rows: NDArray[Any], offset: int
    ) -> None:
        """Add a run for each of some distinct keys. `rows` has them all, counted from `offset`."""
        size = int(keys.max(initial=0)) + 1
        self._last_runs = with_room(self._last_runs, size)
        self._counts = with_room(self._counts, size)
        first, ends = self._run_count, lengths.cumsum()
        self._run_count += len(keys)
        self._runs = with_room(self._runs, self._run_count)
        runs = self._runs[first : self._run_count].T
        runs[0], runs[1], runs[2] = len(self._blocks), ends - lengths, ends
        runs[3] = self._last_runs[keys]
        self._last_runs[keys] = np.arange(first, self._run_count)
        self._counts[keys] += lengths.astype(np.uint32)
        self._blocks.append((offset, rows))

    def remove(self, key: int, row: int) -> None:
        single = self._single.get(key, array("I"))
        if (at := bisect_left(single, row)) < len(single) and single[at] == row:
            del single[at]
            return
        for run, offset, rows in self._runs_of(key):
            if offset <= row:
                others = rows[rows != row - offset]
                rows[: len(others)], rows[len(others) :] = others, 0
                self._runs[run, 2] -= len(rows) - len(others)
                self._counts[key] -= len(rows) - len(others)
                return

    def _runs_of(self, key: int) -> Iterator[tuple[int, int, NDArray[Any]]]:
        """Yield the number, offset and rows of each of a key's runs, newest first."""
        run = self._last_runs.item(key) if 0 <= key < len(self._last_runs) else 0
        while run:
            block, start, end, previous = self._runs[run].tolist()
            offset, rows = self._blocks[block]
            yield run, offset, rows[start:end]
            run = previous
