"""What `wellkept run` starts and `wellkept doctor` checks. An SDK is imported only when used."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import typer
from pydantic import ValidationError

from bot.config.settings import Settings
from bot.errors import InputError
from bot.importing.contents import Export
from bot.operations.tokens import owner_token
from bot.status import Finding
from bot.wellkept import Wellkept

NAME = "Web"


@dataclass(frozen=True, slots=True)
class Service:
    """A platform or the web server. `serve` runs until its event is set, and reports status."""

    name: str
    serve: Callable[[Wellkept, asyncio.Event, Callable[[str], None]], Awaitable[None]]
    check: Callable[[Settings], Awaitable[list[Finding]]]
    check_live: Callable[[Settings, str], Awaitable[list[Finding]]] | None = None
    """Tries a real message in the channel that is named."""


def all_services(settings: Settings) -> list[Service]:
    """Return every enabled service."""
    return [*platforms(settings), *([http()] if settings.web.enabled else [])]


def platforms(settings: Settings) -> list[Service]:
    """Return the chat platforms that have a token."""
    has_slack = settings.slack.bot_token or settings.slack.app_token
    return ([discord()] if settings.discord.token else []) + ([slack()] if has_slack else [])


def discord() -> Service:
    from adapters.discord.doctor import check
    from adapters.discord.live_check import check_live
    from adapters.discord.serving import serve

    return Service("Discord", serve, check, check_live)


def slack() -> Service:
    from adapters.slack.doctor import check
    from adapters.slack.live_check import check_live
    from adapters.slack.serving import serve

    return Service("Slack", serve, check, check_live)


def slack_manifest(settings: Settings) -> str:
    """Return the manifest as JSON, ready to paste."""
    from adapters.slack.manifest import manifest

    return json.dumps(manifest(settings), indent=2, ensure_ascii=False)


def http() -> Service:
    return Service(NAME, _serve, _check)


def with_flags(settings: Settings, key: str | None, host: str | None, port: int | None) -> Settings:
    """Override the settings with the flags that chatmemory's server accepts."""
    web: dict[str, object] = {"host": host, "port": port}
    flags: dict[str, dict[str, object]] = {"anthropic": {"api_key": key}, "web": web}
    for name, values in flags.items():
        section = getattr(settings, name)
        given = {field: value for field, value in values.items() if value is not None}
        try:
            section = section.model_validate(section.model_dump(exclude_unset=True) | given)
        except ValidationError as error:
            problem = error.errors()[0]
            flag = f"--{problem['loc'][0]}".replace("api_", "") if problem["loc"] else "--host"
            reason = problem["msg"].removeprefix("Value error, ")
            raise InputError(f"{flag} cannot be used: {reason}.") from None
        settings = settings.model_copy(update={name: section})
    return settings


@contextmanager
def open_export_lazily(
    path: Path, settings: Settings, account: str | None, encoding: str
) -> Iterator[Export]:
    """Open an export. The readers load both platforms' SDKs, so that waits for the first file."""
    from adapters.exports.detecting import open_export

    with open_export(path, settings, account, encoding) as export:
        yield export


async def _serve(wellkept: Wellkept, stop: asyncio.Event, tell: Callable[[str], None]) -> None:
    from adapters.api.access import ApiState
    from adapters.api.app import api_app, server_app
    from adapters.api.serving import serve
    from adapters.web.app import web_app

    settings, token = wellkept.settings.web, owner_token(wellkept.settings)

    def listening(address: str) -> None:
        wellkept.connections.report(Finding(NAME, ok=True, detail=f"Listening at {address}."))
        tell(f"The web interface is at {address}/login")
        # The link is a secret, so it bypasses the log. A token that the host chose is never shown.
        if not settings.token:
            typer.echo(f"To log in as the owner: {address}/login?token={token}")
        tell(f"The API is at {address}/docs")

    pages = web_app(wellkept, token, open_export_lazily)
    app = server_app(api_app(ApiState(wellkept, token)), pages, settings)
    await serve(app, settings, stop, listening)


async def _check(settings: Settings) -> list[Finding]:
    from adapters.api.serving import PortTakenError, claim_port

    web = settings.web
    try:
        claim_port(web).close()
    except PortTakenError:
        detail = f"Port {web.port} is in use. Unless that is Wellkept itself, set web.port."
        return [Finding(NAME, ok=False, detail=detail, advisory=True)]
    return [Finding(NAME, ok=True, detail=f"It can listen on {web.host}, port {web.port}.")]
