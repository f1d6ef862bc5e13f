"""Error messages for failed Discord requests. They never quote user content."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.events import DeliveryError

REQUEST_ERRORS = (discord.HTTPException, discord.GatewayNotFound, aiohttp.ClientError, OSError)
"""Everything a request can raise. A timeout is an `OSError`."""


def explain(error: Exception) -> str:
    if isinstance(error, discord.Forbidden):
        return "The bot is not allowed to do that here. Ask an admin to check its permissions."
    if isinstance(error, discord.NotFound):
        return "That is no longer on Discord."
    if isinstance(error, discord.HTTPException):
        return f"Discord answered with status {error.status}, code {error.code}: try again later."
    if isinstance(error, discord.GatewayNotFound):
        return "Discord's gateway cannot be reached: check the network and discord.gateway_url."
    return "Discord cannot be reached: check the network, and discord.api_url if it is set."


@contextmanager
def as_delivery_error() -> Iterator[None]:
    try:
        yield
    except REQUEST_ERRORS as error:
        raise DeliveryError(explain(error)) from None
