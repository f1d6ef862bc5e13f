from typing import Annotated

import typer

from adapters.cli.invocation import settings_of


def run(
    context: typer.Context,
    worker_only: Annotated[
        bool, typer.Option("--worker-only", help="Only archive, beside other processes that serve.")
    ] = False,
) -> None:
    """Start the bot on every platform that has tokens.

    With none set up, in a terminal, it opens a chat there. Ctrl+C or SIGTERM lets the replies
    under way finish.
    """
    import asyncio

    from adapters.cli.running import run_bot

    if not asyncio.run(run_bot(settings_of(context), worker_only=worker_only)):
        raise typer.Exit(1)
