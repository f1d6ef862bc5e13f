"""The `discord` section."""

from bot.config.section import Section


class DiscordSettings(Section):
    """Discord."""
