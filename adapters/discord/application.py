"""The bot's Discord application: endpoints, sign-in and the invite link."""

import logging

import discord
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from bot.config.discord import DiscordSettings
from bot.errors import WellkeptError
from bot.status import Finding

SUBJECT = "Discord"
PORTAL = "https://discord.com/developers/applications"
INVITE_PERMISSIONS = 309237763136
"""View, send, send in threads, create public threads, read history, embed, attach and react."""
BAD_TOKEN = (
    f"Discord refused the token: choose Reset Token on the Bot page at {PORTAL}, "
    "and put the new one in DISCORD_TOKEN."
)
NO_CONTENT = Finding(
    "Discord intent",
    ok=False,
    detail="Message Content is off, so the bot reads only DMs and messages that mention it: other "
    "messages trigger no chips, threads are not followed or read, and channels cannot be set to "
    "listen or to answer everything, or be learned. "
    f"Turn it on under Bot at {PORTAL}, then restart.",
    advisory=True,
)


def invite_link(application_id: int) -> str:
    permissions = discord.Permissions(INVITE_PERMISSIONS)
    return discord.utils.oauth_url(application_id, permissions=permissions)


def prepare_library(settings: DiscordSettings) -> None:
    """Configure discord.py's process-wide settings."""
    Route.BASE = settings.api_url.rstrip("/")
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    # Its debug lines hold whole messages, and it logs a traceback for each dropped connection.
    logging.getLogger("discord").setLevel(logging.WARNING)
    logging.getLogger("discord.shard").addFilter(_without_traceback)


def use_gateway(url: str) -> None:
    """Start every new gateway session at `url`."""
    DiscordWebSocket.DEFAULT_GATEWAY = URL(url)


async def sign_in(client: discord.Client, settings: DiscordSettings) -> None:
    """Log in over REST. Raises `WellkeptError` if retrying will not help."""
    token = settings.token.get_secret_value().strip() if settings.token else ""
    if not token:
        raise WellkeptError(f"DISCORD_TOKEN is not set: get one from the Bot page at {PORTAL}.")
    if not (token.isascii() and token.isprintable()):
        raise WellkeptError(BAD_TOKEN)
    try:
        await client.login(token)
    except discord.LoginFailure:
        raise WellkeptError(BAD_TOKEN) from None
    except discord.HTTPException as error:
        if error.status == 429 or error.status >= 500:
            raise
        raise _not_discord(f"status {error.status}") from None
    except OSError:  # A bad certificate is also a `ValueError`, but may be temporary.
        raise
    except (KeyError, TypeError, ValueError):
        raise _not_discord("something that is not Discord's API") from None


def _not_discord(answer: str) -> WellkeptError:
    return WellkeptError(f"Discord sign-in returned {answer}: check discord.api_url and any proxy.")


def _without_traceback(record: logging.LogRecord) -> bool:
    record.exc_info = None
    return True
