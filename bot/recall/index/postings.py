"""A segment's inverted index: where each word occurs, and which words are similar.

Every DM has its own vocabulary, so to save memory a word is an array index, not an object.
"""

from array import array
from collections.abc import Sequence
from hashlib import blake2b
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, append, as_bytes, unit, with_room
from bot.recall.index.hash_table import HashTable
from bot.recall.index.row_lists import RowLists
from bot.recall.word_vectors import DIMENSIONS, WordVectors

SimilarWords = dict[int, float]
"""Maps word numbers to their similarity to a term, from 1 for an inflection down towards 0."""

_MAX_VECTORS = 24_000  # Later words, the rarest, match by spelling alone.
_MAX_SIMILAR = 24
_MIN_COSINE = 0.25  # Two words with a lower cosine are unrelated.
_SAME_PREFIX = 0.6
_PREFIX_LETTERS = 5
_CHUNK = 512  # Vectors converted at once, so that they fit in the CPU cache.
_BYTES_PER_WORD = 70
_BYTES_PER_TEXT = 250


class WordTable(NamedTuple):
    """Some words, with all that is slow to compute about each."""

    hashes: NDArray[np.int64]
    stems: NDArray[np.int64]
    prefixes: NDArray[np.int64]
    weights: Floats
    tokens: NDArray[np.uint16]
    token_counts: NDArray[np.uint8]


class Vocabulary:
    """An inverted index that also finds inflections and near synonyms. Word 0 is reserved."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self.rows_with = RowLists()
        self.weights = array("f", [0])
        self._word_vectors = word_vectors
        self._by_hash = HashTable()
        self._numbers: dict[str, int] = {}
        self._texts: dict[int, str] = {}
        """A word that is only in stored blocks is known by its hash alone."""
        self._stems, self._prefixes = array("q", [0]), array("q", [0])
        self._slots, self._word_in_slot = array("I", [0]), array("I", [0])
        self._vectors = np.zeros((1, DIMENSIONS), np.int8)

    def __len__(self) -> int:
        return len(self._by_hash)

    @property
    def size(self) -> int:
        """The approximate size in bytes, excluding occurrences."""
        words = _BYTES_PER_WORD * len(self) + _BYTES_PER_TEXT * len(self._texts)
        return DIMENSIONS * len(self._word_in_slot) + words

    def find(self, texts: Sequence[str]) -> list[int]:
        """Return the numbers of those words that occur."""
        return self.find_hashes(hashes_of(texts))

    def find_hashes(self, hashes: NDArray[np.int64]) -> list[int]:
        return list(filter(None, self._by_hash.find(hashes).tolist()))

    def add_row(self, text: str, row: int) -> int:
        """Record that a row contains a word, and return the word's number."""
        return int(self.add_rows([text], [row])[0])

    def add_rows(self, texts: Sequence[str], rows: Sequence[int]) -> NDArray[np.uint32]:
        """Record that each of these rows contains the matching word, and return their numbers."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._numbers]:
            numbers = self.extend(self._describe(new)).tolist()
            self._numbers.update(zip(new, numbers, strict=True))
            self._texts.update(zip(numbers, new, strict=True))
        words = list(map(self._numbers.__getitem__, texts))
        self.rows_with.add(words, rows)
        return np.array(words, np.uint32)

    def remove_row(self, word: int, row: int) -> None:
        """Remove a word's row, and erase the word if it no longer occurs."""
        self.rows_with.remove(word, row)
        if not self.rows_with.count(word):
            self._by_hash.erase(word)
            self._numbers.pop(self._texts.pop(word, ""), None)
            self._vectors[self._slots[word]] = 0
            self._stems[word] = self._prefixes[word] = self.weights[word] = 0

    def gist(self, words: Sequence[int], weights: Sequence[float]) -> Floats:
        """Return the weighted sum of the words' vectors, not normalised."""
        return self.gists(
            np.array(words, np.intp), np.array(weights, np.float32), [len(words)]
        ).ravel()

    def gists(self, words: NDArray[Any], weights: Floats, lengths: Sequence[int]) -> Floats:
        """Return the `gist` of each of several texts, whose words come one after another."""
        vectors = self._vectors.take(np.frombuffer(self._slots, np.uint32)[words], axis=0)
        gists = np.empty((len(lengths), DIMENSIONS), np.float32)
        for gist, (start, end) in zip(gists, pairwise([0, *accumulate(lengths)]), strict=True):
            weights[start:end].dot(vectors[start:end].astype(np.float32), gist)
        return gists

    def table(self, words: NDArray[Any]) -> WordTable:
        """Describe words that were added as text, for another vocabulary's `extend`."""
        texts = [self._texts[word] for word in words.tolist()]
        stems, prefixes = np.array(self._stems)[words], np.array(self._prefixes)[words]
        weights = np.array(self.weights)[words]
        return WordTable(hashes_of(texts), stems, prefixes, weights, *self._tokens(texts))

    def extend(self, table: WordTable) -> NDArray[np.uint32]:
        """Add the words that are new, and return the number of every word in the table."""
        words = self._by_hash.find(table.hashes)
        new = np.flatnonzero(words == 0)
        words[new] = self._by_hash.add(table.hashes[new])
        append(self._stems, table.stems[new])
        append(self._prefixes, table.prefixes[new])
        append(self.weights, table.weights[new])

        first, counts = len(self._word_in_slot), table.token_counts
        slotted = new[counts[new] > 0][: _MAX_VECTORS - first]
        slots, end = np.zeros(len(words), np.uint32), first + len(slotted)
        slots[slotted] = np.arange(first, end)
        append(self._slots, slots[new])
        append(self._word_in_slot, words[slotted])
        vectors = self._word_vectors.sums(table.tokens, counts, slotted)
        self._vectors = with_room(self._vectors, end)
        self._vectors[first:end] = as_bytes(unit(vectors))
        return words

    def alike(self, terms: Sequence[str], directions: Floats) -> list[SimilarWords]:
        """Return the words similar to each term, in meaning or spelling."""
        vectors = self._vectors[: len(self._word_in_slot)]
        chunks = (
            vectors[at : at + _CHUNK].astype(np.float32) for at in range(0, len(vectors), _CHUNK)
        )
        cosines = np.vstack([chunk @ directions.T for chunk in chunks]).T / VECTOR_SCALE
        return list(map(self._similar_to, terms, cosines))

    def inflections(self, term: str) -> SimilarWords:
        """Return only the term itself and its inflections, which is much faster than `alike`."""
        return dict.fromkeys(_where(self._stems, self._hashes(term)[0]).tolist(), 1.0)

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

    def _describe(self, texts: list[str]) -> WordTable:
        stems, prefixes = np.array(list(map(self._hashes, texts)), np.int64).T
        tokens, counts = self._tokens(texts)
        vectors = self._word_vectors.sums(tokens, counts, np.arange(len(texts)))
        weights = np.vecdot(vectors, vectors) ** 0.25
        return WordTable(hashes_of(texts), stems, prefixes, weights, tokens, counts)

    def _tokens(self, texts: list[str]) -> tuple[NDArray[np.uint16], NDArray[np.uint8]]:
        tokens = list(map(self._word_vectors.tokens, texts))
        counts = np.fromiter(map(len, tokens), np.uint8)
        return np.fromiter(chain.from_iterable(tokens), np.uint16), counts

    def _hashes(self, text: str) -> tuple[int, int]:
        """Return the hashes of a word's stem and prefix. The latter is 0 if it has no prefix."""
        # A shared prefix replaces a stemmer in other languages, and tolerates some typos.
        prefix = text[:_PREFIX_LETTERS]
        has_prefix = len(prefix) == _PREFIX_LETTERS and not prefix.isdecimal()
        return stable_hash(self._word_vectors.stem(text)), stable_hash(prefix) if has_prefix else 0


def hashes_of(texts: Sequence[str]) -> NDArray[np.int64]:
    return np.fromiter(map(stable_hash, texts), np.int64)


def stable_hash(text: str) -> int:
    """Hash the same way in every process, which the built-in does not."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def _where(hashes: "array[int]", wanted: int) -> Rows:
    return np.flatnonzero(np.frombuffer(hashes, np.int64) == wanted)
