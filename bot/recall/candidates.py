"""Selects which rows of a large segment to score, so that search time is bounded.

Candidates are the rows with the query's most informative words, their neighbours, and the latest
rows by its subjects and in its date ranges. A small segment is scored in full.
"""

import math
from collections.abc import Sequence

import numpy as np

from bot.recall.arrays import Floats, Rows, joined
from bot.recall.dates import seconds_since
from bot.recall.index.postings import SimilarWords
from bot.recall.index.reply_links import AFTER, BEFORE, REACH, RESPONSE
from bot.recall.index.segment import Segment
from bot.recall.query import ParsedQuery

SCORED_WHOLE = 6000

_READ_BUDGET = 30_000
_MAX_ROWS_PER_WORD = 10_000
_BEST_BY_WORDS = 300
_ROWS_PER_CUE = 1000
_CUE_BOOST = 2


def select_rows(
    segment: Segment, parsed: ParsedQuery, alike: Sequence[SimilarWords], nearness: Floats | None
) -> Rows:
    """Return sorted row numbers, starting with the blank row."""
    if segment.length <= SCORED_WHOLE:
        return np.arange(segment.length)
    people = set().union(*parsed.subjects)
    by_people = [
        segment.speakers.rows_by[person] for person in people if person in segment.speakers
    ]
    cued = [joined(by_people)]
    if parsed.spans:
        times = segment.rows["time"][: segment.length]
        cued.append(np.flatnonzero(seconds_since(parsed.spans, times) < 0))
    allowed = None
    if parsed.filters.is_filtered:
        allowed = parsed.filters.allows(segment.rows[: segment.length])
        cued = [*(cue_rows[allowed[cue_rows]] for cue_rows in cued), np.flatnonzero(allowed)]
        nearness = None if nearness is None else nearness * allowed
    rows, scores = _by_words(segment, parsed, alike)
    if allowed is not None:
        wanted = allowed[rows] | allowed[segment.links.table[rows, RESPONSE]]
        rows, scores = rows[wanted], scores[wanted]
    for cue_rows in cued:
        scores[np.isin(rows, cue_rows)] *= _CUE_BOOST
    best = rows[_top(scores, _BEST_BY_WORDS)]
    chosen = [np.zeros(1, np.intp), _with_neighbours(segment, best)]
    chosen += [np.sort(cue_rows)[-_ROWS_PER_CUE:] for cue_rows in cued]
    chosen.append(np.arange(segment.length - _ROWS_PER_CUE, segment.length))
    if nearness is not None:
        chosen.append(_top(nearness, _ROWS_PER_CUE))
    return _unique(np.concatenate(chosen))


def term_frequency(segment: Segment, words: SimilarWords) -> float:
    """Count a term's occurrences in a segment. An inexact match counts as a fraction."""
    rows_with = segment.vocabulary.rows_with
    return sum(likeness**2 * rows_with.count(word) for word, likeness in words.items())


def _by_words(
    segment: Segment, parsed: ParsedQuery, alike: Sequence[SimilarWords]
) -> tuple[Rows, Floats]:
    """Score rows roughly, most informative words first, until the read budget is spent."""
    weights: dict[int, float] = {}
    for emphasis, words in zip(parsed.emphasis.tolist(), alike, strict=True):
        rarity = math.log1p(segment.length / (1 + term_frequency(segment, words)))
        for word, likeness in words.items():
            weights[word] = weights.get(word, 0) + emphasis * rarity * likeness**2
    lists, values, budget = [], [], _READ_BUDGET
    for word in sorted(weights, key=lambda word: -weights[word]):
        if budget > 0:
            lists.append(segment.vocabulary.rows_with[word][-_MAX_ROWS_PER_WORD:])
            values.append(weights[word])
            budget -= len(lists[-1])
    rows, places = np.unique(joined(lists), return_inverse=True)
    row_weights = np.repeat(values, np.array([len(posting) for posting in lists], np.intp))
    return rows, np.bincount(places, row_weights).astype(np.float32)


def _with_neighbours(segment: Segment, rows: Rows) -> Rows:
    links = segment.links.table
    found = [rows, links[rows].ravel().astype(np.intp)]
    for direction in (BEFORE, AFTER):
        step = rows
        for _ in range(REACH):
            found.append(step := links[step, direction])
    return np.concatenate(found)


def _top(scores: Floats, count: int) -> Rows:
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def _unique(rows: Rows) -> Rows:
    """Like `np.unique`, which hashes and is several times slower."""
    rows = np.sort(rows)
    return rows[np.diff(rows, prepend=-1) > 0]
