"""State shared by the handlers of one connection."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

import discord

from adapters.delivery.cache import Cache
from adapters.delivery.pacing import Throttle
from adapters.discord.places import Places
from bot.answers import Answer

_short_cache = partial(Cache[Any], seconds=15 * 60, size=1000)


@dataclass(frozen=True, slots=True)
class ClientParts:
    """The client and its caches, which are keyed by user id and message id."""

    client: discord.Client
    places: Places
    throttle: Throttle
    targets: Cache[discord.Message] = field(default_factory=_short_cache)
    """Messages picked from a menu. Without Message Content, their text cannot be fetched again."""
    whispers: Cache[Answer] = field(default_factory=_short_cache)
    """Private answers for people whose DMs are closed."""
