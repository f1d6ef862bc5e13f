"""Fits a linear score, so that within each list the right answers are the likeliest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bot.recall.signals import Signals

_STEPS = 30
_TOLERANCE = 1e-3


class Example(NamedTuple):
    """One list of rows to rank."""

    signals: Signals
    wanted: np.ndarray
    """Each row's share of the evidence."""


def fit_softmax(examples: Sequence[Example], penalty: float = 1.0) -> dict[str, float]:
    """Minimise listwise cross-entropy with an L2 penalty, by Newton's method."""
    names = sorted({name for example in examples for name in example.signals})
    lists = _Lists(examples, names, penalty)
    weights = np.zeros(len(names), np.float32)
    for _ in range(_STEPS):
        step, before = lists.newton_step(weights), lists.loss(weights)
        while lists.loss(weights - step) > before and abs(step).max() > _TOLERANCE:
            step /= 2
        weights -= step
        if abs(step).max() <= _TOLERANCE:
            break
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


class _Lists:
    """All lists, concatenated into one table."""

    def __init__(self, examples: Sequence[Example], names: list[str], penalty: float) -> None:
        self.penalty = penalty
        self.lengths = np.array([len(example.wanted) for example in examples])
        self.starts = self.lengths.cumsum() - self.lengths
        self.wanted = np.concatenate([example.wanted for example in examples], dtype=np.float32)
        self.mass = np.add.reduceat(self.wanted, self.starts)
        self.table = np.zeros((len(names), len(self.wanted)), np.float32)
        for start, example in zip(self.starts, examples, strict=True):
            for name, values in example.signals.items():
                self.table[names.index(name), start : start + len(values)] = values

    def loss(self, weights: np.ndarray) -> float:
        cross_entropy = -self.wanted @ np.log(self._softmax(weights) + 1e-30)
        return cross_entropy + self.penalty * (weights @ weights) / 2

    def newton_step(self, weights: np.ndarray) -> np.ndarray:
        probabilities = self._softmax(weights)
        expected = probabilities * self.mass.repeat(self.lengths)
        gradient = self.table @ (expected - self.wanted) + self.penalty * weights
        means = np.add.reduceat(self.table * probabilities, self.starts, axis=1)
        hessian = (self.table * expected) @ self.table.T - (means * self.mass) @ means.T
        return np.linalg.solve(hessian + self.penalty * np.eye(len(weights), dtype="f"), gradient)

    def _softmax(self, weights: np.ndarray) -> np.ndarray:
        scores = weights @ self.table
        odds = np.exp(scores - np.maximum.reduceat(scores, self.starts).repeat(self.lengths))
        return odds / np.add.reduceat(odds, self.starts).repeat(self.lengths)
