"""Whether this process can do its work now: its platforms, its database, and the backlog of jobs.

Anybody may ask, so an answer is reused for a moment, and asking cannot load the database.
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
    findings: list[Finding]
    backlog: Backlog | None
    """None while the database cannot be read."""

    @property
    def ok(self) -> bool:
        return all(finding.ok or finding.advisory for finding in self.findings)


class Health:
    def __init__(self, core: Services) -> None:
        self._core = core
        self._asking: asyncio.Task[tuple[Finding, Backlog | None]] | None = None
        self._asked_at = core.clock()

    async def report(self) -> Report:
        """Say how things stand. This never raises, and never waits long."""
        now = self._core.clock()
        if not self._asking or (self._asking.done() and abs(now - self._asked_at) >= FRESH_FOR):
            self._asking, self._asked_at = asyncio.create_task(self._ask_database(now)), now
        # A stuck question is left to finish, since cancelling it would wait for the database too.
        answered, _ = await asyncio.wait([self._asking], timeout=PATIENCE_SECONDS)
        database, backlog = answered.pop().result() if answered else (SILENT, None)
        jobs = [_jobs(backlog)] if backlog else []
        return Report([*self._core.connections.all(), database, *jobs], backlog)

    async def _ask_database(self, now: datetime) -> tuple[Finding, Backlog | None]:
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
        detail = f"Work has been due for {minutes:,} minutes. Check that a worker runs, or add one."
        return Finding("Jobs", ok=False, detail=detail)
    if troubled := backlog.failing + backlog.given_up:
        detail = f"{counted(troubled, 'job')} failed. To see why, run: wellkept doctor"
        return Finding("Jobs", ok=False, detail=detail, advisory=True)
    return Finding("Jobs", ok=True, detail=f"{counted(backlog.due, 'job')} due.")
