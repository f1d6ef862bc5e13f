"""The words of one shelf: where each occurs, and which are like which."""

import math
from array import array
from dataclasses import dataclass, field

import numpy as np

from bot.recall.growing import with_room
from bot.recall.meanings import DIMENSIONS, Floats, Meanings

# An occurrence is one integer: the row, then a bit for "only inside a question".
ROW_SHIFT = 1
IN_QUESTION = 1

_MOST_VECTORS = 24_000  # Later words, the rarest, match by spelling alone.
_MOST_ALIKE = 24
_UNRELATED = 0.25  # The cosine below which two words have nothing to do with each other.
_SAME_START = 0.6
_START_LETTERS = 5
_BYTES_PER_WORD = 600


@dataclass(slots=True, eq=False)
class Word:
    """One spelling. Slot 0 holds the zero vector, for words that have none."""

    text: str
    slot: int = 0
    weight: float = 0.0
    occurrences: "array[int]" = field(default_factory=lambda: array("I"))


class Vocabulary:
    """An inverted index that also finds a word's inflections and near synonyms."""

    def __init__(self, meanings: Meanings) -> None:
        self.words: dict[str, Word] = {}
        self.vectors: Floats = np.zeros((1, DIMENSIONS), np.float32)
        self._meanings = meanings
        self._by_slot = [Word("")]
        self._by_stem: dict[str, list[Word]] = {}
        self._by_start: dict[str, list[Word]] = {}

    @property
    def size(self) -> int:
        """Roughly the bytes held, apart from occurrences."""
        return self.vectors.nbytes + _BYTES_PER_WORD * len(self.words)

    def add(self, text: str) -> Word:
        """Enter a new word."""
        word = self.words[text] = Word(text)
        for families, key in self._families(text):
            families.setdefault(key, []).append(word)
        if (vector := self._meanings.vector(text)) is None:
            return word
        length, slot = math.sqrt(vector @ vector), len(self._by_slot)
        word.weight = math.sqrt(length)
        if slot < _MOST_VECTORS:
            word.slot = slot
            self._by_slot.append(word)
            self.vectors = with_room(self.vectors, slot + 1)
            self.vectors[slot] = vector / length
        return word

    def drop(self, word: Word) -> None:
        """Leave no trace of a word that no longer occurs."""
        del self.words[word.text]
        for families, key in self._families(word.text):
            families[key].remove(word)
            if not families[key]:
                del families[key]
        self.vectors[word.slot] = 0
        self._by_slot[word.slot] = self._by_slot[0]

    def alike(self, text: str, direction: Floats) -> dict[Word, float]:
        """Return the words like a word, from 1 for an inflection down towards 0."""
        cosines = self.vectors[: len(self._by_slot) if direction.any() else 0] @ direction
        slots = np.flatnonzero(cosines > _UNRELATED)
        if len(slots) > _MOST_ALIKE:
            slots = slots[np.argpartition(cosines[slots], -_MOST_ALIKE)[-_MOST_ALIKE:]]
        likeness = ((cosines[slots] - _UNRELATED) / (1 - _UNRELATED)).tolist()
        found = dict(zip(map(self._by_slot.__getitem__, slots.tolist()), likeness, strict=True))
        for word in self._by_start.get(text[:_START_LETTERS], [])[:_MOST_ALIKE]:
            found[word] = max(found.get(word, 0), _SAME_START)
        return found | dict.fromkeys(self._by_stem.get(self._meanings.stem(text), ()), 1.0)

    def _families(self, text: str) -> list[tuple[dict[str, list[Word]], str]]:
        families = [(self._by_stem, self._meanings.stem(text))]
        # A shared start stands in for a stemmer in other languages, and forgives some typos.
        if len(text) >= _START_LETTERS and not text[:_START_LETTERS].isdecimal():
            families.append((self._by_start, text[:_START_LETTERS]))
        return families
