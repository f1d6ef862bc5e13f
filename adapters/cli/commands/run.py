from typing import Annotated

import typer

from adapters.cli.invocation import settings_of


def run(
    context: typer.Context,
    worker_only: Annotated[
        bool, typer.Option("--worker-only", help="Only archive, while other processes serve.")
    ] = False,
    host: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Overrides web.host.")] = None,
    port: Annotated[int | None, typer.Option(metavar="NUMBER", help="Overrides web.port.")] = None,
    key: Annotated[
        str | None,
        typer.Option("--key", metavar="KEY", help="Overrides ANTHROPIC_API_KEY, which is safer."),
    ] = None,
) -> None:
    """Start the bot, the web interface and the API.

    It connects to every platform that has tokens. With none, in a terminal, it opens a chat there.
    Ctrl+C or SIGTERM lets replies in progress finish.
    """
    import asyncio

    from adapters.cli.running import run_bot
    from adapters.cli.services import with_flags

    settings = with_flags(settings_of(context), key, host, port)
    if not asyncio.run(run_bot(settings, worker_only=worker_only)):
        raise typer.Exit(1)
