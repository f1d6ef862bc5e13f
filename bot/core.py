"""Builds the services, operations, chat pipeline and worker."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial

from bot.chat.handler import MessageHandler
from bot.chat.intake import Intake
from bot.chat.replies import Replies
from bot.chat.retrieval import Retriever
from bot.chat.thread_context import ThreadContext
from bot.chat.turn import Turns
from bot.clock import Clock, system_clock
from bot.config.settings import Settings
from bot.downtime.late_replies import LateReplies
from bot.downtime.pages import ResyncPages
from bot.importing.uploaded import UploadedExports
from bot.jobs.periodic import PeriodicTask
from bot.jobs.worker import Handler, Lane, Worker
from bot.llm.model import Models
from bot.memory.archiving import Archiver
from bot.operations.digests import Digests
from bot.operations.history_reader import HistoryReader
from bot.operations.learning_pages import LearningPages
from bot.operations.registry import Operations
from bot.operations.schedule_sending import AT_ONCE, ScheduleSender
from bot.schedules.schedule import ScheduleKind
from bot.services import Services
from bot.store import jobs, upgrade_backups
from bot.store.database import Database, Session
from bot.store.history_reads import Purpose
from bot.store.pruning import prune

GIL_SWITCH_SECONDS = 0.0003
"""How long a busy thread keeps the GIL from the event loop, which needs it back after each
database call. With Python's default of 5 ms, one busy thread adds a second to every reply."""


class Core(Services):
    """The whole bot, wired together. Only start-up code needs it."""

    def __init__(
        self, settings: Settings, database: Database, models: Models, clock: Clock
    ) -> None:
        super().__init__(settings, database, models, clock)
        spending, activation, ephemeral = self.spending, self.activation, self.ephemeral
        self.uploaded_exports = UploadedExports(self)
        self.worker = self._worker()
        self.operations = Operations(self, self.worker)
        self._sender = ScheduleSender(self, Digests(self, self.operations.catch_up))
        self.tokens = self.operations.tokens
        self.retriever = Retriever(database, activation, self.recall, ephemeral, clock)
        self._rate_limiter = limiter = self.operations.rate_limiter
        self.turns = Turns(
            database,
            self.models,
            self.personas,
            self.retriever,
            self.operations,
            Replies(database, spending, activation, ephemeral, clock),
            spending,
            limiter,
            self.traffic,
            clock,
        )
        threads = ThreadContext(database, ephemeral)
        intake = Intake(database, self.directory, activation, threads, limiter, spending, clock)
        self.handler = MessageHandler(
            database, self.directory, intake, threads, limiter, self.turns
        )
        resync_pages = ResyncPages(self, LateReplies(self, self.handler))
        self._history_reader = HistoryReader(
            self,
            {
                Purpose.LEARN: LearningPages(self),
                Purpose.RESYNC: resync_pages,
                Purpose.SWEEP: resync_pages,
            },
        )

    def _worker(self) -> Worker:
        archiver = Archiver(
            self.database, self.settings, self.models.background, self.spending, self.clock
        )
        handlers: dict[str, Handler] = {
            jobs.ARCHIVE: archiver.archive,
            jobs.DELETE: self.forgetting.steps.resume,
            jobs.LABEL: self.notes.label,
            jobs.LEAVE: self.platform_sync.leave,
            jobs.READ_HISTORY: self._read_history,
            **dict.fromkeys(ScheduleKind, self._send_schedule),
        }
        tasks = [
            PeriodicTask("expiring cached data", 30, self._expire),
            PeriodicTask("retrying edits and deletions", 2, self.platform_sync.retry_changes),
            PeriodicTask("enforcing retention", 600, self._enforce_retention),
            PeriodicTask(
                "storing the recall index", 60, self.recall.index_pending, delay_seconds=20
            ),
            PeriodicTask("pruning tables", 3600, self._prune, delay_seconds=60),
            PeriodicTask("deleting old upgrade backups", 3600, self._expire_backups),
            PeriodicTask("deleting old uploads", 60, self.uploaded_exports.expire),
            PeriodicTask("embedding new messages", 5, self._embed),
        ]
        lanes = [Lane(kind, size, partial(self._due, kind)) for kind, size in AT_ONCE.items()]
        return Worker(self.database, self.clock, handlers, tasks, lanes)

    async def _due(self, kind: ScheduleKind, session: Session, limit: int) -> list[int]:
        return await self._sender.due(kind, session, limit)

    async def _send_schedule(self, job: jobs.Job) -> None:
        await self._sender.run(job)

    async def _enforce_retention(self) -> None:
        await self.platform_sync.enforce_retention()
        await self.operations.schedules.expire()

    async def _read_history(self, job: jobs.Job) -> datetime | None:
        return await self._history_reader.run(job)

    async def _expire(self) -> None:
        self.ephemeral.expire()
        self.undo_buffer.expire()
        self._rate_limiter.expire()
        self.recall.unload_idle()
        await self.recall.catch_up()

    async def _prune(self) -> None:
        await prune(self.database, self.clock())

    async def _expire_backups(self) -> None:
        days = self.settings.database.upgrade_backup_days
        await asyncio.to_thread(upgrade_backups.expire, self.settings.home, days, self.clock())

    async def _embed(self) -> None:
        while await self.recall.embed_more():
            pass


@asynccontextmanager
async def open_core(
    settings: Settings, database: Database, models: Models, clock: Clock = system_clock
) -> AsyncIterator[Core]:
    sys.setswitchinterval(GIL_SWITCH_SECONDS)
    core = Core(settings, database, models, clock)
    try:
        yield core
    finally:
        await core.uploaded_exports.close()
        await core.worker.stop()
        await core.activation.close()
        await core.notes.close()
        await core.recall.close()
        await asyncio.gather(*(server.close() for server in core.tool_servers.values()))
