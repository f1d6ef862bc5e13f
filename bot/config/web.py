"""The `web` section."""

from bot.config.section import Section


class WebSettings(Section):
    """Web."""
