"""Checks the platform connections, the database and the job backlog.

The endpoint is public, so results are cached briefly to protect the database.
"""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.errors import StorageError
from bot.services import Services
from bot.status import Finding
from bot.store import gauges
from bot.store.gauges import Backlog
from bot.text.cleaning import counted

FRESH_FOR = timedelta(seconds=2)
PATIENCE_SECONDS = 3
LATE_SECONDS = 600
SILENT = Finding("Database", ok=False, detail="It is slow to answer. It may be down, or very busy.")


@dataclass(frozen=True, slots=True)
class Report:
    """The result of a health check."""

    findings: list[Finding]
    backlog: Backlog | None
    """None while the database cannot be read."""

    @property
    def ok(self) -> bool:
        return all(finding.ok or finding.advisory for finding in self.findings)


class Health:
    """Runs and caches health checks."""

    def __init__(self, core: Services) -> None:
        self._core = core
        self._check: asyncio.Task[tuple[Finding, Backlog | None]] | None = None
        self._checked_at = core.clock()

    async def report(self) -> Report:
        """Return the current health. Never raises, and never waits long."""
        now = self._core.clock()
        if not self._check or (self._check.done() and abs(now - self._checked_at) >= FRESH_FOR):
            self._check, self._checked_at = asyncio.create_task(self._check_database(now)), now
        # Let a stuck check finish: cancelling it would also wait for the database.
        done, _ = await asyncio.wait([self._check], timeout=PATIENCE_SECONDS)
        database, backlog = done.pop().result() if done else (SILENT, None)
        jobs = [_jobs(backlog)] if backlog else []
        return Report([*self._core.connections.all(), database, *jobs], backlog)

    async def _check_database(self, now: datetime) -> tuple[Finding, Backlog | None]:
        backlog = None
        try:
            async with self._core.database.read() as session:
                backlog = await gauges.backlog(session, now)
            async with self._core.database.write() as session:
                await gauges.probe(session, now)
        except StorageError as error:
            return Finding("Database", ok=False, detail=str(error)), backlog
        return Finding("Database", ok=True, detail="It can be read and written."), backlog


def _jobs(backlog: Backlog) -> Finding:
    if backlog.late_seconds > LATE_SECONDS:
        minutes = int(backlog.late_seconds // 60)
        detail = f"Jobs are {minutes:,} minutes late. Check that a worker is running, or add one."
        return Finding("Jobs", ok=False, detail=detail)
    if failed := backlog.failing + backlog.given_up:
        detail = f"{counted(failed, 'job')} failed. To see why, run: wellkept doctor"
        return Finding("Jobs", ok=False, detail=detail, advisory=True)
    return Finding("Jobs", ok=True, detail=f"{counted(backlog.due, 'job')} due.")
