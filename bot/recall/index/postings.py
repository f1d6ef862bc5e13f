"""A segment's inverted index: where each word occurs, and which words are similar.

Every DM has its own vocabulary, so to save memory a word is an array index, not an object.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, as_bytes, with_room
from bot.recall.word_vectors import DIMENSIONS, WordVectors

SimilarWords = dict[int, float]
"""Maps word numbers to their similarity to a term, from 1 for an inflection down towards 0."""

_MAX_VECTORS = 24_000  # Later words, the rarest, match by spelling alone.
_MAX_SIMILAR = 24
_MIN_COSINE = 0.25  # Two words with a lower cosine are unrelated.
_SAME_PREFIX = 0.6
_PREFIX_LETTERS = 5
_CHUNK = 512  # Vectors converted at once, so that they fit in the CPU cache.
_BYTES_PER_WORD = 250


class Vocabulary:
    """An inverted index that also finds inflections and near synonyms. Word 0 is reserved."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self.numbers: dict[str, int] = {}
        self.rows_with = [array("I")]
        self.weights = array("f", [0])
        self._word_vectors = word_vectors
        self._texts = [""]
        self._stems, self._prefixes = array("q", [0]), array("q", [0])
        self._slots, self._word_in_slot = array("I", [0]), array("I", [0])
        self._vectors = np.zeros((1, DIMENSIONS), np.int8)

    def __len__(self) -> int:
        return len(self._texts)

    @property
    def size(self) -> int:
        """The approximate size in bytes, excluding occurrences."""
        return self._vectors.nbytes + _BYTES_PER_WORD * len(self)

    def add_row(self, text: str, row: int) -> int:
        """Record that the newest row contains a word, and return the word's number."""
        word = self.numbers.get(text) or self._add(text)
        self.rows_with[word].append(row)
        return word

    def remove_row(self, word: int, row: int) -> None:
        """Remove a word's row, and erase the word if it no longer occurs."""
        rows = self.rows_with[word]
        del rows[bisect_left(rows, row)]
        if not rows:
            del self.numbers[self._texts[word]]
            self._texts[word] = ""
            self._vectors[self._slots[word]] = 0
            self._stems[word] = self._prefixes[word] = self.weights[word] = 0

    def gist(self, words: Sequence[int], weights: Sequence[float]) -> Floats:
        """Return the weighted sum of the words' vectors, not normalised."""
        vectors = self._vectors.take([self._slots[word] for word in words], axis=0)
        return np.array(weights, np.float32) @ vectors.astype(np.float32)

    def alike(self, terms: Sequence[str], directions: Floats) -> list[SimilarWords]:
        """Return the words similar to each term, in meaning or spelling."""
        vectors = self._vectors[: len(self._word_in_slot)]
        chunks = (
            vectors[at : at + _CHUNK].astype(np.float32) for at in range(0, len(vectors), _CHUNK)
        )
        cosines = np.vstack([chunk @ directions.T for chunk in chunks]).T / VECTOR_SCALE
        return list(map(self._similar_to, terms, cosines))

    def _similar_to(self, text: str, cosines: Floats) -> SimilarWords:
        slots = np.flatnonzero(cosines > _MIN_COSINE)
        if len(slots) > _MAX_SIMILAR:
            slots = slots[np.argpartition(cosines[slots], -_MAX_SIMILAR)[-_MAX_SIMILAR:]]
        scores = ((cosines[slots] - _MIN_COSINE) / (1 - _MIN_COSINE)).clip(max=1).tolist()
        found = dict(zip(map(self._word_in_slot.__getitem__, slots), scores, strict=True))
        stem, prefix = self._hashes(text)
        for word in _where(self._prefixes, prefix)[:_MAX_SIMILAR].tolist() if prefix else ():
            found[word] = max(found.get(word, 0), _SAME_PREFIX)
        return found | dict.fromkeys(_where(self._stems, stem).tolist(), 1.0)

    def _add(self, text: str) -> int:
        word = self.numbers[text] = len(self)
        slot, length = 0, 0.0
        if (vector := self._word_vectors.vector(text)) is not None:
            length = math.sqrt(vector @ vector)
            if len(self._word_in_slot) < _MAX_VECTORS:
                slot = len(self._word_in_slot)
                self._word_in_slot.append(word)
                self._vectors = with_room(self._vectors, slot + 1)
                self._vectors[slot] = as_bytes(vector / length)
        stem, prefix = self._hashes(text)
        self._texts.append(text)
        self.rows_with.append(array("I"))
        self.weights.append(math.sqrt(length))
        self._slots.append(slot)
        self._stems.append(stem)
        self._prefixes.append(prefix)
        return word

    def _hashes(self, text: str) -> tuple[int, int]:
        """Return the hashes of a word's stem and prefix. The latter is 0 if it has no prefix."""
        # A shared prefix replaces a stemmer in other languages, and tolerates some typos.
        prefix = text[:_PREFIX_LETTERS]
        has_prefix = len(prefix) == _PREFIX_LETTERS and not prefix.isdecimal()
        return hash(self._word_vectors.stem(text)), hash(prefix) if has_prefix else 0


def _where(hashes: "array[int]", wanted: int) -> Rows:
    return np.flatnonzero(np.frombuffer(hashes, np.int64) == wanted)
