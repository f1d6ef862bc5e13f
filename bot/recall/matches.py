"""Where a query's terms, and words like them, occur on one shelf."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, joined, unit
from bot.recall.candidates import spread, worth_scoring
from bot.recall.index.features import IN_QUESTION
from bot.recall.index.postings import Alike
from bot.recall.index.segment import WORD_SHIFT, Segment
from bot.recall.query import Reading
from bot.records import Ref
from bot.text.words import is_pair

_STRAY_PAIR = 0.2  # A pair of characters that nobody has written mostly straddles two words.
_TINY = 1e-6


class Frequency(NamedTuple):
    """How many rows, or conversations, hold each term. A loose match counts as a fraction."""

    found: NDArray[np.float64]
    among: int

    @classmethod
    def of(cls, table: Floats, among: int, elsewhere: NDArray[np.float64]) -> "Frequency":
        """Take the occurrences that lie outside the table to be scattered evenly."""
        unread = among - table.shape[1] + _TINY
        return cls(np.vecdot(table, table) - unread * np.expm1(-elsewhere / unread), among)


class Matches:
    """Tables of term by row, holding the likeness of the row's best word for the term.

    They cover only the rows worth scoring, and count those from 0. `numbers` gives the shelf's own.
    """

    def __init__(
        self, segment: Segment, reading: Reading, skip: Collection[Ref], embedding: Floats | None
    ) -> None:
        self.segment = segment
        self.cosines = None if embedding is None else _cosines(segment, embedding)
        """For the whole shelf, by the optional embedder. Zero for a row without a vector yet."""
        alike = segment.vocabulary.alike(reading.terms, reading.directions)
        self.numbers = worth_scoring(segment, reading, alike, self.cosines)
        self.rows = segment.rows.take(self.numbers)
        self.links = self._places(segment.links.table.take(self.numbers, axis=0))
        self.conversations = np.unique(self.rows["conversation"], return_inverse=True)[1]
        self.eligible = self.rows["kept"].copy()
        self.eligible[segment.places_of(skip, self.rows)] = False
        self.nearness = None if self.cosines is None else self.cosines[self.numbers] * self.eligible

        terms, rows, asked, likeness = self._occurrences(alike)
        elsewhere = np.zeros(len(alike))
        if len(self.rows) < segment.length:
            here = np.bincount(terms, likeness**2, len(alike))
            elsewhere = ([spread(segment, words) for words in alike] - here).clip(min=0)
        likeness *= self.eligible[rows]
        self.anywhere = _best(len(alike), len(self.rows), terms, rows, likeness)
        self.stated = _best(len(alike), len(self.rows), terms, rows, likeness * ~asked)
        self.by_conversation = _best(
            len(alike), self.conversations.max() + 1, terms, self.conversations[rows], likeness
        )
        self.in_rows = Frequency.of(self.anywhere, segment.length, elsewhere)
        self.in_conversations = Frequency.of(
            self.by_conversation, segment.links.conversations, elsewhere
        )

    def naming(self, names: list[str]) -> Rows:
        """Return the rows that hold any of these names."""
        vocabulary = self.segment.vocabulary
        words = filter(None, map(vocabulary.numbers.get, names))
        places = self._places(joined(vocabulary.rows_with[word] for word in words))
        return places[places > 0]

    def _places(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """Count the shelf's rows as they are counted here. One that is not here is the blank."""
        if len(self.numbers) == self.segment.length:
            return numbers
        places = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        return np.where(self.numbers[places] == numbers, places, 0)

    def _occurrences(self, alike: list[Alike]) -> tuple[Rows, Rows, NDArray[np.bool_], Floats]:
        """List each word that is like a term: the term, its row, if only asked, its likeness."""
        words = list(set().union(*alike))
        columns = np.zeros(len(self.segment.vocabulary), np.int32)
        columns[words] = range(1, len(words) + 1)
        table = np.zeros((len(alike), len(words) + 1), np.float32)
        for term, like in enumerate(alike):
            table[term, columns[list(like)]] = list(like.values())
        rows, occurrences = self.segment.occurrences_in(self.rows)
        column = columns.take(occurrences >> WORD_SHIFT)
        wanted = np.flatnonzero(column)
        likeness = table[:, column[wanted]]
        terms, at = likeness.nonzero()
        asked = occurrences[wanted[at]] & IN_QUESTION > 0
        return terms, rows[wanted[at]], asked, likeness[terms, at]


@dataclass(frozen=True, slots=True)
class Scale:
    """What matches are measured against, taken over all that the audience may hear."""

    in_messages: Floats
    """Each term's share of the query, by its rarity."""
    in_conversations: Floats
    gist: Floats
    """The query's own vector."""
    telling: float
    """About how many rare words the query amounts to."""
    best: float
    """The largest share of the query that any one row covers."""
    usual_nearness: float
    nearness_spread: float

    @classmethod
    def of(cls, reading: Reading, matches: Sequence[Matches]) -> "Scale":
        """Weigh the terms of a query."""
        found = np.any([match.by_conversation.any(axis=1) for match in matches], axis=0)
        pairs = np.array([is_pair(term) for term in reading.terms], np.bool_)
        emphasis = reading.emphasis * np.where(pairs & ~found, _STRAY_PAIR, np.float32(1))
        messages = emphasis * _rarity([match.in_rows for match in matches])
        conversations = emphasis * _rarity([match.in_conversations for match in matches])
        shares = messages / (messages.sum() + _TINY)
        return cls(
            shares,
            conversations / (conversations.sum() + _TINY),
            unit(messages @ reading.directions),
            float(messages.sum() / np.log(2 + sum(match.segment.kept for match in matches))),
            max(_TINY, *(float((shares @ match.anywhere).max()) for match in matches)),
            *_usual_nearness(matches),
        )


def _usual_nearness(matches: Sequence[Matches]) -> tuple[float, float]:
    """The mean and deviation of the cosines, which differ from one embedder to the next."""
    known = [match.cosines[match.cosines != 0] for match in matches if match.cosines is not None]
    if sum(map(len, known)) < 2:
        return 0, 1
    cosines = np.concatenate(known)
    return float(cosines.mean()), float(cosines.std()) + _TINY


def _cosines(segment: Segment, embedding: Floats) -> Floats:
    cosines = np.zeros(segment.length, np.float32)
    if segment.embeddings.shape[1] == len(embedding):
        stored = segment.embeddings[: segment.length]
        cosines[: len(stored)] = np.einsum("ij,j->i", stored, embedding / VECTOR_SCALE)
    return cosines


def _rarity(segments: Sequence[Frequency]) -> Floats:
    """BM25's inverse frequency."""
    count, found = (
        sum(one.among for one in segments),
        np.sum([one.found for one in segments], axis=0),
    )
    rarity: Floats = np.log1p((count - found + 0.5) / (found + 0.5), dtype=np.float32)
    return rarity


def _best(height: int, width: int, terms: Rows, columns: Rows, values: Floats) -> Floats:
    table = np.zeros((height, width), np.float32)
    np.maximum.at(table.ravel(), terms * width + columns, values)
    return table
