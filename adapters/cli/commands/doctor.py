from typing import Annotated

import typer

from adapters.cli.invocation import settings_of, sources_of, with_wellkept


def doctor(
    context: typer.Context,
    retry: Annotated[
        bool, typer.Option("--retry", help="First run the failed jobs again.")
    ] = False,
) -> None:
    """Check everything, and name the cure for each fault.

    It checks the settings, the database, failed jobs, the models, and each platform's token,
    intents, permissions and scopes. The exit status is 1 if there is a fault.
    """
    import asyncio

    from adapters.cli.diagnostics import report, retry_jobs

    if retry:
        with_wellkept(context, retry_jobs)
    if not asyncio.run(report(sources_of(context), settings_of(context))):
        raise typer.Exit(1)
