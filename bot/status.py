"""How the parts of a running bot are doing."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Finding:
    """The state of one thing. When it is not `ok`, `detail` names the cure."""

    subject: str
    ok: bool
    detail: str
    advisory: bool = False
    """Worth knowing, but the bot works without it."""


class Connections:
    """The latest word from each platform's adapter."""

    def __init__(self) -> None:
        self._latest: dict[str, Finding] = {}

    def report(self, finding: Finding) -> None:
        self._latest[finding.subject] = finding

    def all(self) -> list[Finding]:
        return list(self._latest.values())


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
