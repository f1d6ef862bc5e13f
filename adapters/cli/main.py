"""The commands of `wellkept`. To add one, write it in `commands/` and list it here."""

import gc
import sys

import typer

from adapters.cli.commands import (
    backup,
    chat,
    chips,
    database,
    doctor,
    erase,
    export,
    importing,
    init,
    manifest,
    mcp,
    run,
    token,
)
from adapters.cli.invocation import config_first, shared_options
from adapters.cli.process import guarded


def build_app() -> typer.Typer:
    app = typer.Typer(
        name="wellkept",
        help="A self-hosted Discord and Slack bot that remembers.",
        callback=shared_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.command()(run.run)
    app.command()(chat.chat)
    app.command()(init.init)
    app.command()(doctor.doctor)
    app.command()(manifest.manifest)
    app.command()(mcp.mcp)
    app.command()(backup.backup)
    app.command()(backup.restore)
    app.command()(export.export)
    app.command("import")(importing.import_data)
    app.command()(erase.erase)
    app.add_typer(chips.commands(), name="chips")
    app.add_typer(database.commands(), name="database")
    app.add_typer(token.commands(), name="token")
    return app


def main() -> None:
    # Imports and turns allocate more than the default threshold, and leave hardly any cycles.
    gc.set_threshold(20_000)
    with guarded():
        build_app()(config_first(sys.argv[1:]), prog_name="wellkept")
