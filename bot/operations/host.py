"""The state of the whole installation: health, usage and failed jobs."""

from functools import partial
from typing import NamedTuple

from bot.errors import NotFoundError
from bot.jobs.worker import Worker
from bot.monitoring.health import Health
from bot.monitoring.metrics import exposition
from bot.monitoring.model_status import ModelMonitor
from bot.monitoring.usage import usage_of
from bot.records import Channel, Space
from bot.services import Services
from bot.store import jobs, places
from bot.store.jobs import Job


class TroubledJob(NamedTuple):
    """A job that has failed. While a retry runs, it has an error but no failures."""

    job: Job
    space: Space | None
    channel: Channel | None


class Host:
    """Operations for whoever runs the bot."""

    def __init__(self, core: Services, worker: Worker) -> None:
        self.models = core.models
        self.health = Health(core)
        self.metrics = partial(exposition, core, self.health)
        self.usage = partial(usage_of, core)
        self.failed_jobs = worker.failed_jobs
        self.model_statuses = ModelMonitor(core).statuses
        self._database = core.database
        self._worker = worker

    async def troubled_jobs(self) -> list[TroubledJob]:
        """Return the jobs that have failed or are being retried."""
        async with self._database.read() as session:
            found = await jobs.troubled(session)
            channels = await places.channels(session, {row.channel_id or 0 for row in found})
            space_ids = {row.space_id or 0 for row in found}
            spaces = {space_id: await places.space(session, space_id) for space_id in space_ids}
        return [
            TroubledJob(job, spaces[space_id or 0], channels.get(channel_id or 0))
            for job, space_id, channel_id in found
        ]

    async def retry_job(self, job_id: int) -> None:
        job = next((job for job in await self.failed_jobs() if job.id == job_id), None)
        if job is None:
            raise NotFoundError("That job is running, or no longer failing.")
        await self._worker.retry(job)
