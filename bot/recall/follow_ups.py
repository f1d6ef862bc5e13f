"""Adds to the best results what they cannot be understood without.

That is the question that one answers, the answer to one that asks, and the later messages that
change it. A change may share no word with the query: "agreed, scrap the migration".
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bot.recall.arrays import Floats, Rows, joined, unit
from bot.recall.index.features import IN_QUESTION
from bot.recall.index.postings import hashes_of
from bot.recall.index.reply_links import AFTER, BEFORE, PROMPT, RESPONSE
from bot.recall.index.segment import KINDS, WORD_SHIFT, Segment
from bot.recall.matches import Matches
from bot.recall.ranking import Comparison, Ranked
from bot.records import Kind, Ref
from bot.text.lexicon import CHANGE_WORDS, REVERSAL_WORDS

_LEADING = 3  # The results that are followed up.
_MIN_ODDS = math.log(0.05)
_CHANGES_READ = 40  # For each result: this many of the next changes, and of the latest.
_CHANGES_KEPT = 2
_MIN_COSINE = 0.35
_FAINT_COSINE = 0.05
_RARE_ROWS = 6  # A word is rare if at most this many rows have it, or one row in `_RARE_AMONG`.
_RARE_AMONG = 200
_SOON = 7 * 86_400
_CHANGES, _REVERSALS = hashes_of(list(CHANGE_WORDS)), hashes_of(list(REVERSAL_WORDS))


def with_follow_ups(best: list[Ranked], comparison: Comparison) -> list[Ranked]:
    """Return the results with the follow-ups of the leading ones placed right after those."""
    leading = best[: max(_LEADING, len(comparison.part_leaders))]
    likely = {
        found.ref: found.score
        for found in leading
        if found.ref.kind is Kind.MESSAGE and found.signals["odds"] > _MIN_ODDS
    }
    added = [
        found for match in comparison.matches for found in _follow_ups(likely, match, comparison)
    ]
    later = {found.ref for found in added if found.later_word}
    ranked = {found.ref: found for found in (*added, *best)}
    order = dict.fromkeys(found.ref for found in (*leading, *added, *best))
    return [ranked[ref]._replace(later_word=True) if ref in later else ranked[ref] for ref in order]


def _follow_ups(
    scores: dict[Ref, float], match: Matches, comparison: Comparison
) -> Iterator[Ranked]:
    """Yield the follow-ups of the results in this match, each with its result's score."""
    segment = match.segment
    rows = match.numbers[segment.places_of(scores, match.rows)].tolist()
    if not rows:
        return
    changes = _messages_with(segment, _CHANGES, comparison)
    for row in sorted(rows, key=lambda row: -scores[segment.ref(row)]):
        score, exchange = scores[segment.ref(row)], _exchange(segment, row)
        for other in exchange[_allowed(segment, exchange, comparison)].tolist():
            yield Ranked(segment.ref(other), score, {})
        later = _linked(segment, row, _after(segment, row, changes))
        if not len(later) and comparison.parsed.asks_decision:
            later = _likely_reversal(segment, row, comparison)
        for other in later.tolist():
            # In another channel, a word such as "switch" is too often about something else.
            is_near = segment.rows["channel"][other] == segment.rows["channel"][row]
            is_sure = is_near or other in _messages_with(segment, _REVERSALS, comparison)
            yield Ranked(segment.ref(other), score, {}, later_word=bool(is_sure))


def _exchange(segment: Segment, row: int) -> Rows:
    """Return the question that a row answers, and the answer if it only asks."""
    prompt, response = segment.links.table[row, [PROMPT, RESPONSE]].tolist()
    places, occurrences = segment.occurrences_in(segment.rows[[prompt, row]])
    asked = occurrences & IN_QUESTION > 0
    return np.array([prompt * asked[places == 0].any(), response * asked[places == 1].all()])


def _linked(segment: Segment, row: int, rows: Rows) -> Rows:
    """Return the last of `rows` that are about a row's subject."""
    if not len(rows):
        return rows
    if len(rows) > 2 * _CHANGES_READ:
        rows = np.concatenate([rows[:_CHANGES_READ], rows[-_CHANGES_READ:]])
    links = segment.links.table
    subject = np.array([row, links[row, BEFORE], links[row, AFTER]])
    contexts = np.stack([rows, links[rows, BEFORE], links[links[rows, BEFORE], BEFORE]])
    # Being next to the subject does not make a change about it, unless it is the very next word.
    contexts[(contexts[..., None] == subject).any(axis=-1) & (rows != links[row, AFTER])] = 0
    cosines = _vectors(segment, rows) @ _vectors(segment, subject[:1])[0]
    is_linked = _share_a_rare_word(segment, subject, contexts) | (cosines > _MIN_COSINE)
    return rows.compress(is_linked)[-_CHANGES_KEPT:]


def _likely_reversal(segment: Segment, row: int, comparison: Comparison) -> Rows:
    """Return the reversal that is nearest in meaning, of those soon after in the same channel."""
    rows = _after(segment, row, _messages_with(segment, _REVERSALS, comparison))
    entry, entries = segment.rows[row], segment.rows[rows]
    is_near = (entries["channel"] == entry["channel"]) & (entries["time"] < entry["time"] + _SOON)
    rows = rows[is_near][:_CHANGES_READ]
    cosines = _vectors(segment, rows) @ _vectors(segment, np.array([row]))[0]
    nearest = np.argsort(-cosines)[:1]
    likely: Rows = rows[nearest[cosines[nearest] > _FAINT_COSINE]]
    return likely


def _messages_with(segment: Segment, words: NDArray[np.int64], comparison: Comparison) -> Rows:
    """Return the messages that have any of these words and may be shown, oldest first."""
    vocabulary = segment.vocabulary
    rows = np.unique(joined(vocabulary.rows_with[word] for word in vocabulary.find_hashes(words)))
    rows = rows[_allowed(segment, rows, comparison)]
    in_order: Rows = rows[np.argsort(segment.rows["time"][rows], kind="stable")]
    return in_order


def _after(segment: Segment, row: int, rows: Rows) -> Rows:
    times, time = segment.rows["time"][rows], segment.rows["time"][row]
    later: Rows = rows[(times > time) | ((times == time) & (rows > row))]
    return later


def _allowed(segment: Segment, rows: Rows, comparison: Comparison) -> NDArray[np.bool_]:
    entries = segment.rows[rows]
    allowed = comparison.parsed.filters.allows(entries)
    allowed &= entries["kind"] == KINDS.index(Kind.MESSAGE)
    allowed[segment.places_of(comparison.skip, entries)] = False
    return allowed


def _share_a_rare_word(segment: Segment, subject: Rows, contexts: Rows) -> NDArray[np.bool_]:
    """Tell, for each column of `contexts`, whether one of its rows has a rare word of `subject`."""
    vocabulary, most = segment.vocabulary, max(_RARE_ROWS, segment.kept // _RARE_AMONG)
    _, occurrences = segment.occurrences_in(segment.rows[subject])
    words = set((occurrences >> WORD_SHIFT).tolist())
    rare = [word for word in words if vocabulary.rows_with.count(word) <= most]
    having = joined(vocabulary.rows_with[word] for word in rare)
    has_one = np.zeros(segment.length, np.bool_)
    has_one[having] = True
    return np.asarray(has_one[contexts].any(axis=0))


def _vectors(segment: Segment, rows: Rows) -> Floats:
    return unit(segment.vectors[rows].astype(np.float32))
