from typing import Annotated

import typer

from adapters.cli.invocation import with_wellkept


def erase(
    context: typer.Context,
    person: Annotated[
        str, typer.Argument(metavar="PLATFORM:ID", help="Such as discord:123 or slack:U0123.")
    ],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase everything that is kept about one person."""
    if not yes:
        typer.confirm(f"Erase everything about {person}? This cannot be undone.", abort=True)
    erased = with_wellkept(context, lambda bot: bot.operations.forget.identity(person.strip()))
    typer.echo(f"Erased {erased}. Backups and the platform's own copies are not touched.")
