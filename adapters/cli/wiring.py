"""Builds Wellkept from its settings, and warms up the reply model."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.cli.logs import tell, tell_error
from bot.config.settings import Settings
from bot.core import open_core
from bot.llm.factory import open_models
from bot.llm.model import ModelError
from bot.llm.selection import choose
from bot.store.opening import open_database
from bot.wellkept import Wellkept


@asynccontextmanager
async def open_wellkept(settings: Settings) -> AsyncIterator[Wellkept]:
    async with (
        open_database(settings.database, settings.home) as database,
        open_models(settings.models, settings.anthropic, tell) as models,
        open_core(settings, database, models) as core,
    ):
        yield Wellkept(core)


def runs_locally(settings: Settings) -> bool:
    """Whether replies come from a model in this process, which may have to be downloaded."""
    reply = choose("models.reply", settings.models.reply, settings.anthropic)
    return reply.server.provider == "local"


async def warm_up(wellkept: Wellkept) -> None:
    """Load or contact the model. A failure is only logged, since commands work without it."""
    try:
        await wellkept.operations.host.models.reply.check()
    except ModelError as error:
        tell_error(str(error))
