from typing import Annotated

import typer

from adapters.cli.invocation import settings_of, sources_of, with_wellkept


def doctor(
    context: typer.Context,
    retry: Annotated[bool, typer.Option("--retry", help="Retry failed jobs first.")] = False,
    live: Annotated[
        bool, typer.Option("--live", help="Also try each service for real. This uses a few tokens.")
    ] = False,
    slack_channel: Annotated[
        str | None,
        typer.Option(metavar="CHANNEL", help="Where --live posts on Slack: a name, id or link."),
    ] = None,
    discord_channel: Annotated[
        str | None,
        typer.Option(metavar="CHANNEL", help="Where --live posts on Discord: an id or link."),
    ] = None,
) -> None:
    """Check the setup and say how to fix each problem.

    It checks the settings, the database, failed jobs, the models, outside tools, and each
    platform's token, intents, permissions and scopes. The exit status is 1 if there is a problem.
    """
    import asyncio

    from adapters.cli.diagnostics import report, retry_jobs
    from adapters.cli.live_checks import live_checks
    from bot.errors import InputError

    channels = {"Discord": discord_channel, "Slack": slack_channel}
    if any(channels.values()) and not live:
        raise InputError("A channel is used only with --live. Add it to post a test message.")
    if retry:
        with_wellkept(context, retry_jobs)
    settings = settings_of(context)
    more = [live_checks(settings, channels)] if live else []
    if not asyncio.run(report(sources_of(context), settings, *more)):
        raise typer.Exit(1)
