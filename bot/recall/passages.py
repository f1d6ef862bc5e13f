"""Ranks the passages of documents. They have their own segments, so they never displace messages.

A passage has no speaker and no neighbours, so it is scored by the share of the query that it has,
with rare words counting most, and then by its meaning.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.recall.arrays import VECTOR_SCALE, Floats, unit
from bot.recall.index.postings import SimilarWords
from bot.recall.index.segment import Segment
from bot.recall.query import ParsedQuery
from bot.records import Ref
from bot.text.words import is_pair

SHORTLIST = 24
MIN_FOR_SEARCH = 0.15
MIN_FOR_QUESTION = 0.4
MIN_FOR_REMARK = 0.6
"""The share of the query that a passage must have. A remark seldom needs a document."""
MIN_REMARK_TERMS = 2

_SMALL_VOCABULARY = 6000
"""A larger one has nearly every term itself, and is slow to search for words of like meaning."""
_UNSEEN_WORD, _UNSEEN_PAIR = 0.5, 0.15  # Askers add words of their own.
_MIN_PASSAGES = 20  # Among fewer, a word's frequency says little.
_USUAL_WORDS = 70
_MEANING = 0.5


class RankedPassage(NamedTuple):
    """A passage, with its score and the share of the query that it has."""

    ref: Ref
    score: float
    share: float


def least_share(parsed: ParsedQuery) -> float:
    """Return how much of a message a passage must have, to go in the prompt unasked."""
    if parsed.asks or parsed.requests or parsed.looks_back:
        return MIN_FOR_QUESTION
    return MIN_FOR_REMARK if len(parsed.terms) >= MIN_REMARK_TERMS else np.inf


def rank_passages(
    segments: Sequence[Segment], parsed: ParsedQuery, least: float
) -> list[RankedPassage]:
    """Return the passages that have at least a share of the query, best first."""
    tables = [_likeness(segment, parsed) for segment in segments]
    shares = _shares(parsed, tables, sum(segment.kept for segment in segments))
    gist, ranked = unit(shares @ parsed.directions), list[RankedPassage]()
    for segment, table in zip(segments, tables, strict=True):
        covered = shares @ table
        rows = np.flatnonzero(covered >= least)
        if parsed.filters.is_filtered:
            rows = rows[parsed.filters.allows(segment.rows[rows])]
        # As in BM25: a long passage has many words by chance.
        scores = covered[rows] / (0.9 + 0.1 * segment.rows["words"][rows] / _USUAL_WORDS)
        best = np.argsort(scores, kind="stable")[::-1][:SHORTLIST]
        rows, scores = rows[best], scores[best]
        scores += _MEANING * (segment.vectors[rows] @ gist) / VECTOR_SCALE
        ranked += map(
            RankedPassage, map(segment.ref, rows.tolist()), scores.tolist(), covered[rows].tolist()
        )
    return sorted(ranked, key=lambda found: -found.score)[:SHORTLIST]


def _likeness(segment: Segment, parsed: ParsedQuery) -> Floats:
    """Return a term-by-row table of how similar each row's best word is to each term."""
    table = np.zeros((len(parsed.terms), segment.length), np.float32)
    for of_term, words in zip(table, _similar_words(segment, parsed), strict=True):
        for word, likeness in sorted(words.items(), key=lambda entry: entry[1]):
            of_term[np.frombuffer(segment.vocabulary.rows_with[word], np.uint32)] = likeness
    return table


def _similar_words(segment: Segment, parsed: ParsedQuery) -> list[SimilarWords]:
    vocabulary = segment.vocabulary
    if len(vocabulary) > _SMALL_VOCABULARY:
        inflections = [vocabulary.inflections(term) for term in parsed.terms]
        if 2 * sum(map(bool, inflections)) > len(inflections):
            return inflections
    return vocabulary.alike(parsed.terms, parsed.directions)


def _shares(parsed: ParsedQuery, tables: Sequence[Floats], passages: int) -> Floats:
    found = np.sum([np.vecdot(table, table) for table in tables], axis=0)
    unseen = np.array([_UNSEEN_PAIR if is_pair(term) else _UNSEEN_WORD for term in parsed.terms])
    weights = parsed.emphasis * np.log1p((passages + _MIN_PASSAGES) / (found + 1))
    weights *= unseen + (1 - unseen) * found.clip(max=1)
    shares: Floats = (weights / weights.sum()).astype(np.float32)
    return shares
