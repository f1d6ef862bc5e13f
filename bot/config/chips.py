"""The `chips` section."""

from pydantic import Field

from bot.config.section import Section


class ChipSettings(Section):
    """Background text that is added to the prompt when a keyword appears."""

    active_characters: int = Field(12_000, ge=100)
    """The prompt budget for active chips. Above it, the least recently triggered is dropped."""
    fired_by_replies: bool = False
    """Whether the bot's own replies trigger chips."""
