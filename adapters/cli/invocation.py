"""How a command gets its settings, and an open Wellkept.

    def count(context: typer.Context) -> None:
        typer.echo(with_wellkept(context, lambda wellkept: wellkept.operations.tokens.all()))

A `WellkeptError` that leaves a command is printed unchanged, and the exit status is 1.
"""

import os
import re
import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

if TYPE_CHECKING:
    from bot.config.loading import Sources
    from bot.config.settings import Settings
    from bot.wellkept import Wellkept

Result = TypeVar("Result")
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The text's encoding, such as cp1250, if it is misread.")
]
Project = Annotated[
    str | None,
    typer.Option(metavar="NAME", help='Chats in a project share memory. By default, "default".'),
]
FOR_LIBRARIES = re.compile(r"HF_\w+|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)")
"""Variables in `.env` that are exported for libraries: model hub, proxies and certificates."""


def with_wellkept(
    context: typer.Context, work: Callable[["Wellkept"], Awaitable[Result]]
) -> Result:
    """Open Wellkept, run `work`, and close it. Models load only when used."""
    import asyncio

    from adapters.cli.wiring import open_wellkept

    async def opened(settings: "Settings") -> Result:
        async with open_wellkept(settings) as wellkept:
            return await work(wellkept)

    return asyncio.run(opened(settings_of(context)))


def settings_of(context: typer.Context) -> "Settings":
    """Load the settings, export library variables, and make the host's modules importable."""
    sources = sources_of(context)
    settings = sources.settings()
    for variables in reversed(sources.variables):
        for name in filter(FOR_LIBRARIES.fullmatch, variables.values):
            os.environ.setdefault(name, variables.get(name))
    if any(persona.examples_from for persona in settings.personas.values()):
        beside_config = [sources.config.parent] if sources.config else []
        sys.path += map(str, [*beside_config, Path.cwd(), settings.home])
    return settings


def sources_of(context: typer.Context) -> "Sources":
    from bot.config.loading import find_sources

    return find_sources(context.obj, os.environ, Path.cwd())


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import distributions

        installed = (found.version for found in distributions(name="wellkept"))
        typer.echo(f"wellkept {next(installed, '(not installed)')}")
        raise typer.Exit


def shared_options(
    context: typer.Context,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Use this instead of config.yaml. May follow the command."
        ),
    ] = None,
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    context.obj = config


def config_first(arguments: Sequence[str]) -> list[str]:
    """Move `--config` ahead of the command, so that no command has to declare it."""
    for index, argument in enumerate(arguments):
        if argument == "--":
            break
        if argument.partition("=")[0] == "--config":
            end = index + (1 if "=" in argument else 2)
            if end > len(arguments):
                return [argument]
            return [*arguments[index:end], *arguments[:index], *arguments[end:]]
    return list(arguments)
