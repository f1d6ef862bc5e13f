"""The `chips` section."""

from pydantic import Field

from bot.config.section import Section


class ChipSettings(Section):
    """Lore that joins the prompt on a keyword."""

    active_characters: int = Field(12_000, ge=100)
    """The budget for active chips. Past it the least recently fired leaves."""
    fired_by_replies: bool = False
    """Whether the bot's own words fire chips."""
