"""What `wellkept run` starts and `wellkept doctor` checks. An SDK is imported only when used."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from bot.config.settings import Settings
from bot.status import Finding
from bot.wellkept import Wellkept


@dataclass(frozen=True, slots=True)
class Service:
    """A way in to the bot. `serve` runs until its event is set, and tells the host in sentences."""

    name: str
    serve: Callable[[Wellkept, asyncio.Event, Callable[[str], None]], Awaitable[None]]
    check: Callable[[Settings], Awaitable[list[Finding]]]


def all_services(settings: Settings) -> list[Service]:
    """Return every way in that the settings turn on."""
    from adapters.cli.http import http

    return [*platforms(settings), *([http()] if settings.web.enabled else [])]


def platforms(settings: Settings) -> list[Service]:
    """Return the chat platforms that have a token."""
    tokens = {
        discord: settings.discord.token,
        slack: settings.slack.bot_token or settings.slack.app_token,
    }
    return [service() for service, token in tokens.items() if token]


def discord() -> Service:
    from adapters.discord.checking import check
    from adapters.discord.serving import serve

    return Service("Discord", serve, check)


def slack() -> Service:
    from adapters.slack.checking import check
    from adapters.slack.serving import serve

    return Service("Slack", serve, check)


def slack_manifest(settings: Settings) -> str:
    """Return the manifest as JSON, ready to paste."""
    from adapters.slack.manifest import manifest

    return json.dumps(manifest(settings), indent=2, ensure_ascii=False)
