"""One workspace's rate limits, shared by all its replies.

A call that must be made is made at once, and retried if Slack says to wait. A call that only shows
progress is made when there is room to spare, so that it never uses up the room of the others.
"""

import asyncio
from collections.abc import Callable
from time import monotonic

CALLS_A_MINUTE = {
    "chat.startStream": 20,
    "chat.appendStream": 100,
    "chat.update": 50,
    "conversations.info": 50,
    "reactions.add": 20,  # Each is followed by a removal, which has this lower limit.
}
_STEADY_SHARE = 0.7
_BURST_SHARE = 0.2


class Allowance:
    """A token bucket for each method in `CALLS_A_MINUTE`."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._clock = clock
        self._used: dict[str, tuple[float, float]] = {}

    def spend(self, method: str) -> None:
        """Count a call."""
        if limit := CALLS_A_MINUTE.get(method):
            self._used[method] = min(self._in_use(method) + 1, limit), self._clock()

    def spares(self, method: str) -> bool:
        """Return whether there is room for a call that could be left out."""
        return self._in_use(method) + 1 <= CALLS_A_MINUTE[method] * _BURST_SHARE

    async def room_for(self, method: str) -> None:
        """Wait until a call can be spared, for work that is in no hurry."""
        while not self.spares(method):  # noqa: ASYNC110
            await asyncio.sleep(60 / CALLS_A_MINUTE[method])

    def _in_use(self, method: str) -> float:
        used, then = self._used.get(method, (0, self._clock()))
        regained = (self._clock() - then) / 60 * CALLS_A_MINUTE[method] * _STEADY_SHARE
        return max(used - regained, 0)
