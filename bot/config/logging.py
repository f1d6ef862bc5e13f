"""The `logging` section."""

from typing import Literal

from bot.config.section import Section


class LoggingSettings(Section):
    """What `wellkept run` writes to standard error. No level logs a message's text or a secret."""

    format: Literal["plain", "json"] = "plain"
    """`json` writes one object per line, for a log collector."""
    level: Literal["debug", "info", "warning", "error"] = "info"
    """The lowest severity that is logged."""
