"""What the parts of one connection share."""

from dataclasses import dataclass, field

import discord

from adapters.delivery.pacing import Pace
from adapters.discord.keepsakes import Keepsakes
from adapters.discord.places import Places
from bot.answers import Answer


@dataclass(frozen=True, slots=True)
class Surroundings:
    client: discord.Client
    places: Places
    pace: Pace
    targets: Keepsakes[discord.Message] = field(default_factory=Keepsakes)
    """Messages picked from a menu. Without Message Content, their text cannot be fetched again."""
    whispers: Keepsakes[Answer] = field(default_factory=Keepsakes)
    """Private answers for people whose DMs are closed."""
