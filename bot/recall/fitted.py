"""The ranking's weights, which `benchmarks.recall.fit` writes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from bot.recall.arrays import Floats


@dataclass(frozen=True, slots=True)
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

    def close_scores(self, names: Sequence[str], table: Floats) -> Floats:
        """Score the columns of a signal-by-row table. A signal that is absent counts as zero."""
        unknown = [0.0] * len(self.outputs)
        direct = np.array([self.close.get(name, 0) for name in names], np.float32)
        hidden = np.array([self.hidden.get(name, unknown) for name in names], np.float32)
        units = np.maximum(table.T @ hidden + np.array(self.biases, np.float32), 0)
        scores: Floats = direct @ table + units @ np.array(self.outputs, np.float32)
        return scores
