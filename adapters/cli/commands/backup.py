from pathlib import Path
from typing import Annotated

import typer

from adapters.cli.invocation import settings_of


def backup(
    context: typer.Context,
    file: Annotated[
        Path | None,
        typer.Argument(help="A file, or a folder for a dated one. By default, the data folder."),
    ] = None,
) -> None:
    """Copy the database, even while the bot runs.

    The copy is a consistent snapshot in a SQLite file, on either engine. It is verified, and
    encrypted if database.key is set.
    """
    import asyncio

    from bot.store.backup import back_up

    settings = settings_of(context)
    written = asyncio.run(back_up(settings.database, settings.home, file))
    typer.echo(f"Backed up to {written}")


def restore(
    context: typer.Context, file: Annotated[Path, typer.Argument(help="The backup.")]
) -> None:
    """Verify a backup and replace the database with it.

    Stop the bot first. The old database is kept in the data folder.
    """
    import asyncio

    from bot.store import backup

    settings = settings_of(context)
    replaced = asyncio.run(backup.restore(settings.database, settings.home, file))
    typer.echo(f"Restored {file}. Anything forgotten since that backup is remembered again.")
    if replaced:
        typer.echo(f"Until you delete it, the old database is kept in {replaced}")
