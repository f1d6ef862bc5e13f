"""The `slack` section."""

from bot.config.section import Section


class SlackSettings(Section):
    """Slack."""
