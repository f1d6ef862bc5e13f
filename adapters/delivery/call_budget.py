"""Limits background calls to a platform."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Hashable


class CallBudget:
    """Allows `calls` per key in any window of `seconds`."""

    def __init__(self, calls: int, seconds: float) -> None:
        self._seconds = seconds
        self._starts: defaultdict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=calls))

    async def spend(self, key: Hashable = None) -> None:
        """Wait until one more call fits."""
        now, starts = asyncio.get_running_loop().time(), self._starts[key]
        start = max(now, starts[0] + self._seconds) if len(starts) == starts.maxlen else now
        starts.append(start)
        await asyncio.sleep(start - now)
