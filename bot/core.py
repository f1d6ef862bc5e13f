"""The parts of the core, built once and handed to each other."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.chat.handler import MessageHandler
from bot.chat.intake import Intake
from bot.chat.rate_limits import RateLimiter
from bot.chat.replies import Replies
from bot.chat.retrieval import Retriever
from bot.chat.thread_context import ThreadContext
from bot.chat.tools import Faculties
from bot.chat.turn import Turns
from bot.chips.activation import Activation
from bot.chips.catalog import Chips
from bot.clock import Clock, system_clock
from bot.config.settings import Settings
from bot.directory import Directory
from bot.jobs.periodic import PeriodicTask
from bot.jobs.worker import Worker
from bot.llm.model import Models
from bot.memory.account_links import AccountLinks
from bot.memory.archiving import Archiver
from bot.memory.conversations import Conversations
from bot.memory.ephemeral import EphemeralStore
from bot.memory.facts import Facts
from bot.memory.forgetting import Forgetting
from bot.memory.notes import Notes
from bot.memory.personal_data import PersonalData
from bot.memory.personas import Personas
from bot.memory.platform_sync import PlatformSync
from bot.memory.sharing import Sharing
from bot.memory.undo import UndoBuffer
from bot.operations.tokens import Tokens
from bot.recall.search import Recall
from bot.spending import Spending
from bot.status import Connections, Traffic
from bot.store import jobs
from bot.store.database import Database


class Core:
    def __init__(
        self, settings: Settings, database: Database, models: Models, clock: Clock
    ) -> None:
        self.settings = settings
        self.database = database
        self.models = models
        self.clock = clock
        self.connections = Connections()
        self.traffic = Traffic()
        self.directory = Directory(database, settings, clock)
        self.spending = Spending(database, settings, clock)
        self.tokens = Tokens(database, clock)
        self.personas = Personas(database, settings.personas)
        self.chips = Chips(database)
        self.activation = Activation(database)

        self.ephemeral = EphemeralStore(database, clock)
        self.recall = Recall(database, settings.recall)
        self.facts = Facts(database, clock)
        self.notes = Notes(database, models.background, self.spending, clock)
        self.personal_data = PersonalData(database)
        self.sharing = Sharing(database)
        self.account_links = AccountLinks(database, self.recall, clock)
        self.undo_buffer = UndoBuffer(database, clock)
        self.forgetting = Forgetting(database, self.recall, self.ephemeral, self.undo_buffer, clock)
        self.platform_sync = PlatformSync(
            database,
            settings,
            self.directory,
            self.forgetting,
            self.ephemeral,
            self.undo_buffer,
            clock,
        )

        self._rate_limiter = RateLimiter(settings, clock)
        self.conversations = Conversations(database, self.ephemeral, clock)
        self.retriever = Retriever(database, self.activation, self.recall, self.ephemeral, clock)
        self.turns = self._turns()
        self.handler = self._handler()
        self.worker = self._worker()

    def _turns(self) -> Turns:
        faculties = Faculties(
            self.facts,
            self.notes,
            self.personal_data,
            self.forgetting,
            self.undo_buffer,
            self.recall,
            self.clock,
        )
        replies = Replies(self.database, self.spending, self.activation, self.ephemeral, self.clock)
        return Turns(
            self.database,
            self.models,
            self.personas,
            self.retriever,
            faculties,
            replies,
            self.spending,
            self._rate_limiter,
            self.traffic,
            self.clock,
        )

    def _handler(self) -> MessageHandler:
        around = ThreadContext(self.database, self.ephemeral)
        intake = Intake(
            self.database,
            self.directory,
            self.activation,
            around,
            self._rate_limiter,
            self.spending,
            self.clock,
        )
        return MessageHandler(
            self.database, self.directory, intake, around, self._rate_limiter, self.turns
        )

    def _worker(self) -> Worker:
        archiver = Archiver(
            self.database, self.settings, self.models.background, self.spending, self.clock
        )
        handlers = {
            jobs.ARCHIVE: archiver.archive,
            jobs.LABEL: self.notes.label,
            jobs.LEAVE: self.platform_sync.leave,
        }
        tasks = [
            PeriodicTask("letting go of what was seen in passing", 30, self._expire),
            PeriodicTask("enforcing retention", 600, self.platform_sync.enforce_retention),
            PeriodicTask("embedding new messages", 5, self._embed),
        ]
        return Worker(self.database, self.clock, handlers, tasks)

    async def _expire(self) -> None:
        self.ephemeral.expire()
        self.undo_buffer.expire()
        self._rate_limiter.expire()
        await self.recall.catch_up()

    async def _embed(self) -> None:
        while await self.recall.embed_more():
            pass


@asynccontextmanager
async def open_core(
    settings: Settings, database: Database, models: Models, clock: Clock = system_clock
) -> AsyncIterator[Core]:
    core = Core(settings, database, models, clock)
    try:
        yield core
    finally:
        await core.worker.stop()
        await core.recall.close()
