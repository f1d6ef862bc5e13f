import typer

from adapters.cli.invocation import sources_of


def init(context: typer.Context) -> None:
    """Set Wellkept up, step by step.

    It asks for a model and for each platform's tokens, checks them, and writes .env and
    config.yaml. What is already set is kept unless you replace it.
    """
    import asyncio

    from adapters.cli.init_wizard import set_up

    asyncio.run(set_up(sources_of(context)))
