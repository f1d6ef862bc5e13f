"""Ranks the rows of some shelves by one linear score, fitted by `benchmarks.recall.fit`."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bot.recall.arrays import Floats, Rows
from bot.recall.index.segment import Segment
from bot.recall.matches import Matches, Scale
from bot.recall.query import Reading
from bot.recall.signals import Signals, broad_signals, close_signals, reweighted
from bot.records import Ref

SHORTLIST = 120
_FAINT = 0.1  # Of the query.
_COMPARABLE = 0.3  # Of the best match.
_STANDING_OUT = 2.5  # Standard deviations.


@dataclass(frozen=True, slots=True)
class Weights:
    """What each signal counts for: in choosing a shortlist, in ordering it, and in attaching."""

    broad: Mapping[str, float]
    close: Mapping[str, float]
    bearing: Mapping[str, float]

    @staticmethod
    def file(*, embedded: bool) -> Path:
        """Say where the weights are kept. With an embedder, the other signals count for less."""
        return Path(__file__).with_name("weights") / ("embedded.json" if embedded else "plain.json")

    @classmethod
    def shipped(cls, *, embedded: bool) -> "Weights":
        """Return the weights that come with Wellkept."""
        return cls(**json.loads(cls.file(embedded=embedded).read_bytes()))


class Ranked(NamedTuple):
    ref: Ref
    score: float
    signals: Mapping[str, float]


@dataclass(frozen=True, slots=True)
class Shortlist:
    """The rows of one shelf that may answer a query, with all of their signals."""

    segment: Segment
    rows: Rows
    signals: Signals


class Comparison:
    """One query, laid against one or more shelves."""

    def __init__(
        self,
        segments: Sequence[Segment],
        reading: Reading,
        skip: Collection[Ref] = (),
        embedding: Floats | None = None,
    ) -> None:
        self.reading = reading
        self.matches = [Matches(segment, reading, skip, embedding) for segment in segments]
        self.scale = Scale.of(reading, self.matches)

    def ranked(self, weights: Weights, limit: int) -> list[Ranked]:
        """Return the best rows, best first. Their `odds` are logarithmic, within all shortlists."""
        length, matches = max(limit, SHORTLIST), [one for one in self.matches if one.eligible.any()]
        if not matches:
            return []
        lists = [self.shortlist(match, weights.broad, length) for match in matches]
        tables = [np.array(list(one.signals.values()), np.float32) for one in lists]
        names = list(lists[0].signals)
        table = np.concatenate(tables, axis=1)
        scores = np.array([weights.close.get(name, 0) for name in names], np.float32) @ table
        odds = scores - np.logaddexp.reduce(scores)
        places = [(one.segment, row) for one in lists for row in one.rows.tolist()]
        # Of equals, the later is the likelier to be still true.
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
        return [found for found in ranked if self.is_related(found, "words")][:limit]

    def is_related(self, found: Ranked, coverage: str) -> bool:
        """Say whether a row has to do with the query, by the named measure of its words."""
        return (
            found.signals[coverage] > max(_COMPARABLE, _FAINT / self.scale.best)
            or found.signals.get("in_dates", 0) > 0
            or found.signals.get("embedding", 0) > _STANDING_OUT
        )

    def shortlist(self, match: Matches, weights: Mapping[str, float], length: int) -> Shortlist:
        """Choose a shelf's likeliest rows, in the order they were written."""
        broad = broad_signals(match, self.reading, self.scale)
        scores, rows = score(broad, weights), np.flatnonzero(match.eligible)
        if len(rows) > length:
            rows = np.sort(rows[np.argpartition(scores[rows], -length)[-length:]])
        signals = {name: values[rows] for name, values in broad.items()}
        signals |= close_signals(match, self.scale, rows)
        signals |= reweighted(signals, self.reading)
        return Shortlist(match.segment, match.numbers[rows], signals)


def score(signals: Signals, weights: Mapping[str, float]) -> Floats:
    """Add up weighted signals. A signal that is absent counts as zero."""
    factors = np.array([weights.get(name, 0) for name in signals], np.float32)
    total: Floats = factors @ np.array(list(signals.values()), np.float32)
    return total
