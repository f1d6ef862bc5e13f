"""Finds where a query's terms, and similar words, occur in one segment."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import VECTOR_SCALE, Floats, Rows, joined, unit
from bot.recall.candidates import select_rows, term_frequency
from bot.recall.index.features import IN_QUESTION
from bot.recall.index.postings import SimilarWords
from bot.recall.index.reply_links import PROMPT
from bot.recall.index.segment import WORD_SHIFT, Segment
from bot.recall.query import ParsedQuery
from bot.records import Ref
from bot.text.words import is_pair

EXACT = 0.99
"""Above this similarity, a word is the term itself or an inflection of it."""
_UNSEEN_PAIR = 0.2  # A character pair that is not in the index usually spans two words.
_EPSILON = 1e-6


class Frequency(NamedTuple):
    """How many rows or conversations contain each term. An inexact match counts as a fraction."""

    found: NDArray[np.float64]
    among: int

    @classmethod
    def of(cls, table: Floats, among: int, elsewhere: NDArray[np.float64]) -> "Frequency":
        """Count matches, assuming that those outside the table are spread evenly."""
        unread = among - table.shape[1] + _EPSILON
        return cls(np.vecdot(table, table) - unread * np.expm1(-elsewhere / unread), among)


class Matches:
    """Term-by-row tables of how similar each row's best word is to each term.

    They cover only the candidate rows, indexed from 0. `numbers` maps those to segment rows.
    """

    def __init__(
        self, segment: Segment, parsed: ParsedQuery, skip: Collection[Ref], embedding: Floats | None
    ) -> None:
        self.segment = segment
        self.directions = parsed.directions
        self.cosines = None if embedding is None else _cosines(segment, embedding)
        """The embedder's similarity for every segment row. Zero if a row has no vector yet."""
        alike = segment.vocabulary.alike(parsed.terms, parsed.directions)
        self.numbers = select_rows(segment, parsed, alike, self.cosines)
        self.rows = segment.rows.take(self.numbers)
        self.links = self._indexes(segment.links.table.take(self.numbers, axis=0))
        self.conversations = _renumbered(self.rows["conversation"])
        readable = self.rows["kept"].copy()
        readable[segment.places_of(skip, self.rows)] = False
        # A row that is filtered out is still context: it may be the question that a result answers.
        self.eligible = readable & parsed.filters.allows(self.rows)
        self.nearness = None if self.cosines is None else self.cosines[self.numbers] * readable

        lengths = self.rows["words"]
        self.relative_lengths = lengths / (lengths.mean() + _EPSILON)

        rows, occurrences = segment.occurrences_in(self.rows)
        words = (occurrences >> WORD_SHIFT).astype(np.intp)
        self.word_counts = np.bincount(words)
        """How many of these rows have each word of the vocabulary."""
        columns, table = _similarity_table(alike, len(segment.vocabulary))
        self.likeness = table.max(axis=0, initial=0)[columns]
        """Each word's similarity to the term that is most like it."""
        wanted = np.flatnonzero((columns > 0).take(words))
        similarity = table[:, columns[words[wanted]]]
        terms, at = similarity.nonzero()
        similarity, rows = similarity[terms, at], rows[wanted[at]]
        asked = occurrences[wanted[at]] & IN_QUESTION > 0
        elsewhere = np.zeros(len(alike))
        if len(self.rows) < segment.length:
            here = np.bincount(terms, similarity**2, len(alike))
            elsewhere = ([term_frequency(segment, words) for words in alike] - here).clip(min=0)
        similarity *= readable[rows]
        self.anywhere = _max_table(len(alike), len(self.rows), terms, rows, similarity)
        self.stated = _max_table(len(alike), len(self.rows), terms, rows, similarity * ~asked)
        self.by_conversation = _max_table(
            len(alike), self.conversations.max() + 1, terms, self.conversations[rows], similarity
        )
        self.in_rows = Frequency.of(self.anywhere, segment.length, elsewhere)
        conversations = segment.links.conversations
        self.in_conversations = Frequency.of(self.by_conversation, conversations, elsewhere)

    def best_coverage(self, shares: Floats) -> float:
        """Return the largest share of the query in a possible result, or in what it answers."""
        covered = shares @ self.anywhere
        covered = np.maximum(covered, covered.take(self.links[:, PROMPT]))
        return float(covered.max(where=self.eligible, initial=0))

    def naming(self, names: list[str]) -> Rows:
        """Return the rows that contain any of these names."""
        vocabulary = self.segment.vocabulary
        words = vocabulary.find(names)
        places = self._indexes(joined(vocabulary.rows_with[word] for word in words))
        return places[places > 0]

    def _indexes(self, numbers: NDArray[Any]) -> NDArray[Any]:
        """Map segment rows to candidate indexes. Other rows map to the blank row."""
        if len(self.numbers) == self.segment.length:
            return numbers
        places = np.searchsorted(self.numbers, numbers).clip(max=len(self.numbers) - 1)
        return np.where(self.numbers[places] == numbers, places, 0)


@dataclass(frozen=True, slots=True)
class Scale:
    """Statistics that normalise matches, computed over everything visible to the audience."""

    in_messages: Floats
    """Each term's share of the query, by its rarity."""
    in_conversations: Floats
    gist: Floats
    """The query's vector."""
    telling: float
    """About how many rare words the query amounts to."""
    best: float
    """The largest share of the query that any one row covers."""
    usual_nearness: float
    nearness_spread: float
    used: NDArray[np.bool_] | bool = True
    """Whether anyone has used each term itself."""

    @classmethod
    def of(cls, reading: ParsedQuery, matches: Sequence[Matches]) -> "Scale":
        closest = np.max([match.by_conversation.max(axis=1) for match in matches], axis=0)
        pairs = np.array([is_pair(term) for term in reading.terms], np.bool_)
        emphasis = reading.emphasis * np.where(pairs & (closest == 0), _UNSEEN_PAIR, np.float32(1))
        messages = emphasis * _idf([match.in_rows for match in matches])
        conversations = emphasis * _idf([match.in_conversations for match in matches])
        shares = messages / (messages.sum() + _EPSILON)
        return cls(
            shares,
            conversations / (conversations.sum() + _EPSILON),
            unit(messages @ reading.directions),
            float(messages.sum() / np.log(2 + sum(match.segment.kept for match in matches))),
            max(_EPSILON, *(match.best_coverage(shares) for match in matches)),
            *_cosine_stats(matches),
            used=closest > EXACT,
        )


def _renumbered(values: NDArray[Any]) -> Rows:
    """Number the distinct values from 0. They come in runs, so only each run's first is sorted."""
    starts = np.flatnonzero(np.diff(values, prepend=-1))
    numbers = np.unique(values[starts], return_inverse=True)[1]
    return numbers.repeat(np.diff(starts, append=len(values)))


def _similarity_table(alike: list[SimilarWords], size: int) -> tuple[Rows, Floats]:
    """Return each word's column in a term-by-word table, and the table. Others are in column 0."""
    words = list(set().union(*alike))
    columns = np.zeros(size, np.intp)
    columns[words] = range(1, len(words) + 1)
    table = np.zeros((len(alike), len(words) + 1), np.float32)
    for term, similar in enumerate(alike):
        table[term, columns[list(similar)]] = list(similar.values())
    return columns, table


def _cosine_stats(matches: Sequence[Matches]) -> tuple[float, float]:
    """Return the mean and standard deviation of the cosines, which vary by embedder."""
    known = [match.cosines[match.cosines != 0] for match in matches if match.cosines is not None]
    if sum(map(len, known)) < 2:
        return 0, 1
    cosines = np.concatenate(known)
    return float(cosines.mean()), float(cosines.std()) + _EPSILON


def _cosines(segment: Segment, embedding: Floats) -> Floats:
    cosines = np.zeros(segment.length, np.float32)
    if segment.embeddings.shape[1] == len(embedding):
        stored = segment.embeddings[: segment.length]
        cosines[: len(stored)] = np.einsum("ij,j->i", stored, embedding / VECTOR_SCALE)
    return cosines


def _idf(frequencies: Sequence[Frequency]) -> Floats:
    """Return BM25's inverse document frequency."""
    count = sum(frequency.among for frequency in frequencies)
    found = np.sum([frequency.found for frequency in frequencies], axis=0)
    idf: Floats = np.log1p((count - found + 0.5) / (found + 0.5), dtype=np.float32)
    return idf


def _max_table(height: int, width: int, terms: Rows, columns: Rows, values: Floats) -> Floats:
    table = np.zeros((height, width), np.float32)
    np.maximum.at(table.ravel(), terms * width + columns, values)
    return table
