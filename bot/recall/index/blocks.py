"""The stored form of the index: a block is a run of a segment's rows, as ready-made arrays.

A block has its own vocabulary and row numbers, so it holds no word of any other row, and can be
deleted and built again alone. It refers to the messages just before it, its context, by id.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bot.recall.arrays import Rows, with_room
from bot.recall.index.postings import WordTable
from bot.recall.index.segment import KINDS, WORD_SHIFT, Segment
from bot.recall.word_vectors import WordVectors
from bot.records import Memory, Message

CONTEXT = 500
"""How many earlier messages a block's own can be linked to."""

_MARKS = (1 << WORD_SHIFT) - 1


class _Block(NamedTuple):
    """In `links`, 0 is the blank row, the context comes next, and then the block's own rows."""

    rows: NDArray[np.uint8]
    occurrences: NDArray[Any]
    links: NDArray[Any]
    context_ids: NDArray[np.int64]
    context_conversations: NDArray[np.int32]
    word_rows: NDArray[Any]
    word_row_counts: NDArray[Any]
    people: NDArray[Any]
    person_rows: NDArray[Any]
    person_row_counts: NDArray[Any]
    names: NDArray[np.uint8]
    """JSON: pairs of a person's id and a name."""


class BlockBuilder:
    """Indexes items for one block, given the messages and speakers that come before them."""

    def __init__(
        self,
        word_vectors: WordVectors,
        context: Sequence[Message],
        names: Iterable[tuple[int, str]],
    ) -> None:
        self.segment = Segment(word_vectors)
        for person_id, name in names:
            self.segment.speakers.add_name(person_id, name)
        self.segment.add(context)
        self.names: set[tuple[int, str]] = set()
        self._start, self._first_word = self.segment.length, self.segment.occurrence_count

    def __len__(self) -> int:
        return self.segment.length - self._start

    def add(self, items: Sequence[Message | Memory]) -> None:
        self.segment.add(items)
        said = (item for item in items if isinstance(item, Message))
        self.names |= {(message.person_id, message.author) for message in said if message.person_id}

    def to_bytes(self) -> bytes:
        segment = self.segment
        context, rows = segment.rows[1 : self._start], segment.rows[self._start : segment.length]
        places, occurrences = segment.occurrences_in(rows)
        words, word_rows, word_row_counts = _grouped(occurrences >> WORD_SHIFT, places)
        spoken = np.flatnonzero(rows["speaker"] > 0)
        renumbered = np.searchsorted(words, occurrences >> WORD_SHIFT) << WORD_SHIFT
        rows = rows.copy()
        rows["first_word"] -= self._first_word
        block = _Block(
            rows.view(np.uint8),
            _narrowed(renumbered | occurrences & _MARKS),
            _narrowed(segment.links.table[: segment.length]),
            context["id"].copy(),
            context["conversation"].copy(),
            word_rows,
            word_row_counts,
            *_grouped(rows["speaker"][spoken], spoken),
            np.frombuffer(json.dumps(sorted(self.names)).encode(), np.uint8),
        )
        return safetensors.numpy.save(block._asdict() | segment.vocabulary.table(words)._asdict())


def load_block(segment: Segment, data: bytes) -> None:
    """Append a block to a segment, which must have none of its items."""
    arrays = safetensors.numpy.load(data)
    table = WordTable(*map(arrays.pop, WordTable._fields))
    block = _Block(**arrays)
    start, known = segment.length, len(segment.vocabulary)
    end = start + len(block.rows) // segment.rows.itemsize
    segment.rows = with_room(segment.rows, end)
    rows = segment.rows[start:end]
    rows.view(np.uint8)[:] = block.rows
    _link(segment, block, rows)

    words = segment.vocabulary.extend(table)
    rows["first_word"] += segment.occurrence_count
    marked = words[:, None] << WORD_SHIFT | np.arange(_MARKS + 1, dtype=np.uint32)
    segment.add_occurrences(marked.take(block.occurrences))
    counts = block.word_row_counts
    segment.vocabulary.rows_with.extend(words, counts, block.word_rows, start)
    first_uses = block.word_rows[(counts.cumsum() - counts)[words >= known]]
    rows["new_words"] = np.log1p(np.bincount(first_uses, minlength=len(rows)))

    segment.speakers.rows_by.extend(block.people, block.person_row_counts, block.person_rows, start)
    for person_id, name in json.loads(block.names.tobytes()):
        segment.speakers.add_name(person_id, name)
    segment.last_ids[KINDS[rows["kind"][-1]]] = int(rows["id"][-1])
    segment.length = end
    segment.kept += len(rows)


def _link(segment: Segment, block: _Block, rows: NDArray[Any]) -> None:
    """Give a block's links and conversations the segment's numbers, and join it to its context."""
    links, start, end = segment.links, segment.length, segment.length + len(rows)
    context = _rows_of(segment, block.context_ids, rows["kind"][0])
    numbers = np.concatenate([[0], context, np.arange(start, end)], dtype=np.int32)
    table = links.table = with_room(links.table, end)
    table[start:end] = numbers.take(block.links[1 + len(context) :])
    earlier = block.links[1 : 1 + len(context)]
    table[context] = np.where(earlier > len(context), numbers[earlier], table[context])
    table[0] = 0

    own = rows["conversation"]
    conversations = np.zeros(
        max(own.max(), block.context_conversations.max(initial=0)) + 1, np.int32
    )
    found = context > 0
    conversations[block.context_conversations[found]] = segment.rows["conversation"][context[found]]
    new = np.flatnonzero(
        (np.bincount(own, minlength=len(conversations)) > 0) & (conversations == 0)
    )
    conversations[new] = np.arange(links.conversations, links.conversations + len(new))
    links.conversations += len(new)
    rows["conversation"] = conversations[own]


def _rows_of(segment: Segment, ids: NDArray[np.int64], kind: int) -> Rows:
    """Return the row of each of these recent items, or 0 if it has since been deleted."""
    start = max(0, segment.length - 2 * CONTEXT)
    recent = segment.rows[start : segment.length]
    recent_ids = recent["id"] * (recent["kind"] == kind)
    order = recent_ids.argsort(kind="stable")
    nearest = order.take(recent_ids.searchsorted(ids, sorter=order), mode="clip")
    return np.where(recent_ids[nearest] == ids, start + nearest, 0)


def _grouped(keys: NDArray[Any], rows: Rows) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Return the distinct keys, the rows in the order of their keys, and how many each key has."""
    distinct, counts = np.unique(keys, return_counts=True)
    return distinct, _narrowed(rows[np.argsort(keys, kind="stable")]), _narrowed(counts)


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """Convert whole numbers to the smallest unsigned type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))
