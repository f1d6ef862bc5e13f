from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli.invocation import Project, with_wellkept

if TYPE_CHECKING:
    from bot.wellkept import Wellkept


def export(
    context: typer.Context,
    to: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write. By default, here.")
    ] = Path(),
    project: Project = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace an earlier export, even if edited.")
    ] = False,
) -> None:
    """Write a project's notes as text files, with an XML index."""
    from bot.notebook.exporting import write_notebook
    from bot.projects import DEFAULT_PROJECT
    from bot.text.cleaning import counted

    async def write(bot: "Wellkept") -> str:
        space = await bot.operations.projects.named(project or DEFAULT_PROJECT)
        notebook = await bot.operations.projects.notebook(space)
        folder = write_notebook(notebook, to.expanduser(), overwrite=overwrite)
        return f"Wrote {counted(len(notebook.entries), 'note')} to {folder}."

    typer.echo(with_wellkept(context, write))
