"""The checks of `wellkept doctor`. One failing check does not stop the others."""

import asyncio
import os
import stat
from collections import Counter
from collections.abc import AsyncIterator, Awaitable
from datetime import timedelta

from adapters.cli.logs import tell
from adapters.cli.output import errors_in, show_findings, with_progress
from adapters.cli.process import error_message
from adapters.cli.services import all_services, platforms
from bot.config.loading import Sources
from bot.config.settings import Settings
from bot.core import open_core
from bot.llm.factory import open_models
from bot.llm.model import Model
from bot.llm.prices import unpriced
from bot.outside.doctor import check_tools
from bot.status import Finding
from bot.store import upgrade_backups
from bot.store.database import Database
from bot.store.opening import open_database
from bot.text.cleaning import counted
from bot.wellkept import Wellkept


async def report(sources: Sources, settings: Settings, *more: AsyncIterator[list[Finding]]) -> bool:
    """Print the findings as they arrive. Return True if there are no errors."""
    problems = 0
    for checks in (_run_checks(sources, settings), *more):
        async for findings in checks:
            show_findings(findings)
            problems += len(errors_in(findings))
    print(f"\n{counted(problems, 'problem')} to fix." if problems else "\nAll is well.")  # noqa: T201
    return not problems


async def _run_checks(sources: Sources, settings: Settings) -> AsyncIterator[list[Finding]]:
    yield _files(sources)
    yield await findings_of("Database", _storage(settings))
    yield await findings_of("Models", check_models(settings, with_prices=True))
    yield await findings_of("Tools", _tools(settings))
    for service in all_services(settings):
        yield await findings_of(service.name, service.check(settings))
    if not platforms(settings):
        hint = "Neither Discord nor Slack has a token. To connect one, run: wellkept init"
        yield [Finding("Platforms", ok=False, detail=hint, advisory=True)]


async def findings_of(subject: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    """Return a check's findings, or one failed finding if it raises."""
    try:
        return await check
    except Exception as error:
        return [Finding(subject, ok=False, detail=error_message(error))]


async def check_models(settings: Settings, *, with_prices: bool = False) -> list[Finding]:
    """Check every configured model's server, key and name, without using tokens."""
    async with open_models(settings.models, settings.anthropic, tell) as models:
        roles = {"Reply model": models.reply, "Background model": models.background}
        roles |= {f"Model {name}": model for name, model in models.choices.items()}
        checks = (findings_of(role, _model(role, model)) for role, model in roles.items())
        found = [finding for findings in await asyncio.gather(*checks) for finding in findings]
        names = unpriced(models, settings.models) if with_prices else []
        return found + [_no_price(name, settings) for name in names]


def _no_price(name: str, settings: Settings) -> Finding:
    limits = settings.limits
    caps = (limits.person_daily_dollars, limits.space_daily_dollars, limits.total_daily_dollars)
    detail = (
        f"{name} has no price set, so no spending cap applies to it. Add its dollars per million "
        f"tokens to models.prices, as {{input: 2, output: 10}}, or with zeros if it is free."
    )
    return Finding("Prices", ok=False, detail=detail, advisory=all(cap is None for cap in caps))


async def _model(role: str, model: Model) -> list[Finding]:
    await model.check()
    return [Finding(role, ok=True, detail=f"{model.traits.name}, run by {model.traits.provider}.")]


async def _tools(settings: Settings) -> list[Finding]:
    if not settings.tools.any_configured:
        return []
    async with open_models(settings.models, settings.anthropic, tell) as models:
        return await check_tools(settings.tools, models)


def _files(sources: Sources) -> list[Finding]:
    read = ", ".join([*map(str, sources.files), "the environment"])
    findings = [Finding("Settings", ok=True, detail=f"Read from {read}.")]
    for path in sources.files:
        if os.name == "posix" and path.name == ".env" and path.stat().st_mode & stat.S_IROTH:
            hint = f"Every user of this machine can read {path}. Run: chmod 600 {path}"
            findings.append(Finding("Secrets", ok=False, detail=hint, advisory=True))
    return findings


async def _storage(settings: Settings) -> list[Finding]:
    async with open_database(settings.database, settings.home) as database:
        opened = Finding("Database", ok=True, detail=f"Open. The data folder is {settings.home}.")
        jobs = await findings_of("Start-up", _jobs(settings, database))
        return [opened, *_upgrade_backups(settings), *jobs]


def _upgrade_backups(settings: Settings) -> list[Finding]:
    days, findings = settings.database.upgrade_backup_days, []
    for path, taken_at in upgrade_backups.listed(settings.home).items():
        fate = "Delete it once you are sure that you will not go back."
        if days:
            fate = f"The bot deletes it on {taken_at + timedelta(days=days):%Y-%m-%d}."
        detail = f"{path} still has anything that was forgotten since the upgrade. {fate}"
        findings.append(Finding("Upgrade backup", ok=False, detail=detail, advisory=True))
    return findings


async def _jobs(settings: Settings, database: Database) -> list[Finding]:
    async with (
        open_models(settings.models, settings.anthropic, lambda _: None) as models,
        open_core(settings, database, models) as core,
    ):
        troubles = Counter((job.error, job.given_up) for job in await core.worker.failed_jobs())
    findings = [
        _failed_jobs(count, error, given_up) for (error, given_up), count in troubles.items()
    ]
    return findings or [Finding("Jobs", ok=True, detail="No failed jobs.")]


def _failed_jobs(count: int, error: str, given_up: bool) -> Finding:
    state = "given up" if given_up else "will retry"
    hint = " To try again, run: wellkept doctor --retry" if given_up else ""
    detail = f"{counted(count, 'job')} failed, {state}. {error}{hint}"
    return Finding("Jobs", ok=False, detail=detail, advisory=not given_up)


async def retry_jobs(wellkept: Wellkept) -> None:
    for job in await wellkept.worker.failed_jobs():
        await wellkept.worker.retry(job)
    await with_progress("Running the failed jobs…", wellkept.worker.drain())
