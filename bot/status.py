"""The health and traffic of a running bot."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """The result of one check. If not `ok`, `detail` gives the fix."""

    subject: str
    ok: bool
    detail: str
    advisory: bool = False
    """A warning only: the bot still works."""


class Connections:
    """The latest status of each adapter."""

    def __init__(self) -> None:
        self._latest: dict[str, Finding] = {}

    def report(self, finding: Finding) -> None:
        self._latest[finding.subject] = finding

    def all(self) -> list[Finding]:
        return list(self._latest.values())


BOUNDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, float("inf"))


class Traffic:
    """Counts handling times and errors."""

    def __init__(self) -> None:
        self.within = [0] * len(BOUNDS)
        """Histogram: the number of messages per bucket of `BOUNDS`, not cumulative."""
        self.seconds = 0.0
        self.errors: Counter[str] = Counter()

    def handled(self, seconds: float) -> None:
        self.within[bisect_left(BOUNDS, seconds)] += 1
        self.seconds += seconds

    def failed(self, error: Exception) -> None:
        self.errors[type(error).__name__] += 1
