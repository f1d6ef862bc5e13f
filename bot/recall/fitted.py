"""The ranking's weights, which `benchmarks.recall.fit` writes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from bot.recall.arrays import Floats


@dataclass(frozen=True)
class Weights:
    """Signal weights for shortlisting (`broad`), ordering (`close`) and attaching (`bearing`)."""

    broad: Mapping[str, float]
    close: Mapping[str, float]
    bearing: Mapping[str, float]
    hidden: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """One hidden layer that adds to `close`, since what a signal is worth depends on the others."""
    biases: Sequence[float] = ()
    outputs: Sequence[float] = ()

    @staticmethod
    def file(*, embedded: bool) -> Path:
        """Return the path of the weights, or of those that an embedder adds to them."""
        return Path(__file__).with_name("weights") / ("embedded.json" if embedded else "plain.json")

    @classmethod
    def shipped(cls, *, embedded: bool) -> "Weights":
        plain = cls(**json.loads(cls.file(embedded=False).read_bytes()))
        if not embedded:
            return plain
        added = json.loads(cls.file(embedded=True).read_bytes())
        return replace(plain, **{stage: getattr(plain, stage) | added[stage] for stage in added})

    @cached_property
    def _hidden_rows(self) -> dict[str, Floats]:
        return {name: np.array(row, np.float32) for name, row in self.hidden.items()}

    def close_scores(self, names: Sequence[str], table: Floats) -> Floats:
        """Score the columns of a signal-by-row table. A signal that is absent counts as zero."""
        unknown = np.zeros(len(self.outputs), np.float32)
        direct = np.array([self.close.get(name, 0) for name in names], np.float32)
        hidden = np.array([self._hidden_rows.get(name, unknown) for name in names], np.float32)
        units = np.maximum(table.T @ hidden + np.array(self.biases, np.float32), 0)
        scores: Floats = direct @ table + units @ np.array(self.outputs, np.float32)
        return scores
