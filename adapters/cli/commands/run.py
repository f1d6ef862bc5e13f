import typer

from adapters.cli.invocation import with_wellkept


def run(context: typer.Context) -> None:
    """Start the bot on every platform that has tokens.

    With none set up, in a terminal, it opens a chat there. Ctrl+C or SIGTERM lets the replies
    under way finish.
    """
    from adapters.cli.running import run_bot

    if not with_wellkept(context, run_bot):
        raise typer.Exit(1)
