"""An index of messages and memories that share the same visibility.

A search reads only its audience's segments, so hidden rows affect neither its speed nor its scores.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from time import sleep
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import Floats, Rows, with_room
from bot.recall.index.features import IN_QUESTION, features_of
from bot.recall.index.postings import Vocabulary
from bot.recall.index.reply_links import Links, Placed
from bot.recall.index.row_vectors import RowVectors
from bot.recall.index.speakers import NOBODY, Speakers
from bot.recall.word_vectors import WordVectors
from bot.records import Kind, Memory, Message, Ref

KINDS = tuple(Kind)
WORD_SHIFT = 2
"""An occurrence is one integer: the word's number, then the `_GREETED` and `IN_QUESTION` bits."""
_GREETED = IN_QUESTION << 1

_ROW = np.dtype(
    [("id", "i8"), ("time", "f8"), ("speaker", "i8"), ("first_word", "i4"), ("conversation", "i4")]
    + [("channel", "i4")]
    + [(name, "f4") for name in ("words", "new_words", "telling", "about_self", "turn")]
    + [(name, "?") for name in ("has_time", "has_number", "has_name", "kept")]
    + [("kind", "i1")],
    align=True,
)
_PLACE = ["speaker", "conversation", "turn", "time"]
_YIELD_EVERY = 8
_USUAL_WORDS = 24
_GIST_WORDS = 2000  # A long Chinese text has 80,000, whose vectors would take 100 MB.
_BYTES_PER_ROW = 40
_BYTES_PER_OCCURRENCE = 9


def ref_of(key: int) -> Ref:
    return Ref(KINDS[key % len(KINDS)], key // len(KINDS))


class Segment:
    """Rows, their words and their links. Row 0 is a blank that every missing link points to."""

    def __init__(self, word_vectors: WordVectors) -> None:
        self.vocabulary = Vocabulary(word_vectors)
        self.speakers = Speakers()
        self.links = Links()
        self.rows = np.zeros(1, _ROW)
        self.vectors = RowVectors(self._gists)
        self.embeddings = np.zeros((1, 0), np.int8)
        """The optional embedder's vectors. A row that has none yet is zero, or past the end."""
        self.length = 1
        self.kept = 0
        self._occurrences = np.zeros(1, np.uint32)
        self.occurrence_count = 0
        self.last_ids: Counter[Kind] = Counter()

    @property
    def size(self) -> int:
        """The approximate size in bytes."""
        arrays = (
            self.rows[: self.length].nbytes
            + self.vectors.size(self.length)
            + self.embeddings[: self.length].nbytes
        )
        occurrences = _BYTES_PER_OCCURRENCE * self.occurrence_count
        return arrays + _BYTES_PER_ROW * self.length + self.vocabulary.size + occurrences

    def ref(self, row: int) -> Ref:
        return Ref(KINDS[self.rows["kind"][row]], int(self.rows["id"][row]))

    def keys(self, rows: Rows) -> NDArray[np.int64]:
        """Return one number for each row's kind and id, which `ref_of` reads."""
        keys: NDArray[np.int64] = self.rows["id"][rows] * len(KINDS) + self.rows["kind"][rows]
        return keys

    def find(self, refs: Collection[Ref]) -> dict[Ref, int]:
        """Return the row of each reference that is in this segment."""
        rows = self.places_of(refs, self.rows[: self.length])
        return {self.ref(row): row for row in rows.tolist()}

    def places_of(self, refs: Collection[Ref], entries: NDArray[Any]) -> Rows:
        """Return the indexes of `refs` in `entries`. Refs newer than the segment are skipped."""
        old = [ref for ref in refs if ref.id <= self.last_ids[ref.kind]]
        if not old:
            return np.zeros(0, np.intp)
        keys = [ref.id * len(KINDS) + KINDS.index(ref.kind) for ref in old]
        return np.flatnonzero(np.isin(entries["id"] * len(KINDS) + entries["kind"], keys))

    def occurrences_in(self, entries: NDArray[Any]) -> tuple[Rows, NDArray[np.uint32]]:
        """Return the word occurrences in `entries`: each one's entry index, and its value."""
        counts = entries["words"].astype(np.intp)
        skipped = entries["first_word"] - (counts.cumsum() - counts)
        places = np.arange(len(entries)).repeat(counts)
        if not skipped.any():  # As for a whole segment in which nothing was changed.
            return places, self._occurrences[: len(places)]
        return places, self._occurrences.take(skipped.take(places) + np.arange(len(places)))

    def holds_more_than(self, refs: Collection[Ref]) -> bool:
        """Return whether the segment has any rows besides `refs`."""
        return self.kept > len(refs) or self.kept > len(self.find(refs))

    def add(self, items: Sequence[Message | Memory]) -> None:
        """Index new items. A conversation's messages must be in the order they were written."""
        refs = [item.ref for item in items]
        indexed = self.find(refs)
        items = [item for item, ref in zip(items, refs, strict=True) if ref not in indexed]
        if not items:
            return
        start, end = self.length, self.length + len(items)
        for row, item in enumerate(items, start):
            self.speakers.add(row, item)
        for kind, item_id in refs:
            self.last_ids[kind] = max(self.last_ids[kind], item_id)
        self.rows = with_room(self.rows, end)
        self._write(dict(enumerate(items, start)))
        self.length = end
        self.kept += len(items)

    def reserve(self, rows: int) -> None:
        """Make room for more rows at once, since growing by steps copies everything many times."""
        self.rows = with_room(self.rows, self.length + rows)
        self.links.table = with_room(self.links.table, self.length + rows)
        occurrences = self.occurrence_count + rows * _USUAL_WORDS
        self._occurrences = with_room(self._occurrences, occurrences)

    def add_occurrences(self, occurrences: NDArray[Any]) -> None:
        start = self.occurrence_count
        self.occurrence_count += len(occurrences)
        self._occurrences = with_room(self._occurrences, self.occurrence_count)
        self._occurrences[start : self.occurrence_count] = occurrences

    def update(self, items: Sequence[Message | Memory]) -> None:
        """Index the new text of those items that are here. Each keeps its row and its links."""
        rows = self.find([item.ref for item in items])
        for item in items:
            if row := rows.get(item.ref):
                old_words, new_words = self._take_words(row), float(self.rows["new_words"][row])
                self._write({row: item})
                # Only now, so that a word in both texts keeps its number and its vector.
                for word in old_words:
                    self.vocabulary.remove_row(word, row)
                self.rows["new_words"][row] = new_words

    def resume(self, messages: Sequence[Message]) -> None:
        """Let new messages link to these, the last of a block."""
        start = max(0, self.length - 2 * len(messages))
        places = self.places_of(
            [message.ref for message in messages], self.rows[start : self.length]
        )
        rows = {self.ref(row): row for row in (start + places).tolist()}
        for message in messages:
            if row := rows.get(message.ref):
                self.links.resume(self._placed(row), message)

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
            for word in self._take_words(row):
                self.vocabulary.remove_row(word, row)
            self.speakers.remove(row, int(self.rows["speaker"][row]))
            self.rows[row] = self.rows[0]
            self.kept -= 1

    def _take_words(self, row: int) -> list[int]:
        """Erase a row's occurrences and vector, and return its words."""
        first, count = int(self.rows["first_word"][row]), int(self.rows["words"][row])
        words: list[int] = (self._occurrences[first : first + count] >> WORD_SHIFT).tolist()
        self._occurrences[first : first + count] = 0
        self.vectors.discard(row)
        self.embeddings[row : row + 1] = 0
        return words

    def _placed(self, row: int) -> Placed:
        speaker, conversation, turn, time = self.rows[row][_PLACE].item()
        return Placed(row, speaker, conversation, 0, int(turn), time)

    def _gists(self, rows: Rows) -> Floats:
        """Return the weighted sum of each row's word vectors."""
        entries = self.rows[rows]
        entries["words"] = np.minimum(entries["words"], _GIST_WORDS)
        _, occurrences = self.occurrences_in(entries)
        lengths = entries["words"].astype(np.intp).tolist()
        return self.vocabulary.gists(occurrences >> WORD_SHIFT, self._weights(occurrences), lengths)

    def _write(self, items: Mapping[int, Message | Memory]) -> None:
        """Fill in these rows. Those that are new are linked to their neighbours."""
        entries, texts, marks = [], list[str](), list[int]()
        for row, item in items.items():
            features = features_of(item.text, self.speakers.by_start)
            names = self.speakers.by_name.keys() & features.words.keys()
            placed = self._placed(row) if row < self.length else self._place(row, item, names)
            # Greeting somebody by name says nothing of the topic.
            for name in names:
                features.words[name] |= _GREETED * (name.capitalize() in item.text)
            entries.append(
                (
                    *(item.id, placed.time, placed.speaker, self.occurrence_count + len(texts)),
                    *(placed.conversation, item.channel_id, len(features.words), 0, 0),
                    *(features.about_self, placed.turn),
                    *(features.has_time, features.has_number, features.has_name),
                    *(True, KINDS.index(item.ref.kind)),
                )
            )
            texts += features.words
            marks += features.words.values()
            if row % _YIELD_EVERY == 0:
                # NumPy releases the GIL too briefly for the event loop to acquire it.
                sleep(0)
        rows, table = np.fromiter(items, np.intp), np.array(entries, _ROW)
        places, known = (
            np.arange(len(rows)).repeat(table["words"].astype(np.intp)),
            len(self.vocabulary),
        )
        words = self.vocabulary.add_rows(texts, rows[places].tolist())
        occurrences = words << WORD_SHIFT | np.array(marks, np.uint32)
        self.add_occurrences(occurrences)
        distinct, first_uses = np.unique(words, return_index=True)
        new_words = np.bincount(places[first_uses[distinct >= known]], minlength=len(rows))
        table["new_words"] = np.log1p(new_words)
        weights = np.bincount(places, self._weights(occurrences), len(rows))
        table["telling"] = weights / (table["words"] + 2)
        self.rows[rows] = table

    def _weights(self, occurrences: NDArray[np.uint32]) -> Floats:
        words = occurrences >> WORD_SHIFT
        weights: Floats = np.frombuffer(self.vocabulary.weights, np.float32)[words]
        weights[occurrences & _GREETED > 0] = 0
        return weights

    def _place(self, row: int, item: Message | Memory, names: set[str]) -> Placed:
        if isinstance(item, Message):
            named = {person for name in names for person in self.speakers.by_name[name]}
            return self.links.place(row, item, named)
        alone = self.links.place_alone(row)
        return alone._replace(speaker=item.person_id or NOBODY, time=item.stated_at.timestamp())
