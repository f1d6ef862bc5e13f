"""The checks of `wellkept doctor --live`: one real round trip on each configured service."""

import asyncio
import platform
from collections.abc import AsyncIterator, Awaitable, Mapping
from importlib.metadata import distributions

from adapters.cli.diagnostics import findings_of
from adapters.cli.logs import tell
from adapters.cli.services import platforms
from bot.clock import system_clock
from bot.config.settings import Settings
from bot.errors import WellkeptError
from bot.llm.factory import open_models
from bot.llm.model import ModelError, Usage
from bot.llm.prices import cost, unpriced
from bot.monitoring.live_check import check_extraction, check_reply
from bot.status import Finding
from bot.text.cleaning import counted

PLATFORM_SECONDS = 60
_PACKAGES = ("wellkept", "anthropic", "openai", "discord.py", "slack_sdk")


async def live_checks(
    settings: Settings, channels: Mapping[str, str | None]
) -> AsyncIterator[list[Finding]]:
    """Yield findings as they come. `channels` has the channel to use, by the platform's name."""
    yield [_versions()]
    yield await findings_of("Live models", _models(settings))
    configured = {service.name: service.check_live for service in platforms(settings)}
    for name, channel in channels.items():
        subject, flag = f"Live {name}", f"--{name.lower()}-channel"
        check = configured.get(name)
        if check and channel:
            yield await findings_of(subject, _in_time(check(settings, channel.strip())))
        elif check:
            hint = f"Not tried. To post a test message, name a channel with {flag}."
            yield [Finding(subject, ok=False, detail=hint, advisory=True)]
        elif channel:
            hint = f"{flag} was given, but {name} has no token. To add one, run: wellkept init"
            yield [Finding(subject, ok=False, detail=hint)]


def _versions() -> Finding:
    found = (f"{name} {each.version}" for name in _PACKAGES for each in distributions(name=name))
    python = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
    return Finding("Versions", ok=True, detail=f"{', '.join([*dict.fromkeys(found), python])}.")


async def _models(settings: Settings) -> list[Finding]:
    usages: list[Usage] = []
    async with open_models(settings.models, settings.anthropic, tell) as models:
        replying = {"Live reply": models.reply}
        replying |= {f"Live reply of {name}": model for name, model in models.choices.items()}
        checks = {role: check_reply(role, model, usages.append) for role, model in replying.items()}
        role = "Live extraction"
        checks[role] = check_extraction(role, models.background, usages.append, system_clock())
        findings = await asyncio.gather(*(_finding_of(*check) for check in checks.items()))
        dollars = f"${sum(cost(usage, settings.models) for usage in usages):.4f}"
        dollars = f"at least {dollars}" if unpriced(models, settings.models) else dollars
    spent = f"{counted(len(usages), 'request')}, for {dollars}."
    return [*findings, Finding("Live cost", ok=True, detail=spent)]


async def _finding_of(subject: str, check: Awaitable[Finding]) -> Finding:
    try:
        return await check
    except ModelError as error:
        return Finding(subject, ok=False, detail=str(error))


async def _in_time(check: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await asyncio.wait_for(check, PLATFORM_SECONDS)
    except TimeoutError:
        raise WellkeptError(
            f"It took over {PLATFORM_SECONDS} seconds. Check the network, and try again."
        ) from None
