"""Ranks rows in two passes: a quick one over them all, and a closer one over a shortlist."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bot.recall.arrays import Floats, Rows
from bot.recall.feedback import feedback_signals
from bot.recall.fitted import Weights
from bot.recall.index.segment import Segment, ref_of
from bot.recall.matches import Matches, Scale
from bot.recall.query import ParsedQuery
from bot.recall.signals import Signals, broad_signals, close_signals, part_coverage, reweighted
from bot.records import Ref

__all__ = ["SHORTLIST", "Comparison", "Ranked", "Shortlist", "Weights", "score"]

SHORTLIST = 120
_MOST_OF_A_PART = 0.8
_MIN_COVERAGE = 0.1  # As a share of the query.
_MIN_OF_BEST = 0.3  # As a share of the best match.
_MIN_Z_SCORE = 2.5  # Standard deviations.


class Ranked(NamedTuple):
    """A search result, with its score and signals."""

    ref: Ref
    score: float
    signals: Mapping[str, float]
    later_word: bool = False
    """It follows up an earlier result, and may change what that one says."""


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The rows of one segment that may answer a query, with their signals."""

    segment: Segment
    rows: Rows
    signals: Signals


class Comparison:
    """Scores one query against one or more segments."""

    def __init__(
        self,
        segments: Sequence[Segment],
        parsed: ParsedQuery,
        skip: Collection[Ref] = (),
        embedding: Floats | None = None,
    ) -> None:
        self.parsed = parsed
        self.matches = [Matches(segment, parsed, skip, embedding) for segment in segments]
        self.scale = Scale.of(parsed, self.matches)
        self.skip = skip
        self.part_leaders: list[Ref] = []
        """Once ranked: the best rows for the parts of a question that has several."""

    def ranked(self, weights: Weights, limit: int) -> list[Ranked]:
        """Return the best rows first. `odds` is a log probability over all shortlists."""
        lists = self.shortlists(weights.broad, max(limit, SHORTLIST))
        if not lists:
            return []
        tables = [np.array(list(shortlist.signals.values()), np.float32) for shortlist in lists]
        names = list(lists[0].signals)
        table = np.concatenate(tables, axis=1)
        scores = weights.close_scores(names, table)
        odds = scores - np.logaddexp.reduce(scores)
        keys = np.concatenate([shortlist.segment.keys(shortlist.rows) for shortlist in lists])
        # On a tie the later row wins, as it is more likely to be still true.
        order = np.argsort(scores, kind="stable")[::-1][:limit]
        columns = np.vstack([table[:, order], odds[order]]).T.tolist()
        signals = (dict(zip([*names, "odds"], column, strict=True)) for column in columns)
        return list(map(Ranked, map(ref_of, keys[order].tolist()), scores[order].tolist(), signals))

    def matching(self, weights: Weights, limit: int) -> list[Ranked]:
        """Return the best of the rows that share a word, a meaning or a date with the query."""
        ranked = self.ranked(weights, max(limit, SHORTLIST))
        return [result for result in ranked if self.is_related(result, "words")][:limit]

    def is_related(self, found: Ranked, coverage: str) -> bool:
        """Return whether a row relates to the query. `coverage` names the word signal to use."""
        return (
            found.signals[coverage] > max(_MIN_OF_BEST, _MIN_COVERAGE / self.scale.best)
            or found.signals.get("in_dates", 0) > 0
            or found.signals.get("embedding", 0) > _MIN_Z_SCORE
        )

    def shortlist(self, match: Matches, weights: Mapping[str, float], length: int) -> Shortlist:
        """Return a segment's best rows, in the order they were written."""
        lists = self.shortlists(weights, length)
        return next(shortlist for shortlist in lists if shortlist.segment is match.segment)

    def shortlists(self, weights: Mapping[str, float], length: int) -> list[Shortlist]:
        """Return a shortlist for each segment that has a possible result."""
        self.part_leaders = []
        matches = [match for match in self.matches if match.eligible.any()]
        broad = [broad_signals(match, self.parsed, self.scale) for match in matches]
        scores = [score(signals, weights) for signals in broad]
        chosen = [self._best_rows(*pair, length) for pair in zip(matches, scores, strict=True)]
        best = [values[rows] for values, rows in zip(scores, chosen, strict=True)]
        total = np.logaddexp.reduce(np.concatenate(best)) if best else 0
        lists = []
        for match, all_signals, values, rows in zip(matches, broad, scores, chosen, strict=True):
            signals = {name: column[rows] for name, column in all_signals.items()}
            signals |= close_signals(match, self.scale, rows)
            signals |= feedback_signals(match, self.scale, rows, np.minimum(values - total, 0))
            signals |= reweighted(signals, self.parsed)
            lists.append(Shortlist(match.segment, match.numbers[rows], signals))
        return lists

    def _best_rows(self, match: Matches, scores: Floats, length: int) -> Rows:
        """Return the rows with the best scores, and the best for each part of the question."""
        rows = np.flatnonzero(match.eligible)
        scores = scores[rows]
        if self.parsed.parts:
            covered = part_coverage(match, self.parsed, self.scale)[:, rows]
            good = covered >= _MOST_OF_A_PART * covered.max(axis=1, keepdims=True)
            leaders = np.where(good, scores, -np.inf).argmax(axis=1)[covered.any(axis=1)]
            self.part_leaders += map(match.segment.ref, match.numbers[rows[leaders]].tolist())
            scores[leaders] = np.inf
        if len(rows) > length:
            rows = np.sort(rows[np.argpartition(scores, -length)[-length:]])
        return rows


def score(signals: Signals, weights: Mapping[str, float]) -> Floats:
    """Add up weighted signals. A signal that is absent counts as zero."""
    factors = np.array([weights.get(name, 0) for name in signals], np.float32)
    total: Floats = factors @ np.array(list(signals.values()), np.float32)
    return total
