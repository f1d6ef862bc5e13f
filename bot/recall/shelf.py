"""The index of messages and memories that are always heard together.

A search reads whole shelves and nothing else, so what an audience may not hear costs it no time
and moves none of its scores.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bot.recall.growing import with_room
from bot.recall.meanings import DIMENSIONS, Meanings, unit
from bot.recall.speakers import BOT, NOBODY, Speakers
from bot.recall.traits import traits_of
from bot.recall.vocabulary import ROW_SHIFT, Vocabulary, Word
from bot.records import Kind, Memory, Message, Ref

Rows = NDArray[np.intp]

KINDS = tuple(Kind)
VECTOR_SCALE = 127
LINKS = BEFORE, AFTER, PROMPT, RESPONSE, OWN_BEFORE, OWN_AFTER = range(6)
"""A row's neighbours: adjacent, the nearest by another speaker, and the nearest by its own."""

_ROW = np.dtype(
    [("id", "i8"), ("time", "f8"), ("speaker", "i8"), ("first_word", "i4"), ("conversation", "i4")]
    + [(name, "f4") for name in ("words", "new_words", "telling", "about_self", "turn")]
    + [(name, "?") for name in ("has_time", "has_number", "has_name", "kept")]
    + [("kind", "i1")],
    align=True,
)
_OPEN_CONVERSATIONS = 500
_BYTES_PER_OCCURRENCE = 14


@dataclass(slots=True)
class _Thread:
    """The end of a conversation, to which its next message is linked."""

    number: int
    last: int = 0
    by_post: dict[str, int] = field(default_factory=dict)
    by_speaker: dict[int, int] = field(default_factory=dict)


class Shelf:
    """Rows, their words and their links. Row 0 is a blank that every missing link points to."""

    def __init__(self, meanings: Meanings) -> None:
        self.vocabulary = Vocabulary(meanings)
        self.speakers = Speakers()
        self.rows = np.zeros(1, _ROW)
        self.links = np.zeros((1, len(LINKS)), np.int32)
        self.vectors = np.zeros((1, DIMENSIONS), np.int8)
        self.embeddings = np.zeros((1, 0), np.int8)
        """The optional embedder's vectors. A row that has none yet is zero, or past the end."""
        self.length = 1
        self.kept = 0
        self.conversations = 1
        self._words: list[Word | None] = []
        self._threads: dict[int, _Thread] = {}
        self._row_of: dict[Kind, dict[int, int]] = {kind: {} for kind in Kind}

    @property
    def size(self) -> int:
        """Roughly the bytes held."""
        arrays = sum(a.nbytes for a in (self.rows, self.links, self.vectors, self.embeddings))
        return arrays + self.vocabulary.size + _BYTES_PER_OCCURRENCE * len(self._words)

    def ref(self, row: int) -> Ref:
        """Name what a row stands for."""
        return Ref(KINDS[self.rows["kind"][row]], int(self.rows["id"][row]))

    def find(self, refs: Iterable[Ref]) -> list[int]:
        """Return the rows of those that are on this shelf."""
        return [row for ref in refs if (row := self._row_of[ref.kind].get(ref.id))]

    def add(self, items: Sequence[Message | Memory]) -> None:
        """Index new items. A conversation's messages come in the order they were written."""
        items = [item for item in items if item.id not in self._row_of[item.ref.kind]]
        needed = self.length + len(items)
        self.rows, self.links = with_room(self.rows, needed), with_room(self.links, needed)
        self.vectors = with_room(self.vectors, needed)
        for item in items:
            if item.person_id is not None:
                self.speakers.add(item.person_id, item.author if isinstance(item, Message) else "")
        for item in items:
            self._add(item)

    def embed(self, vectors: Mapping[Ref, bytes]) -> None:
        """Take the embedder's vectors for rows that are already here."""
        if vectors and not self.embeddings.size:
            self.embeddings = np.zeros((1, max(map(len, vectors.values()))), np.int8)
        self.embeddings = with_room(self.embeddings, self.length)
        for ref, vector in vectors.items():
            if len(vector) == self.embeddings.shape[1]:
                self.embeddings[self.find([ref])] = np.frombuffer(vector, np.int8)

    def remove(self, refs: Iterable[Ref]) -> None:
        """Blank the rows of these, and drop the words and names that only they held."""
        for row in set(self.find(refs)):
            ref, entry = self.ref(row), self.rows[row]
            del self._row_of[ref.kind][ref.id]
            self._remove_words(row, int(entry["first_word"]), int(entry["words"]))
            self.speakers.remove(int(entry["speaker"]))
            self.rows[row], self.vectors[row] = self.rows[0], 0
            self.embeddings[row : row + 1] = 0
            self.kept -= 1

    def _add(self, item: Message | Memory) -> None:
        row, ref = self.length, item.ref
        traits = traits_of(item.text, self.speakers.by_start)
        known = len(self.vocabulary.words)
        words = self._add_words(row, traits.words)
        if isinstance(item, Message):
            speaker, time = item.person_id or BOT, item.sent_at
            conversation, turn = self._link(row, item, speaker)
        else:
            speaker, time = item.person_id or NOBODY, item.stated_at
            conversation, turn = self._new_conversation(), 0.0
        self.rows[row] = (
            *(ref.id, time.timestamp(), speaker, len(self._words), conversation, len(words)),
            math.log1p(len(self.vocabulary.words) - known),
            sum(word.weight for word in words) / (len(words) + 2),
            *(traits.about_self, turn, traits.has_time, traits.has_number, traits.has_name),
            *(True, KINDS.index(ref.kind)),
        )
        self.vectors[row] = self._gist(words)
        self._words += words
        self._row_of[ref.kind][ref.id] = row
        self.length += 1
        self.kept += 1

    def _add_words(self, row: int, places: dict[str, int]) -> list[Word]:
        known = self.vocabulary.words
        words = [known.get(text) or self.vocabulary.add(text) for text in places]
        for word, place in zip(words, places.values(), strict=True):
            word.occurrences.append(row << ROW_SHIFT | place)
        return words

    def _remove_words(self, row: int, first: int, count: int) -> None:
        for word in filter(None, self._words[first : first + count]):
            del word.occurrences[bisect_left(word.occurrences, row << ROW_SHIFT)]
            if not word.occurrences:
                self.vocabulary.drop(word)
        self._words[first : first + count] = [None] * count

    def _gist(self, words: list[Word]) -> NDArray[np.float32]:
        """A text's vector. Greeting somebody by name says nothing of the topic."""
        topical = [word for word in words if not self.speakers.called(word.text)]
        weights = np.array([word.weight for word in topical], np.float32)
        total = weights @ self.vocabulary.vectors.take([word.slot for word in topical], axis=0)
        return np.rint(unit(total) * VECTOR_SCALE)

    def _link(self, row: int, message: Message, speaker: int) -> tuple[int, float]:
        """Join a message to what it replies to, or else to the last of its conversation."""
        thread = self._thread(message.conversation_id)
        before = thread.by_post.get(message.replies_to, thread.last)
        own_before = thread.by_speaker.get(speaker, 0)
        continues = before == own_before
        prompt = self.links[before, PROMPT] if continues else before
        self.links[row] = (before, 0, prompt, 0, own_before, 0)
        if before and (message.replies_to or not self.links[before, AFTER]):
            self.links[before, AFTER] = row
        if own_before:
            self.links[own_before, OWN_AFTER] = row
        if not continues:
            self._respond(before, row)
        thread.last = thread.by_post[message.post_id] = thread.by_speaker[speaker] = row
        return thread.number, float(self.rows["turn"][before]) + (not continues)

    def _respond(self, earlier: int, row: int) -> None:
        """Make `row` the response to the run of messages that ends at `earlier`."""
        while earlier and not self.links[earlier, RESPONSE]:
            self.links[earlier, RESPONSE] = row
            earlier = self.links[earlier, BEFORE]

    def _thread(self, conversation_id: int) -> _Thread:
        thread = self._threads.pop(conversation_id, None) or _Thread(self._new_conversation())
        self._threads[conversation_id] = thread
        if len(self._threads) > _OPEN_CONVERSATIONS:
            del self._threads[next(iter(self._threads))]
        return thread

    def _new_conversation(self) -> int:
        self.conversations += 1
        return self.conversations - 1
