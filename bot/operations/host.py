"""The state of the whole installation: health, usage and failed jobs."""

from functools import partial

from bot.errors import NotFoundError
from bot.jobs.worker import Worker
from bot.monitoring.health import Health
from bot.monitoring.metrics import exposition
from bot.monitoring.usage import usage_of
from bot.services import Services


class Host:
    """Operations for whoever runs the bot."""

    def __init__(self, core: Services, worker: Worker) -> None:
        self.models = core.models
        self.health = Health(core)
        self.metrics = partial(exposition, core, self.health)
        self.usage = partial(usage_of, core)
        self.failed_jobs = worker.failed_jobs
        self._worker = worker

    async def retry_job(self, job_id: int) -> None:
        job = next((job for job in await self.failed_jobs() if job.id == job_id), None)
        if job is None:
            raise NotFoundError("That job is no longer failing.")
        await self._worker.retry(job)
