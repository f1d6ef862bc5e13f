from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli.invocation import with_wellkept
from bot.errors import InputError

if TYPE_CHECKING:
    from bot.store.tokens import Token
    from bot.wellkept import Wellkept


def commands() -> typer.Typer:
    app = typer.Typer(
        help="Make, list and revoke tokens for the API and MCP.", no_args_is_help=True
    )
    app.command()(create)
    app.command("list")(show)
    app.command()(revoke)
    return app


def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="By default, the space's name and a number.")] = "",
    space: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help='The only API space that it can reach. By default, "default".'
        ),
    ] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow only reads.")] = False,
    project: Annotated[
        str | None, typer.Option(metavar="NAME", help="Reach this project instead, over MCP.")
    ] = None,
    community: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Read this server's or workspace's public memory instead, over MCP."
        ),
    ] = None,
) -> None:
    """Make a token, and write it to standard output. It is never shown again."""
    if [space, project, community].count(None) < 2:
        raise InputError(
            "A token reaches one place. Give one of --space, --project and --community."
        )

    async def make(wellkept: "Wellkept") -> tuple["Token", str]:
        tokens = wellkept.operations.tokens
        if community is not None:
            return await tokens.create_for_community(community, name)
        if project is not None:
            return await tokens.create_for_project(project, name, read_only=read_only)
        return await tokens.create("default" if space is None else space, name, read_only=read_only)

    token, secret = with_wellkept(context, make)
    typer.echo(secret)
    may = "read" if token.read_only else "read and write"
    typer.echo(f'Made "{token.name}", which may {may} {token.reaches}.', err=True)
    if not token.space_name:
        typer.echo("The bot does not know that place's name yet, so check the id.", err=True)


def show(context: typer.Context) -> None:
    """List the tokens: name, space, access and creation date."""
    tokens = with_wellkept(context, lambda bot: bot.operations.tokens.all())
    if not tokens:
        typer.echo("There are no API tokens. To make one, run: wellkept token create", err=True)
    names = max((len(token.name) for token in tokens), default=0)
    spaces = max((len(_space_of(token)) for token in tokens), default=0)
    for token in tokens:
        access = "read-only " if token.read_only else "read-write"
        day = token.created_at.date()
        typer.echo(f"{token.name:{names}}  {_space_of(token):{spaces}}  {access}  {day}")


def _space_of(token: "Token") -> str:
    prefix = {"api": "", "local": "project:"}.get(token.platform, f"{token.platform}:")
    return prefix + token.space


def revoke(
    context: typer.Context, name: Annotated[str, typer.Argument(help="The token's name.")]
) -> None:
    """End a token at once. Its space keeps its memory."""
    with_wellkept(context, lambda bot: bot.operations.tokens.revoke(name))
    typer.echo("Revoked.")
