"""The `database` section."""

from bot.config.section import Section


class DatabaseSettings(Section):
    """Where everything is kept. By default that is `wellkept.db` in the data folder."""
