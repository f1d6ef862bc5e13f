import signal
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli.invocation import Project, with_wellkept
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.wellkept import Wellkept


def mcp(
    context: typer.Context,
    project: Project = None,
    community: Annotated[
        str | None,
        typer.Option(metavar="ID", help="Read this server's or workspace's public memory instead."),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow only reads.")] = False,
) -> None:
    """Serve the memory to an editor or an assistant, on standard input and output."""
    if project is not None and community is not None:
        raise InputError("Give either --project or --community, not both.")
    from adapters.mcp.server import serve_stdio
    from bot.operations.tokens import Grant
    from bot.projects import DEFAULT_PROJECT, project_place

    async def serve(wellkept: "Wellkept") -> None:
        key = project_place(project or DEFAULT_PROJECT).space
        if community is not None:
            key = await wellkept.operations.tokens.community(community)
        await serve_stdio(wellkept.operations, Grant(key.key, read_only, platform=key.platform))

    # The SDK's read of standard input cannot be cancelled, and every write is a transaction.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    with_wellkept(context, serve)
