from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli.invocation import with_wellkept

if TYPE_CHECKING:
    from bot.wellkept import Wellkept


def import_data(
    context: typer.Context,
    path: Annotated[
        Path, typer.Argument(help="A chatmemory database, or a folder from `wellkept export`.")
    ],
    keys: Annotated[
        list[str] | None,
        typer.Option(
            "--encryption-key",
            metavar="KEY",
            help="Decrypts a chatmemory database's rows. Repeat for several keys.",
        ),
    ] = None,
    space: Annotated[
        str, typer.Option(metavar="NAME", help="The API space for a chatmemory database.")
    ] = "default",
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="The project for a folder, if not its own.")
    ] = None,
) -> None:
    """Import data. Importing it again adds no duplicates."""
    from adapters.terminal.markdown import printable

    async def work(wellkept: "Wellkept") -> object:
        from bot.chatmemory.importing import import_chatmemory

        if path.is_dir():
            return await wellkept.operations.import_notebook(path, project=project)
        return await import_chatmemory(await wellkept.operations.api_space(space), path, keys or [])

    typer.echo(printable(str(with_wellkept(context, work))))
