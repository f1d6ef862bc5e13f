"""The index of messages and memories that are always heard together.

A search reads whole shelves and nothing else, so what an audience may not hear costs it no time
and moves none of its scores.
"""

import math
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from time import sleep

import numpy as np
from numpy.typing import NDArray

from bot.recall.features import features_of
from bot.recall.growing import with_room
from bot.recall.links import Links
from bot.recall.meanings import DIMENSIONS, Floats, Meanings, unit
from bot.recall.speakers import NOBODY, Speakers
from bot.recall.vocabulary import ROW_SHIFT, Vocabulary, Word
from bot.records import Kind, Memory, Message, Ref

Rows = NDArray[np.intp]

KINDS = tuple(Kind)
VECTOR_SCALE = 127

_ROW = np.dtype(
    [("id", "i8"), ("time", "f8"), ("speaker", "i8"), ("first_word", "i4"), ("conversation", "i4")]
    + [(name, "f4") for name in ("words", "new_words", "telling", "about_self", "turn")]
    + [(name, "?") for name in ("has_time", "has_number", "has_name", "kept")]
    + [("kind", "i1")],
    align=True,
)
_BYTES_PER_ROW = 40
_BYTES_PER_OCCURRENCE = 14


class Shelf:
    """Rows, their words and their links. Row 0 is a blank that every missing link points to."""

    def __init__(self, meanings: Meanings) -> None:
        self.vocabulary = Vocabulary(meanings)
        self.speakers = Speakers()
        self.links = Links()
        self.rows = np.zeros(1, _ROW)
        self.vectors = np.zeros((1, DIMENSIONS), np.int8)
        self.embeddings = np.zeros((1, 0), np.int8)
        """The optional embedder's vectors. A row that has none yet is zero, or past the end."""
        self.length = 1
        self.kept = 0
        self._words: list[Word | None] = []

    @property
    def size(self) -> int:
        """Roughly the bytes held."""
        arrays = sum(a.nbytes for a in (self.rows, self.vectors, self.embeddings))
        return (
            arrays
            + _BYTES_PER_ROW * self.length
            + self.vocabulary.size
            + _BYTES_PER_OCCURRENCE * len(self._words)
        )

    def ref(self, row: int) -> Ref:
        """Name what a row stands for."""
        return Ref(KINDS[self.rows["kind"][row]], int(self.rows["id"][row]))

    def find(self, refs: Collection[Ref]) -> dict[Ref, int]:
        """Return the rows of those that are on this shelf."""
        if not refs:
            return {}
        wanted, ids = set(refs), self.rows["id"][: self.length]
        later = np.flatnonzero(ids >= min(ref.id for ref in wanted))
        rows = later[np.isin(ids[later], [ref.id for ref in wanted])].tolist()
        return {ref: row for row in rows if (ref := self.ref(row)) in wanted}

    def holds_more_than(self, refs: Collection[Ref]) -> bool:
        """Say whether anything would be left to search without these."""
        return self.kept > len(refs) or self.kept > len(self.find(refs))

    def add(self, items: Sequence[Message | Memory]) -> None:
        """Index new items. A conversation's messages come in the order they were written."""
        here = self.find([item.ref for item in items])
        items = [item for item in items if item.ref not in here]
        for item in items:
            self.speakers.add(item)
        start, end = self.length, self.length + len(items)
        self.rows, self.vectors = with_room(self.rows, end), with_room(self.vectors, end)
        gists = np.zeros((len(items), DIMENSIONS), np.float32)
        for at, item in enumerate(items):
            gists[at] = self._add(start + at, item)
            if at % 2:
                # NumPy drops and retakes the GIL too briefly for the event loop ever to get it.
                sleep(0)
        self.vectors[start:end] = np.rint(unit(gists) * VECTOR_SCALE)
        self.length = end
        self.kept += len(items)

    def embed(self, vectors: Mapping[Ref, bytes]) -> None:
        """Take the embedder's vectors for rows that are already here."""
        if vectors and not self.embeddings.size:
            self.embeddings = np.zeros((1, max(map(len, vectors.values()))), np.int8)
        self.embeddings = with_room(self.embeddings, self.length)
        for ref, row in self.find(vectors).items():
            if len(vectors[ref]) == self.embeddings.shape[1]:
                self.embeddings[row] = np.frombuffer(vectors[ref], np.int8)

    def remove(self, refs: Collection[Ref]) -> None:
        """Blank the rows of these, and drop the words and names that only they held."""
        for row in self.find(refs).values():
            entry = self.rows[row]
            self._remove_words(row, int(entry["first_word"]), int(entry["words"]))
            self.speakers.remove(int(entry["speaker"]))
            self.rows[row], self.vectors[row] = self.rows[0], 0
            self.embeddings[row : row + 1] = 0
            self.kept -= 1

    def _add(self, row: int, item: Message | Memory) -> Floats:
        """Fill in a row, and return the sum of its words' vectors."""
        features = features_of(item.text, self.speakers.by_start)
        known = len(self.vocabulary.words)
        words = self._add_words(row, features.words)
        names = self.speakers.by_name.keys() & features.words.keys()
        if isinstance(item, Message):
            named = {person for name in names for person in self.speakers.by_name[name]}
            placed = self.links.place(row, item, named)
            speaker, time = placed.speaker, placed.time
        else:
            placed = self.links.place_alone(row)
            speaker, time = item.person_id or NOBODY, item.stated_at.timestamp()
        # Greeting somebody by name says nothing of the topic.
        greeted = {name for name in names if name.capitalize() in item.text}
        weights = [0 if word.text in greeted else word.weight for word in words]
        self.rows[row] = (
            *(item.id, time, speaker, len(self._words), placed.conversation, len(words)),
            math.log1p(len(self.vocabulary.words) - known),
            sum(weights) / (len(words) + 2),
            *(
                features.about_self,
                placed.turn,
                features.has_time,
                features.has_number,
                features.has_name,
            ),
            *(True, KINDS.index(item.ref.kind)),
        )
        self._words += words
        vectors = self.vocabulary.vectors.take([word.slot for word in words], axis=0)
        return np.array(weights, np.float32) @ vectors

    def _add_words(self, row: int, marked: dict[str, int]) -> list[Word]:
        known = self.vocabulary.words
        words = [known.get(text) or self.vocabulary.add(text) for text in marked]
        for word, mark in zip(words, marked.values(), strict=True):
            word.occurrences.append(row << ROW_SHIFT | mark)
        return words

    def _remove_words(self, row: int, first: int, count: int) -> None:
        for word in filter(None, self._words[first : first + count]):
            del word.occurrences[bisect_left(word.occurrences, row << ROW_SHIFT)]
            if not word.occurrences:
                self.vocabulary.drop(word)
        self._words[first : first + count] = [None] * count
