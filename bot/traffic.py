"""Counts the messages that this process has handled, for the metrics."""

from bisect import bisect_left
from collections import Counter

BOUNDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, float("inf"))


class Traffic:
    def __init__(self) -> None:
        self.within = [0] * len(BOUNDS)
        """How many messages for the bot took up to each bound, and more than the one before."""
        self.seconds = 0.0
        self.faults: Counter[str] = Counter()

    def handled(self, seconds: float) -> None:
        self.within[bisect_left(BOUNDS, seconds)] += 1
        self.seconds += seconds

    def failed(self, error: Exception) -> None:
        self.faults[type(error).__name__] += 1
