from typing import Annotated

import typer

from adapters.cli.invocation import settings_of


def commands() -> typer.Typer:
    app = typer.Typer(help="Check, encrypt or move the database.", no_args_is_help=True)
    for command in (check, encrypt, to_postgres):
        app.command()(command)
    return app


def check(context: typer.Context) -> None:
    """Read the whole SQLite file and report any damage, even while the bot runs.

    On PostgreSQL, only check that the database can be reached and is Wellkept's.
    """
    import asyncio

    from bot.store.opening import storage_for

    settings = settings_of(context)
    asyncio.run(storage_for(settings.database, settings.home).check())
    typer.echo(f"The database {'can be reached' if settings.database.url else 'is intact'}.")


def encrypt(
    context: typer.Context,
    change_key: Annotated[
        bool, typer.Option("--change-key", help="Ask for the old key, and replace it.")
    ] = False,
) -> None:
    """Encrypt the SQLite file with database.key. Stop the bot first."""
    import asyncio

    from bot.errors import InputError
    from bot.store.opening import sqlite_storage

    settings = settings_of(context)
    if settings.database.url:
        raise InputError("Only SQLite can be encrypted here. Encrypt PostgreSQL's disk instead.")
    old_key = typer.prompt("The old key", hide_input=True).strip() if change_key else None
    asyncio.run(sqlite_storage(settings.database, settings.home).encrypt(old_key))
    typer.echo("Encrypted. Keep a copy of the key: without it nothing can be read.")
    typer.echo("Earlier backups are unchanged. Make a new one, then delete the old ones.")


def to_postgres(context: typer.Context) -> None:
    """Copy the SQLite database into PostgreSQL, and verify every row.

    Stop the bot and set database.url first. The SQLite file is left as it is.
    """
    import asyncio

    from bot.store.backup import copy_to_postgres

    settings = settings_of(context)
    rows = asyncio.run(copy_to_postgres(settings.database, settings.home))
    typer.echo(f"Copied {rows:,} rows, and verified each. Start the bot as before.")
    typer.echo(
        f"Forgetting no longer affects wellkept.db in {settings.home}. Delete it when ready."
    )
