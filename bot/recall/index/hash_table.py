"""A hash table in NumPy. Filling a `dict` with a large vocabulary would slow each start."""

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import with_room

Keys = NDArray[np.int64]
Numbers = NDArray[np.uint32]


class HashTable:
    """Numbers 64-bit hashes from 1, in the order they are added. It probes linearly."""

    def __init__(self) -> None:
        self._keys = np.zeros(1, np.int64)
        self._length = 1
        self._slots, self._mask = np.zeros(1, np.uint32), 0

    def __len__(self) -> int:
        return self._length

    def find(self, keys: Keys) -> Numbers:
        """Return each key's number, or 0 if it has none."""
        numbers = np.zeros(len(keys), np.uint32)
        waiting, slots = np.arange(len(keys)), keys & self._mask
        while len(waiting):
            found = self._slots[slots]
            equal = self._keys[found] == keys[waiting]
            numbers[waiting[equal]] = found[equal]
            further = (found > 0) & ~equal
            waiting, slots = waiting[further], (slots[further] + 1) & self._mask
        return numbers

    def add(self, keys: Keys) -> Numbers:
        """Give the next numbers to keys that are distinct and new."""
        start = self._length
        end = self._length = start + len(keys)
        self._keys = with_room(self._keys, end)
        self._keys[start:end] = keys
        numbers = np.arange(start, end, dtype=np.uint32)
        if 4 * end > len(self._slots):
            self._slots = np.zeros(1 << (8 * end).bit_length(), np.uint32)
            self._mask = len(self._slots) - 1
            self._insert(np.flatnonzero(self._keys).astype(np.uint32))
        else:
            self._insert(numbers)
        return numbers

    def erase(self, number: int) -> None:
        """Erase a key. Its slot stays taken, so that the keys after it are still found."""
        self._keys[number] = 0

    def _insert(self, numbers: Numbers) -> None:
        slots = self._keys[numbers] & self._mask
        while len(numbers):
            free = self._slots[slots] == 0
            self._slots[slots[free]] = numbers[free]
            displaced = self._slots[slots] != numbers
            numbers, slots = numbers[displaced], (slots[displaced] + 1) & self._mask
