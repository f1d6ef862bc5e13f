"""Ends idle conversations and runs jobs.

A running job holds a short, renewed lease, so a crash delays it by only seconds. A job is retried
for as long as an outage lasts. After any other error it gets twelve tries, over about an hour.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bot.clock import Clock
from bot.errors import StorageError, report_error
from bot.jobs.periodic import PeriodicTask, running_periodically
from bot.llm.model import ModelSetupError, ModelUnavailableError
from bot.records import Ending
from bot.store import conversations, jobs
from bot.store.database import Database, Session
from bot.store.jobs import Job

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
POLL_SECONDS = 0.25
JOBS_AT_ONCE = 4
TRIES = 12
OUTAGE_BACK_OFF_SECONDS = 300
OUTAGES = (ModelUnavailableError, ModelSetupError, StorageError)

Handler = Callable[[Job], Awaitable[datetime | None]]
"""Stores its result together with `jobs.finish`, or returns the time to run again."""


@dataclass(frozen=True, slots=True)
class Lane:
    """Room for one kind of job that has `jobs.HIGH_PRIORITY`, so that no other can hold it up."""

    kind: str
    size: int
    due: Callable[[Session, int], Awaitable[Collection[int]]]
    """Returns the ids of up to so many due jobs that this process can run."""


@dataclass(eq=False, repr=False)
class Worker:
    """Runs queued jobs and periodic tasks."""

    database: Database
    clock: Clock
    handlers: Mapping[str, Handler]
    tasks: Sequence[PeriodicTask]
    lanes: Sequence[Lane] = ()

    def __post_init__(self) -> None:
        self._running: dict[asyncio.Task[str | None], Job] = {}
        self._starting = asyncio.Lock()

    async def run(self) -> None:
        """Work until cancelled."""
        try:
            await asyncio.gather(self._poll(), *map(PeriodicTask.repeat, self.tasks))
        finally:
            await self.stop()

    async def drain(self) -> list[str]:
        """Work until nothing is due, or until something fails. Return the errors."""
        errors: list[str] = []
        while not errors:
            await self._start_due()
            if not self._running:
                break
            done, _ = await asyncio.wait(self._running)
            errors = [error for task in done if not task.cancelled() and (error := task.result())]
        return list(dict.fromkeys(errors))

    async def stop(self) -> None:
        """Cancel the running jobs and return them to the queue."""
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)

    async def failed_jobs(self) -> list[Job]:
        """Return the jobs that have failed, whether or not they are still being tried."""
        async with self.database.read() as session:
            return await jobs.failing(session)

    async def retry(self, job: Job) -> None:
        async with self.database.write() as session:
            await jobs.retry(session, job, self.clock())

    async def _poll(self) -> None:
        while True:
            try:
                await self._start_due()
            except Exception as error:
                report_error(error, "looking for work")
                await asyncio.sleep(2)
            if self._running:
                await asyncio.wait(
                    self._running, timeout=POLL_SECONDS, return_when="FIRST_COMPLETED"
                )
            else:
                await asyncio.sleep(POLL_SECONDS)

    async def _start_due(self) -> None:
        async with self._starting:
            now = self.clock()
            async with self.database.read(brief=True) as session:
                due = await conversations.idle_ids(session, now) or await jobs.any_due(session, now)
                lanes = [ln for ln in self.lanes if await jobs.any_due_of(session, ln.kind, now)]
            for lane in lanes:
                self._start(await self._claim_in(lane))
            self._start(await self._claim(now) if due else ())

    def _start(self, claimed: Sequence[Job]) -> None:
        for job in claimed:
            task = asyncio.create_task(self._attempt(job))
            self._running[task] = job
            task.add_done_callback(self._running.pop)

    async def _claim_in(self, lane: Lane) -> list[Job]:
        room = lane.size - sum(job.kind == lane.kind for job in self._running.values())
        async with self.database.read() as session:
            ids = await lane.due(session, room) if room else ()
        if not ids:
            return []
        async with self.database.write() as session:
            now = self.clock()
            return await jobs.claim_these(session, ids, now, now + LEASE)

    async def _claim(self, now: datetime) -> list[Job]:
        async with self.database.write() as session:
            if idle := await conversations.idle_ids(session, now):
                await conversations.end(session, idle, Ending.IDLE, now)
            claimed: list[Job] = []
            in_lanes = {lane.kind for lane in self.lanes}
            room = JOBS_AT_ONCE - sum(job.kind not in in_lanes for job in self._running.values())
            while len(claimed) < room and (job := await jobs.claim(session, now, now + LEASE)):
                claimed.append(job)
            return claimed

    async def _attempt(self, job: Job) -> str | None:
        renew = partial(self._reschedule, job, LEASE)
        renewal = PeriodicTask("renewing a lease", LEASE.total_seconds() / 3, renew)
        try:
            async with running_periodically(renewal):
                run_again_at = await self.handlers[job.kind](job)
        except asyncio.CancelledError:
            await self._reschedule(job, timedelta())
            raise
        except Exception as error:
            return await self._fail(job, error)
        if run_again_at:
            job = job if job.failures else replace(job, error="")  # A retry has worked.
            await self._reschedule(job, run_again_at - self.clock())
        return None

    async def _fail(self, job: Job, error: Exception) -> str:
        reason = report_error(error, f"running the {job.kind} job {job.id}")
        failures = job.failures + 1
        back_off, outage = 2 ** min(failures, TRIES), isinstance(error, OUTAGES)
        given_up = failures >= TRIES and not outage
        if given_up:
            log.error("Gave up on the %s job %d after %d tries.", job.kind, job.id, failures)
        await self._reschedule(
            replace(job, failures=failures, error=reason, given_up=given_up),
            timedelta(seconds=min(back_off, OUTAGE_BACK_OFF_SECONDS) if outage else back_off),
        )
        return reason

    async def _reschedule(self, job: Job, delay: timedelta) -> None:
        # If this write fails, the lease expires and the job runs again anyway.
        with suppress(StorageError):
            async with self.database.write() as session:
                await jobs.reschedule(session, replace(job, run_at=self.clock() + delay))
