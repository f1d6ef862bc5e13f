"""The words of one shelf: where each occurs, and which are like which.

Every DM has a vocabulary of its own, so a word is a number into a few arrays, and no object.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, as_bytes, with_room
from bot.recall.word_vectors import DIMENSIONS, WordVectors

Alike = dict[int, float]
"""The numbers of the words like a term, from 1 for an inflection down towards 0."""

_MOST_VECTORS = 24_000  # Later words, the rarest, match by spelling alone.
_MOST_ALIKE = 24
_UNRELATED = 0.25  # The cosine below which two words have nothing to do with each other.
_SAME_START = 0.6
_START_LETTERS = 5
_WIDENED_AT_ONCE = 512  # Vectors, so that they stay in the processor's cache.
_BYTES_PER_WORD = 250


class Vocabulary:
    """An inverted index that also finds inflections and near synonyms. Word 0 is no word."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self.numbers: dict[str, int] = {}
        self.rows_with = [array("I")]
        self.weights = array("f", [0])
        self._word_vectors = word_vectors
        self._texts = [""]
        self._stems, self._starts = array("q", [0]), array("q", [0])
        self._slots, self._word_in_slot = array("I", [0]), array("I", [0])
        self._vectors = np.zeros((1, DIMENSIONS), np.int8)

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def size(self) -> int:
        """Roughly the bytes held, apart from occurrences."""
        return self._vectors.nbytes + _BYTES_PER_WORD * len(self)

    def enter(self, text: str, row: int) -> int:
        """Record that the newest row holds a word, and return the word's number."""
        word = self.numbers.get(text) or self._add(text)
        self.rows_with[word].append(row)
        return word

    def withdraw(self, word: int, row: int) -> None:
        """Take a row off a word, and leave no trace of a word that no longer occurs."""
        rows = self.rows_with[word]
        del rows[bisect_left(rows, row)]
        if not rows:
            del self.numbers[self._texts[word]]
            self._texts[word] = ""
            self._vectors[self._slots[word]] = 0
            self._stems[word] = self._starts[word] = self.weights[word] = 0

    def gist(self, words: Sequence[int], weights: Sequence[float]) -> Floats:
        """Return a weighted sum of words' vectors, at no particular length."""
        vectors = self._vectors.take([self._slots[word] for word in words], axis=0)
        return np.array(weights, np.float32) @ vectors.astype(np.float32)

    def alike(self, terms: Sequence[str], directions: Floats) -> list[Alike]:
        """Return the words that are like each term, in meaning or in spelling."""
        vectors = self._vectors[: len(self._word_in_slot)]
        widened = (
            vectors[at : at + _WIDENED_AT_ONCE].astype(np.float32)
            for at in range(0, len(vectors), _WIDENED_AT_ONCE)
        )
        cosines = np.vstack([some @ directions.T for some in widened]).T / VECTOR_SCALE
        return list(map(self._like, terms, cosines))

    def _like(self, text: str, cosines: Floats) -> Alike:
        slots = np.flatnonzero(cosines > _UNRELATED)
        if len(slots) > _MOST_ALIKE:
            slots = slots[np.argpartition(cosines[slots], -_MOST_ALIKE)[-_MOST_ALIKE:]]
        likeness = ((cosines[slots] - _UNRELATED) / (1 - _UNRELATED)).clip(max=1).tolist()
        found = dict(zip(map(self._word_in_slot.__getitem__, slots), likeness, strict=True))
        stem, start = self._families(text)
        for word in _where(self._starts, start)[:_MOST_ALIKE].tolist() if start else ():
            found[word] = max(found.get(word, 0), _SAME_START)
        return found | dict.fromkeys(_where(self._stems, stem).tolist(), 1.0)

    def _add(self, text: str) -> int:
        word = self.numbers[text] = len(self)
        slot, length = 0, 0.0
        if (vector := self._word_vectors.vector(text)) is not None:
            length = math.sqrt(vector @ vector)
            if len(self._word_in_slot) < _MOST_VECTORS:
                slot = len(self._word_in_slot)
                self._word_in_slot.append(word)
                self._vectors = with_room(self._vectors, slot + 1)
                self._vectors[slot] = as_bytes(vector / length)
        stem, start = self._families(text)
        self._texts.append(text)
        self.rows_with.append(array("I"))
        self.weights.append(math.sqrt(length))
        self._slots.append(slot)
        self._stems.append(stem)
        self._starts.append(start)
        return word

    def _families(self, text: str) -> tuple[int, int]:
        """Return the hashes of a word's stem and of its start, which is 0 if it has none."""
        # A shared start stands in for a stemmer in other languages, and forgives some typos.
        start = text[:_START_LETTERS]
        has_start = len(start) == _START_LETTERS and not start.isdecimal()
        return hash(self._word_vectors.stem(text)), hash(start) if has_start else 0


def _where(hashes: "array[int]", wanted: int) -> Rows:
    return np.flatnonzero(np.frombuffer(hashes, np.int64) == wanted)
