"""Runs `wellkept import` on whatever the path holds, and shows its progress."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

from adapters.cli.output import with_progress
from bot.chatmemory.importing import import_chatmemory
from bot.errors import InputError
from bot.importing.documents import DocumentOptions, import_documents
from bot.importing.running import ImportOptions, ShowProgress, import_export
from bot.notebook.reading import is_notebook
from bot.wellkept import Wellkept

SQLITE_HEADER = b"SQLite format 3\0"
LATER = "The summaries that are left are made when Wellkept runs."
SUMMARISED = "Summarised the conversations, as far as today's spending cap allows."


async def import_path(
    wellkept: Wellkept, path: Path, options: ImportOptions, keys: Sequence[str], account: str | None
) -> str:
    """Import a folder of notes, a chatmemory database or an export, and return the report."""
    if is_notebook(path):
        _refuse_export_options(options, "a folder of notes")
        return await wellkept.operations.import_notebook(
            path, project=options.project, encoding=options.encoding
        )
    if _is_database(path):
        _refuse_export_options(options, "a chatmemory database")
        space = await wellkept.operations.api_space(options.space or "default")
        return str(await import_chatmemory(space, path, keys))
    # The readers load both platforms' SDKs.
    from adapters.exports.detecting import open_export

    with (
        open_export(path, wellkept.settings, account, options.encoding) as export,
        _progress_bar() as show,
    ):
        report = await import_export(wellkept.core, export, options, show)
    if options.summarise and not options.dry_run:
        doing = "Summarising… Ctrl+C leaves the rest for the next time that Wellkept runs."
        errors = await with_progress(doing, wellkept.worker.drain())
        report.notes += [*errors, LATER if errors else SUMMARISED]
    return str(report)


async def import_as_documents(wellkept: Wellkept, path: Path, options: DocumentOptions) -> str:
    with _progress_bar() as show:
        return await import_documents(wellkept.core, path, options, partial(show, "Reading files"))


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_HEADER)) == SQLITE_HEADER


def _refuse_export_options(options: ImportOptions, what: str) -> None:
    if options.dry_run or options.summarise or options.public:
        raise InputError(
            f"This is {what}, so --dry-run, --summarise and --public do not apply. "
            "Nothing was imported. Run the command without them."
        )


@contextmanager
def _progress_bar() -> Iterator[ShowProgress]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        steps = {"": bar.add_task("Opening", total=None)}

        def show(step: str, done: int, total: int | None) -> None:
            if step not in steps:
                bar.remove_task(steps.popitem()[1])
                steps[step] = bar.add_task(step, total=total)
            bar.update(steps[step], completed=done)

        yield show
