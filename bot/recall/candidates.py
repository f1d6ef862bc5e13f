"""Chooses the rows of a large shelf that are worth scoring, so that a search takes a bounded time.

They are the rows that hold the query's most telling words, the messages around those, and the
latest by its subjects and from its dates. A small shelf is scored whole.
"""

import math
from collections.abc import Sequence

import numpy as np

from bot.recall.arrays import Floats, Rows, joined
from bot.recall.dates import seconds_since
from bot.recall.index.postings import Alike
from bot.recall.index.reply_links import AFTER, BEFORE, REACH
from bot.recall.index.segment import Segment
from bot.recall.query import Reading

SCORED_WHOLE = 6000

_OCCURRENCES_READ = 30_000
_LATEST_OF_A_WORD = 10_000
_BEST_BY_WORDS = 300
_BY_EACH_CUE = 1000
_CUED_FACTOR = 2


def worth_scoring(
    segment: Segment, reading: Reading, alike: Sequence[Alike], nearness: Floats | None
) -> Rows:
    """Return row numbers in their order, starting with the blank row."""
    if segment.length <= SCORED_WHOLE:
        return np.arange(segment.length)
    people = set().union(*reading.subjects)
    theirs = [segment.speakers.rows_by[one] for one in people if one in segment.speakers]
    cued = [joined(theirs), _in_dates(segment, reading)]
    rows, scores = _by_words(segment, reading, alike)
    for some in cued:
        scores[np.isin(rows, some)] *= _CUED_FACTOR
    best = rows[_highest(scores, _BEST_BY_WORDS)]
    chosen = [np.zeros(1, np.intp), _with_neighbours(segment, best)]
    chosen += [np.sort(some)[-_BY_EACH_CUE:] for some in cued]
    chosen.append(np.arange(segment.length - _BY_EACH_CUE, segment.length))
    if nearness is not None:
        chosen.append(_highest(nearness, _BY_EACH_CUE))
    return _distinct(np.concatenate(chosen))


def spread(segment: Segment, words: Alike) -> float:
    """Count a term's occurrences on a whole shelf, a loose match as a fraction of one."""
    rows_with = segment.vocabulary.rows_with
    return sum(likeness**2 * len(rows_with[word]) for word, likeness in words.items())


def _by_words(segment: Segment, reading: Reading, alike: Sequence[Alike]) -> tuple[Rows, Floats]:
    """Score rows roughly, from the most telling words down, as far as there is time to read."""
    worth: dict[int, float] = {}
    for emphasis, words in zip(reading.emphasis.tolist(), alike, strict=True):
        rarity = math.log1p(segment.length / (1 + spread(segment, words)))
        for word, likeness in words.items():
            worth[word] = worth.get(word, 0) + emphasis * rarity * likeness**2
    lists, values, room = [], [], _OCCURRENCES_READ
    for word in sorted(worth, key=lambda word: -worth[word]):
        if room > 0:
            lists.append(segment.vocabulary.rows_with[word][-_LATEST_OF_A_WORD:])
            values.append(worth[word])
            room -= len(lists[-1])
    rows, places = np.unique(joined(lists), return_inverse=True)
    each = np.repeat(values, np.array([len(one) for one in lists], np.intp))
    return rows, np.bincount(places, each).astype(np.float32)


def _in_dates(segment: Segment, reading: Reading) -> Rows:
    if not reading.spans:
        return np.zeros(0, np.intp)
    return np.flatnonzero(seconds_since(reading.spans, segment.rows["time"][: segment.length]) < 0)


def _with_neighbours(segment: Segment, rows: Rows) -> Rows:
    links = segment.links.table
    found = [rows, links[rows].ravel().astype(np.intp)]
    for direction in (BEFORE, AFTER):
        step = rows
        for _ in range(REACH):
            found.append(step := links[step, direction])
    return np.concatenate(found)


def _highest(scores: Floats, count: int) -> Rows:
    if len(scores) <= count:
        return np.arange(len(scores))
    return np.argpartition(scores, -count)[-count:]


def _distinct(rows: Rows) -> Rows:
    """As `np.unique`, which hashes and is several times slower."""
    rows = np.sort(rows)
    return rows[np.diff(rows, prepend=-1) > 0]
