"""Limits a search to some channels, some authors or a period."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """What every result must satisfy. None sets no limit, and an empty set allows nothing."""

    channel_ids: frozenset[int] | None = None
    author_ids: frozenset[int] | None = None
    """People's ids. The bot's messages, and summaries, are by nobody."""
    since: datetime | None = None
    until: datetime | None = None
    """The first moment that is too late."""

    @property
    def is_filtered(self) -> bool:
        limits = (self.channel_ids, self.author_ids, self.since, self.until)
        return any(limit is not None for limit in limits)

    def allows(self, rows: NDArray[Any]) -> NDArray[np.bool_]:
        """Return which of these index rows may be results."""
        allowed: NDArray[np.bool_] = rows["kept"].copy()
        if self.channel_ids is not None:
            allowed &= np.isin(rows["channel"], list(self.channel_ids))
        if self.author_ids is not None:
            allowed &= np.isin(rows["speaker"], list(self.author_ids))
        if self.since is not None:
            allowed &= rows["time"] >= self.since.timestamp()
        if self.until is not None:
            allowed &= rows["time"] < self.until.timestamp()
        return allowed
