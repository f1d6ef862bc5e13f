from pathlib import Path
from typing import Annotated

import typer

from adapters.cli.invocation import Encoding, with_wellkept


def import_data(
    context: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file, a folder or a zip.")],
    keys: Annotated[
        list[str] | None,
        typer.Option(
            "--encryption-key",
            metavar="KEY",
            help="Decrypts a chatmemory database's rows. Repeat for several keys.",
        ),
    ] = None,
    space: Annotated[
        str | None,
        typer.Option(
            metavar="ID",
            help="The server or workspace, if not the one that the export names. "
            'For a chatmemory database, the API space: by default, "default".',
        ),
    ] = None,
    project: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Import into this project. It needs no tokens."),
    ] = None,
    public: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAMES|all",
            help="The channels that every member may read, with commas between.",
        ),
    ] = None,
    summarise: Annotated[
        bool,
        typer.Option("--summarise", help="Also have the model summarise it, at its usual cost."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would be imported, and change nothing.")
    ] = False,
    account: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Whose chats to take from a Claude Team export."),
    ] = None,
    encoding: Encoding = "",
    documents: Annotated[
        bool,
        typer.Option("--documents", help="Keep a file, or a folder's files, as documents."),
    ] = False,
    channel: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="With --documents, the channel or chat to keep them in."),
    ] = None,
) -> None:
    """Import chat history, notes or documents. Importing again adds no duplicates.

    Reads exports from Slack, DiscordChatExporter, ChatGPT, Claude, SillyTavern and
    `/memory export`, a folder from `wellkept export`, and a chatmemory database.
    """
    from adapters.cli.importing import import_as_documents, import_path
    from adapters.terminal.markdown import printable
    from bot.errors import InputError
    from bot.importing.documents import DocumentOptions
    from bot.importing.running import ImportOptions

    if documents:
        if keys or public or summarise or account:
            raise InputError(
                "--encryption-key, --public, --summarise and --account do not apply to documents."
            )
        where = DocumentOptions(project, space, channel, encoding, dry_run)
        report = with_wellkept(context, lambda wellkept: import_as_documents(wellkept, path, where))
        typer.echo(printable(report))
        return
    if channel:
        raise InputError("--channel applies only with --documents.")
    names = [name for given in public or () for name in given.split(",") if name.strip()]
    options = ImportOptions(project, space, names, summarise, dry_run, encoding=encoding)
    report = with_wellkept(
        context, lambda wellkept: import_path(wellkept, path, options, keys or [], account)
    )
    typer.echo(printable(report))
