"""Ranks rows by a linear score, with weights fitted by `benchmarks.recall.fit`."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bot.recall.arrays import Floats, Rows
from bot.recall.index.segment import Segment
from bot.recall.matches import Matches, Scale
from bot.recall.query import ParsedQuery
from bot.recall.signals import Signals, broad_signals, close_signals, reweighted
from bot.records import Ref

SHORTLIST = 120
_MIN_COVERAGE = 0.1  # As a share of the query.
_MIN_OF_BEST = 0.3  # As a share of the best match.
_MIN_Z_SCORE = 2.5  # Standard deviations.


@dataclass(frozen=True, slots=True)
class Weights:
    """Signal weights for shortlisting (`broad`), ordering (`close`) and attaching (`bearing`)."""

    broad: Mapping[str, float]
    close: Mapping[str, float]
    bearing: Mapping[str, float]

    @staticmethod
    def file(*, embedded: bool) -> Path:
        """Return the weights' path. With an embedder, the other signals weigh less."""
        return Path(__file__).with_name("weights") / ("embedded.json" if embedded else "plain.json")

    @classmethod
    def shipped(cls, *, embedded: bool) -> "Weights":
        return cls(**json.loads(cls.file(embedded=embedded).read_bytes()))


class Ranked(NamedTuple):
    """A search result, with its score and signals."""

    ref: Ref
    score: float
    signals: Mapping[str, float]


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

    def ranked(self, weights: Weights, limit: int) -> list[Ranked]:
        """Return the best rows first. `odds` is a log probability over all shortlists."""
        length = max(limit, SHORTLIST)
        matches = [match for match in self.matches if match.eligible.any()]
        if not matches:
            return []
        lists = [self.shortlist(match, weights.broad, length) for match in matches]
        tables = [np.array(list(shortlist.signals.values()), np.float32) for shortlist in lists]
        names = list(lists[0].signals)
        table = np.concatenate(tables, axis=1)
        scores = np.array([weights.close.get(name, 0) for name in names], np.float32) @ table
        odds = scores - np.logaddexp.reduce(scores)
        places = [
            (shortlist.segment, row) for shortlist in lists for row in shortlist.rows.tolist()
        ]
        # On a tie the later row wins, as it is more likely to be still true.
        order = np.argsort(scores, kind="stable")[::-1][:limit]
        return [
            Ranked(
                Segment.ref(*places[at]),
                float(scores[at]),
                dict(zip(names, table[:, at].tolist(), strict=True), odds=float(odds[at])),
            )
            for at in order
        ]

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
        broad = broad_signals(match, self.parsed, self.scale)
        scores, rows = score(broad, weights), np.flatnonzero(match.eligible)
        if len(rows) > length:
            rows = np.sort(rows[np.argpartition(scores[rows], -length)[-length:]])
        signals = {name: values[rows] for name, values in broad.items()}
        signals |= close_signals(match, self.scale, rows)
        signals |= reweighted(signals, self.parsed)
        return Shortlist(match.segment, match.numbers[rows], signals)


def score(signals: Signals, weights: Mapping[str, float]) -> Floats:
    """Add up weighted signals. A signal that is absent counts as zero."""
    factors = np.array([weights.get(name, 0) for name in signals], np.float32)
    total: Floats = factors @ np.array(list(signals.values()), np.float32)
    return total
