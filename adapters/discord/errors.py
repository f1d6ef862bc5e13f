"""Discord's failures, in words that name the cure and quote nobody."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from bot.events import DeliveryError

FAULTS = (discord.HTTPException, discord.GatewayNotFound, aiohttp.ClientError, OSError)
"""All that a request can raise. A timeout is an `OSError`."""


def explain(error: Exception) -> str:
    """Return what went wrong with a request."""
    if isinstance(error, discord.Forbidden):
        return "Discord does not allow the bot that here: ask an admin to check its permissions."
    if isinstance(error, discord.NotFound):
        return "That is no longer on Discord."
    if isinstance(error, discord.HTTPException):
        return f"Discord answered with status {error.status}, code {error.code}: try again later."
    if isinstance(error, discord.GatewayNotFound):
        return "Discord's gateway cannot be reached: check the network and discord.gateway_url."
    return "Discord cannot be reached: check the network, and discord.api_url if it is set."


@contextmanager
def as_delivery_error() -> Iterator[None]:
    """Turn a failed request into the error that the core expects."""
    try:
        yield
    except FAULTS as error:
        raise DeliveryError(explain(error)) from None
