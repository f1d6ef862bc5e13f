import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from adapters.cli.invocation import Encoding, Project, Result, with_wellkept
from bot.errors import InputError, NotFoundError
from bot.text.cleaning import counted

if TYPE_CHECKING:
    from bot.chips.catalog import Chips
    from bot.wellkept import Wellkept

Space = Annotated[
    str | None,
    typer.Option(metavar="ID", help="A Discord server's or Slack workspace's id, or an API space."),
]
Book = Annotated[str, typer.Option(metavar="NAME", help="The chips of this book.")]


def commands() -> typer.Typer:
    app = typer.Typer(help="Import, export and manage lorebooks.", no_args_is_help=True)
    app.command("import")(import_file)
    for command in (export, books, remove):
        app.command()(command)
    app.command("global")(mark_global)
    return app


def import_file(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A lorebook, a character card, a CSV or a TSV.")],
    project: Project = None,
    space: Space = None,
    book: Annotated[str, typer.Option(metavar="NAME", help="A name for the book.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the report.")] = False,
    persona: Annotated[bool, typer.Option("--persona", help="Import a card as a persona.")] = False,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove the book's chips that the file no longer has.")
    ] = False,
    make_global: Annotated[
        bool, typer.Option("--global", help="Let the chips work in Discord DMs too.")
    ] = False,
    encoding: Encoding = "",
) -> None:
    """Import a lorebook as chips, even while the bot runs. Importing again updates them."""
    from bot.lorebooks.merging import ImportOptions

    data = _read(file)
    options = ImportOptions(
        book, dry_run, persona, prune, by_host=True, make_global=make_global, encoding=encoding
    )

    async def work(bot: "Wellkept") -> str:
        into = await bot.operations.chips.find_space(project, space, create=not dry_run)
        report = await bot.operations.chips.import_book(
            into.id if into else 0, file.name, data, options
        )
        return report.in_full()

    _show(with_wellkept(context, work))


def export(
    context: typer.Context,
    project: Project = None,
    space: Space = None,
    book: Book = "",
    form: Annotated[
        Literal["wellkept", "sillytavern"],
        typer.Option(
            "--format",
            metavar="wellkept|sillytavern",
            case_sensitive=False,
            help="Only wellkept keeps every field.",
        ),
    ] = "wellkept",
) -> None:
    """Write the chips to standard output."""
    from bot.lorebooks.exporting import Format, export_chips

    made = _in_space(
        context, project, space, lambda chips, at: export_chips(chips, at, Format(form), book)
    )
    sys.stdout.buffer.write(made.data)
    sys.stdout.buffer.flush()
    if made.warning:
        typer.echo(made.warning, err=True)


def books(context: typer.Context, project: Project = None, space: Space = None) -> None:
    """List the lorebooks that were imported."""
    sizes = _in_space(context, project, space, lambda chips, at: chips.books(at))
    lines = (f"{book}: {counted(size, 'chip')}" for book, size in sizes.items())
    _show("\n".join(lines) or "No lorebook has been imported.")


def remove(
    context: typer.Context,
    book: Annotated[str, typer.Argument(help="The book's name.")],
    project: Project = None,
    space: Space = None,
) -> None:
    """Remove a whole lorebook, with all its chips."""
    count = _in_space(context, project, space, lambda chips, at: chips.remove_book(at, book))
    typer.echo(f'Removed the book "{book}", with {counted(count, "chip")}.')


def mark_global(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(help="The chips' names.")] = None,
    project: Project = None,
    space: Space = None,
    book: Book = "",
    off: Annotated[bool, typer.Option("--off", help="Remove the global mark.")] = False,
) -> None:
    """Mark chips as global, so that anyone can trigger them in a Discord DM."""
    if not (names or book):
        raise InputError("Name some chips, or a whole book with --book.")
    count = _in_space(
        context,
        project,
        space,
        lambda chips, at: chips.mark_global(at, names or (), book, on=not off),
    )
    typer.echo(f"{'No longer' if off else 'Now'} global: {counted(count, 'chip')}.")


def _in_space(
    context: typer.Context,
    project: str | None,
    given_id: str | None,
    work: Callable[["Chips", int], Awaitable[Result]],
) -> Result:

    async def opened(bot: "Wellkept") -> Result:
        unnamed = project is None and given_id is None
        space = await bot.operations.chips.find_space(project, given_id, create=unnamed)
        if space is None:
            raise NotFoundError(f'Nothing is kept for "{project or given_id}". Check the spelling.')
        return await work(bot.operations.chips, space.id)

    return with_wellkept(context, opened)


def _show(text: str) -> None:
    """Print text without control characters, since names come from untrusted files."""
    from adapters.terminal.markdown import printable

    typer.echo(printable(text))


def _read(file: Path) -> bytes:
    """Read at most one byte past the size limit."""
    from bot.lorebooks.book import BYTES_LIMIT

    try:
        with file.expanduser().open("rb") as opened:
            return opened.read(BYTES_LIMIT + 1)
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Check the path.") from None
