"""The web interface and the API, as a service of `wellkept run`."""

import asyncio
from collections.abc import Callable

import typer
from pydantic import ValidationError

from adapters.cli.services import Service
from bot.config.settings import Settings
from bot.errors import InputError
from bot.status import Finding
from bot.tokens import owner_token
from bot.wellkept import Wellkept

NAME = "Web"


def http() -> Service:
    return Service(NAME, _serve, _check)


def with_flags(settings: Settings, key: str | None, host: str | None, port: int | None) -> Settings:
    """Return the settings with the flags that chatmemory's server takes, which win."""
    flags: dict[str, dict[str, object]] = {
        "anthropic": {"api_key": key},
        "web": {"host": host, "port": port},
    }
    for name, values in flags.items():
        section = getattr(settings, name)
        given = {field: value for field, value in values.items() if value is not None}
        try:
            section = section.model_validate(section.model_dump(exclude_unset=True) | given)
        except ValidationError as error:
            fault = error.errors()[0]
            flag = f"--{fault['loc'][0]}".replace("api_", "") if fault["loc"] else "--host"
            reason = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"{flag} cannot be used: {reason}.") from None
        settings = settings.model_copy(update={name: section})
    return settings


async def _serve(wellkept: Wellkept, stop: asyncio.Event, tell: Callable[[str], None]) -> None:
    from adapters.api.access import Backing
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

    app = server_app(api_app(Backing(wellkept, token)), web_app(wellkept, token), settings)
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
