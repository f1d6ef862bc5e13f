"""Builds the configured models. SDKs and model files are loaded on first use."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import partial

from bot.config.models import AnthropicSettings, ModelsSettings
from bot.llm.backend import Backend
from bot.llm.client import ServedModel
from bot.llm.local.backend import LocalBackend
from bot.llm.local.engine import Engine
from bot.llm.model import Models, ModelSetupError
from bot.llm.prices import unpriced
from bot.llm.selection import Choice, choose


@asynccontextmanager
async def open_models(
    models: ModelsSettings, anthropic: AnthropicSettings, tell: Callable[[str], None]
) -> AsyncIterator[Models]:
    """Yield the models by role, and close them afterwards. `tell` shows the host a notice."""
    reply = choose("models.reply", models.reply, anthropic)
    background = choose("models.background", models.background, anthropic, reply)
    others = {
        label: choose(f"models.choices.{label}", settings, anthropic, reply)
        for label, settings in models.choices.items()
    }
    all_choices = [reply, background, *others.values()]
    engines = _engines(all_choices, tell)
    async with AsyncExitStack() as stack:
        for engine in engines.values():
            stack.push_async_callback(engine.close)

        def serve(choice: Choice) -> ServedModel:
            model = ServedModel(choice, partial(_connect, choice, engines), tell)
            stack.push_async_callback(model.close)
            return model

        choices = {label: serve(choice) for label, choice in others.items()}
        served = Models(serve(reply), serve(background), choices)
        for name in unpriced(served, models):
            tell(f"{name} has no price set, so no spending cap applies. Add it to models.prices.")
        yield served


def _engines(choices: Sequence[Choice], tell: Callable[[str], None]) -> dict[str, Engine]:
    """Make one engine for each local model, large enough for every role that uses it."""
    engines = {}
    local = [choice for choice in choices if choice.server.provider == "local"]
    for name in {choice.name for choice in local}:
        roles = [choice for choice in local if choice.name == name]
        engines[name] = Engine(
            name if any(role.named for role in roles) else None,
            max(role.context_tokens for role in roles),
            next((role.threads for role in roles if role.threads), None),
            tell,
        )
    return engines


async def _connect(choice: Choice, engines: dict[str, Engine]) -> Backend:
    if choice.server.provider == "local":
        engine = engines[choice.name]
        name = (await engine.load()).stem
        loaded = replace(choice, name=name, traits=replace(choice.traits, name=name))
        return LocalBackend(loaded, engine)
    try:
        # Importing an SDK takes about a second, which would block the event loop.
        return await asyncio.to_thread(_remote_backend, choice)
    except (ValueError, ImportError, OSError):
        raise ModelSetupError(
            f"Cannot connect to {choice.server.host}: check the address, and the "
            "variables HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from None


def _remote_backend(choice: Choice) -> Backend:
    if choice.server.provider == "claude":
        from bot.llm.claude import Claude

        return Claude(choice)
    from bot.llm.openai_compatible import CompatibleServer

    return CompatibleServer(choice)
