"""Builds Wellkept from its settings."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.cli.logs import tell
from bot.config.settings import Settings
from bot.core import open_core
from bot.llm.opening import open_models
from bot.store.opening import open_database
from bot.wellkept import Wellkept


@asynccontextmanager
async def open_wellkept(settings: Settings) -> AsyncIterator[Wellkept]:
    """Yield the bot with its database and models, and close them afterwards."""
    async with (
        open_database(settings.database, settings.home) as database,
        open_models(settings.models, settings.anthropic, tell) as models,
        open_core(settings, database, models) as core,
    ):
        yield Wellkept(core)
