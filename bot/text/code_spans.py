"""Follows whether streamed Markdown is inside code."""

from dataclasses import dataclass

_FENCE = 3


@dataclass(slots=True)
class CodeSpans:
    """Is told of each run of backticks and each new line, in order."""

    _open_ticks: int = 0

    @property
    def inside(self) -> bool:
        """Whether a code span or a fenced block is open."""
        return bool(self._open_ticks)

    def follow(self, ticks: int) -> None:
        """Note a run of backticks. No ticks means a new line, which ends a span."""
        if not self._open_ticks:
            self._open_ticks = ticks
        elif ticks >= self._open_ticks or (not ticks and self._open_ticks < _FENCE):
            self._open_ticks = 0
