"""Ranking signals that compare a shortlisted row with the rows that the first pass liked best.

Evidence comes in groups: it is near other evidence, and shares its rare words.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import Floats, Rows
from bot.recall.cues import Signals
from bot.recall.index.features import IN_QUESTION
from bot.recall.index.reply_links import AFTER, PROMPT
from bot.recall.index.segment import WORD_SHIFT
from bot.recall.matches import Matches, Scale

_LEAST_ODDS = -12
_NEARBY_ROWS = 3


def feedback_signals(match: Matches, scale: Scale, rows: Rows, odds: Floats) -> Signals:
    """`odds` is the first pass's log probability for each of the match's rows."""
    liked = 1 - np.maximum(odds, _LEAST_ODDS) / _LEAST_ODDS
    liked[0] = 0
    chances = np.exp(odds[rows])
    own = match.anywhere[:, rows]
    claims = own**2 * chances
    claims /= claims.sum(axis=1, keepdims=True) + 1e-3
    return {
        "liked": liked[rows],
        "liked_prompt": liked[match.links[rows, PROMPT]],
        "liked_next": liked[match.links[rows, AFTER]],
        "liked_nearby": np.sqrt(_closeness(match, rows) @ chances),
        # High for the best row that has a term, so that each part of a question is answered.
        "best_for_its_words": np.sqrt(scale.in_messages @ (own * claims)),
        **_wording(match, rows, chances),
    }


def _closeness(match: Matches, rows: Rows) -> Floats:
    """Return a row-by-row table that falls with distance, and is 0 across conversations."""
    numbers, conversations = match.numbers[rows].astype(np.float32), match.conversations[rows]
    distances = np.minimum(np.abs(numbers[:, None] - numbers), 20 * _NEARBY_ROWS)
    closeness: Floats = np.exp(distances / -_NEARBY_ROWS)
    closeness *= conversations[:, None] == conversations
    np.fill_diagonal(closeness, 0)
    return closeness


def _wording(match: Matches, rows: Rows, chances: Floats) -> Signals:
    """Describe all of each row's words, including those that are not in the query."""
    entries = match.rows[rows]
    places, occurrences = match.segment.occurrences_in(entries)
    words = (occurrences >> WORD_SHIFT).astype(np.intp)

    def by_row(values: NDArray[Any]) -> Floats:
        return np.bincount(places, values, len(rows)).astype(np.float32)

    rarity = np.log(len(match.rows) / match.word_counts[words]) / math.log(len(match.rows) + 1)
    weights = rarity / np.sqrt(by_row(rarity**2) + 1)[places]
    votes = weights * chances[places]
    of_others = (np.bincount(words, votes)[words] - votes).clip(min=0)
    in_query = match.likeness[words]
    return {
        "rarity": by_row(rarity) / (entries["words"] + 2),
        "asking": by_row((occurrences & IN_QUESTION) > 0) / np.maximum(entries["words"], 1),
        "on_topic": by_row(in_query) / (entries["words"] + 2),
        "words_together": np.log1p(by_row(_adjacent(in_query * rarity, places))),
        "words_of_the_liked": np.sqrt(by_row(weights * of_others * (in_query == 0))),
    }


def _adjacent(values: Floats, places: Rows) -> Floats:
    """Return, for each word, the lesser of its value and that of the word before it in its row."""
    both = np.zeros_like(values)
    both[1:] = np.minimum(values[1:], values[:-1]) * (places[1:] == places[:-1])
    return both
