"""Readies the reply model before anybody waits for it."""

from adapters.cli.logs import complain
from bot.config.settings import Settings
from bot.llm.choosing import choose
from bot.llm.model import ModelError
from bot.wellkept import Wellkept


def runs_locally(settings: Settings) -> bool:
    """Whether replies come from a model in this process, which may have to be downloaded."""
    reply = choose("models.reply", settings.models.reply, settings.anthropic)
    return reply.server.provider == "local"


async def warm_up(wellkept: Wellkept) -> None:
    """Load or reach the model. A fault is told, and the commands work without it."""
    try:
        await wellkept.core.models.reply.check()
    except ModelError as error:
        complain(str(error))
