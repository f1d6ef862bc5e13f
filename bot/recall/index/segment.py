"""An index of messages and memories that share the same visibility.

A search reads only its audience's segments, so hidden rows affect neither its speed nor its scores.
"""

import math
from array import array
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from time import sleep
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import Floats, Rows, as_bytes, unit, with_room
from bot.recall.index.features import features_of
from bot.recall.index.postings import Vocabulary
from bot.recall.index.reply_links import Links
from bot.recall.index.speakers import NOBODY, Speakers
from bot.recall.word_vectors import DIMENSIONS, WordVectors
from bot.records import Kind, Memory, Message, Ref

KINDS = tuple(Kind)
WORD_SHIFT = 1
"""An occurrence is one integer: the word's number, and then the `IN_QUESTION` bit."""

_ROW = np.dtype(
    [("id", "i8"), ("time", "f8"), ("speaker", "i8"), ("first_word", "i4"), ("conversation", "i4")]
    + [("channel", "i4")]
    + [(name, "f4") for name in ("words", "new_words", "telling", "about_self", "turn")]
    + [(name, "?") for name in ("has_time", "has_number", "has_name", "kept")]
    + [("kind", "i1")],
    align=True,
)
_BYTES_PER_ROW = 40
_BYTES_PER_OCCURRENCE = 9


class Segment:
    """Rows, their words and their links. Row 0 is a blank that every missing link points to."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self.vocabulary = Vocabulary(word_vectors)
        self.speakers = Speakers()
        self.links = Links()
        self.rows = np.zeros(1, _ROW)
        self.vectors = np.zeros((1, DIMENSIONS), np.int8)
        self.embeddings = np.zeros((1, 0), np.int8)
        """The optional embedder's vectors. A row that has none yet is zero, or past the end."""
        self.length = 1
        self.kept = 0
        self._occurrences = array("I")
        self._last_ids: Counter[Kind] = Counter()

    @property
    def size(self) -> int:
        """The approximate size in bytes."""
        arrays = self.rows.nbytes + self.vectors.nbytes + self.embeddings.nbytes
        occurrences = _BYTES_PER_OCCURRENCE * len(self._occurrences)
        return arrays + _BYTES_PER_ROW * self.length + self.vocabulary.size + occurrences

    def ref(self, row: int) -> Ref:
        return Ref(KINDS[self.rows["kind"][row]], int(self.rows["id"][row]))

    def find(self, refs: Collection[Ref]) -> dict[Ref, int]:
        """Return the row of each reference that is in this segment."""
        rows = self.places_of(refs, self.rows[: self.length])
        return {self.ref(row): row for row in rows.tolist()}

    def places_of(self, refs: Collection[Ref], entries: NDArray[Any]) -> Rows:
        """Return the indexes of `refs` in `entries`. Refs newer than the segment are skipped."""
        old = [ref for ref in refs if ref.id <= self._last_ids[ref.kind]]
        if not old:
            return np.zeros(0, np.intp)
        keys = [ref.id * len(KINDS) + KINDS.index(ref.kind) for ref in old]
        return np.flatnonzero(np.isin(entries["id"] * len(KINDS) + entries["kind"], keys))

    def occurrences_in(self, entries: NDArray[Any]) -> tuple[Rows, NDArray[np.uint32]]:
        """Return the word occurrences in `entries`: each one's entry index, and its value."""
        counts = entries["words"].astype(np.intp)
        skipped = entries["first_word"] - (counts.cumsum() - counts)
        places = np.arange(len(entries)).repeat(counts)
        occurrences = np.frombuffer(self._occurrences, np.uint32)
        return places, occurrences.take(skipped.take(places) + np.arange(len(places)))

    def holds_more_than(self, refs: Collection[Ref]) -> bool:
        """Return whether the segment has any rows besides `refs`."""
        return self.kept > len(refs) or self.kept > len(self.find(refs))

    def add(self, items: Sequence[Message | Memory]) -> None:
        """Index new items. A conversation's messages must be in the order they were written."""
        indexed = self.find([item.ref for item in items])
        items = [item for item in items if item.ref not in indexed]
        start, end = self.length, self.length + len(items)
        for row, item in enumerate(items, start):
            self.speakers.add(row, item)
            self._last_ids[item.ref.kind] = max(self._last_ids[item.ref.kind], item.id)
        self.rows, self.vectors = with_room(self.rows, end), with_room(self.vectors, end)
        gists = np.zeros((len(items), DIMENSIONS), np.float32)
        for at, item in enumerate(items):
            gists[at] = self._add(start + at, item)
            if at % 2:
                # NumPy releases the GIL too briefly for the event loop to acquire it.
                sleep(0)
        self.vectors[start:end] = as_bytes(unit(gists))
        self.length = end
        self.kept += len(items)

    def embed(self, vectors: Mapping[Ref, bytes]) -> None:
        """Store the embedder's vectors for rows that are already indexed."""
        if vectors and not self.embeddings.size:
            self.embeddings = np.zeros((1, max(map(len, vectors.values()))), np.int8)
        self.embeddings = with_room(self.embeddings, self.length)
        for ref, row in self.find(vectors).items():
            if len(vectors[ref]) == self.embeddings.shape[1]:
                self.embeddings[row] = np.frombuffer(vectors[ref], np.int8)

    def remove(self, refs: Collection[Ref]) -> None:
        """Blank these rows, and drop the words and names that only they contained."""
        for row in self.find(refs).values():
            entry = self.rows[row]
            first = int(entry["first_word"])
            for at in range(first, first + int(entry["words"])):
                self.vocabulary.remove_row(self._occurrences[at] >> WORD_SHIFT, row)
                self._occurrences[at] = 0
            self.speakers.remove(row, int(entry["speaker"]))
            self.rows[row], self.vectors[row] = self.rows[0], 0
            self.embeddings[row : row + 1] = 0
            self.kept -= 1

    def _add(self, row: int, item: Message | Memory) -> Floats:
        """Fill in a row, and return the sum of its words' vectors."""
        features = features_of(item.text, self.speakers.by_start)
        vocabulary, known = self.vocabulary, len(self.vocabulary)
        words = [vocabulary.add_row(text, row) for text in features.words]
        names = self.speakers.by_name.keys() & features.words.keys()
        if isinstance(item, Message):
            named = {person for name in names for person in self.speakers.by_name[name]}
            placed = self.links.place(row, item, named)
            speaker, time = placed.speaker, placed.time
        else:
            placed = self.links.place_alone(row)
            speaker, time = item.person_id or NOBODY, item.stated_at.timestamp()
        # Greeting somebody by name says nothing of the topic.
        greeted = {vocabulary.numbers[name] for name in names if name.capitalize() in item.text}
        weights = [0 if word in greeted else vocabulary.weights[word] for word in words]
        self.rows[row] = (
            *(item.id, time, speaker, len(self._occurrences), placed.conversation),
            *(item.channel_id, len(words)),
            math.log1p(len(vocabulary) - known),
            sum(weights) / (len(words) + 2),
            *(features.about_self, placed.turn),
            *(features.has_time, features.has_number, features.has_name),
            *(True, KINDS.index(item.ref.kind)),
        )
        marked = zip(words, features.words.values(), strict=True)
        self._occurrences.extend([word << WORD_SHIFT | mark for word, mark in marked])
        return vocabulary.gist(words, weights)
