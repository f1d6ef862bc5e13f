"""Whether this process can do its work now: its platforms, its database, and the backlog of jobs.

Anybody may ask, so an answer is reused for a moment, and asking cannot load the database.
"""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta

from bot.core import Core
from bot.errors import StorageError
from bot.status import Finding
from bot.store import gauges
from bot.store.gauges import Backlog
from bot.text.cleaning import counted

FRESH_FOR = timedelta(seconds=2)
PATIENCE_SECONDS = 3
LATE_SECONDS = 600
SILENT = f"It did not answer within {PATIENCE_SECONDS} seconds. It may be down, or very busy."


@dataclass(frozen=True, slots=True)
class Report:
    findings: list[Finding]
    backlog: Backlog | None
    """None while the database cannot be read."""

    @property
    def ok(self) -> bool:
        return all(finding.ok or finding.advisory for finding in self.findings)


class Health:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._asking = asyncio.Lock()
        self._latest: tuple[datetime, Finding, Backlog | None] | None = None

    async def report(self) -> Report:
        """Say how things stand. This never raises, and never waits long."""
        async with self._asking:
            if not self._latest or abs(self._core.clock() - self._latest[0]) >= FRESH_FOR:
                database, backlog = await self._ask_database()
                self._latest = self._core.clock(), database, backlog
        _, database, backlog = self._latest
        jobs = [_jobs(backlog)] if backlog else []
        return Report([*self._core.connections.all(), database, *jobs], backlog)

    async def _ask_database(self) -> tuple[Finding, Backlog | None]:
        database, now, backlog = self._core.database, self._core.clock(), None
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                async with database.read() as session:
                    backlog = await gauges.backlog(session, now)
                async with database.write() as session:
                    await gauges.probe(session, now)
        except (StorageError, TimeoutError) as error:
            return Finding("Database", ok=False, detail=str(error) or SILENT), backlog
        return Finding("Database", ok=True, detail="It can be read and written."), backlog


def _jobs(backlog: Backlog) -> Finding:
    if backlog.late_seconds > LATE_SECONDS:
        minutes = int(backlog.late_seconds // 60)
        detail = f"Work has been due for {minutes:,} minutes. Check that a worker runs, or add one."
        return Finding("Jobs", ok=False, detail=detail)
    if troubled := backlog.failing + backlog.given_up:
        detail = f"{counted(troubled, 'job')} failed. To see why, run: wellkept doctor"
        return Finding("Jobs", ok=False, detail=detail, advisory=True)
    return Finding("Jobs", ok=True, detail=f"{counted(backlog.due, 'job')} due.")
