import typer

from adapters.cli.invocation import settings_of


def manifest(context: typer.Context) -> None:
    """Print the Slack app manifest."""
    from adapters.cli.services import slack_manifest

    typer.echo(slack_manifest(settings_of(context)))
