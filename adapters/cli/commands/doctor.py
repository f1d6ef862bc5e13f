from typing import Annotated

import typer

from adapters.cli.invocation import settings_of, sources_of, with_wellkept


def doctor(
    context: typer.Context,
    retry: Annotated[bool, typer.Option("--retry", help="Retry failed jobs first.")] = False,
) -> None:
    """Check the setup and say how to fix each problem.

    It checks the settings, the database, failed jobs, the models, and each platform's token,
    intents, permissions and scopes. The exit status is 1 if there is a problem.
    """
    import asyncio

    from adapters.cli.diagnostics import report, retry_jobs

    if retry:
        with_wellkept(context, retry_jobs)
    if not asyncio.run(report(sources_of(context), settings_of(context))):
        raise typer.Exit(1)
