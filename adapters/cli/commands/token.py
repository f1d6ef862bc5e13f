from typing import Annotated

import typer

from adapters.cli.invocation import with_wellkept


def commands() -> typer.Typer:
    app = typer.Typer(help="Make, list and revoke API tokens.", no_args_is_help=True)
    app.command()(create)
    app.command("list")(show)
    app.command()(revoke)
    return app


def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="By default, the space's name and a number.")] = "",
    space: Annotated[
        str, typer.Option(metavar="NAME", help="The only API space that it can reach.")
    ] = "default",
    read_only: Annotated[bool, typer.Option("--read-only", help="Allow only reads.")] = False,
) -> None:
    """Make a token, and write it to standard output. It is never shown again."""
    token, secret = with_wellkept(
        context, lambda bot: bot.operations.tokens.create(space, name, read_only=read_only)
    )
    typer.echo(secret)
    may = "read" if token.read_only else "read and write"
    typer.echo(f'Made "{token.name}", which may {may} the space "{token.space}".', err=True)


def show(context: typer.Context) -> None:
    """List the tokens: name, space, access and creation date."""
    tokens = with_wellkept(context, lambda bot: bot.operations.tokens.all())
    if not tokens:
        typer.echo("There are no API tokens. To make one, run: wellkept token create", err=True)
    names = max((len(token.name) for token in tokens), default=0)
    spaces = max((len(token.space) for token in tokens), default=0)
    for token in tokens:
        access = "read-only " if token.read_only else "read-write"
        day = token.created_at.date()
        typer.echo(f"{token.name:{names}}  {token.space:{spaces}}  {access}  {day}")


def revoke(
    context: typer.Context, name: Annotated[str, typer.Argument(help="The token's name.")]
) -> None:
    """End a token at once. Its space keeps its memory."""
    with_wellkept(context, lambda bot: bot.operations.tokens.revoke(name))
    typer.echo("Revoked.")
