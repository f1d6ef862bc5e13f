"""The storage and memory services that operations are built on."""

from bot.chips.activation import Activation
from bot.chips.catalog import Chips
from bot.clock import Clock
from bot.config.settings import Settings
from bot.directory import Directory
from bot.events import HistorySource, Outbox
from bot.jobs.space_registry import SpaceRegistry
from bot.llm.model import Models
from bot.llm.monitored import MonitoredModels
from bot.memory.account_links import AccountLinks
from bot.memory.conversations import Conversations
from bot.memory.ephemeral import EphemeralStore
from bot.memory.facts import Facts
from bot.memory.forgetting import Forgetting
from bot.memory.notes import Notes
from bot.memory.personal_data import PersonalData
from bot.memory.personas import Personas
from bot.memory.platform_sync import PlatformSync
from bot.memory.project_outbox import ProjectOutbox
from bot.memory.sharing import Sharing
from bot.memory.undo import UndoBuffer
from bot.outside.servers import ToolServer
from bot.recall.search import Recall
from bot.spending import Spending
from bot.status import Connections, Traffic
from bot.store.database import Database


class Services:
    """Builds each service once. Front ends use `bot.operations`, never these."""

    def __init__(
        self, settings: Settings, database: Database, models: Models, clock: Clock
    ) -> None:
        self.settings = settings
        self.database = database
        self.monitored_models = MonitoredModels(models)
        self.models = self.monitored_models.by_role()
        self.clock = clock
        self.connections = Connections()
        self.history_sources = SpaceRegistry[HistorySource]()
        self.outboxes = SpaceRegistry[Outbox](ProjectOutbox(database, settings, clock))
        self.tool_servers = {
            name: ToolServer(name, server, clock) for name, server in settings.tools.servers.items()
        }
        self.traffic = Traffic()
        self.directory = Directory(database, settings, clock)
        self.spending = Spending(database, settings, clock)
        self.personas = Personas(database, settings.personas)
        self.chips = Chips(database)
        self.activation = Activation(database)
        self.ephemeral = EphemeralStore(database, clock)
        self.conversations = Conversations(database, self.ephemeral, clock)
        self.recall = Recall(database, settings.recall)
        self.facts = Facts(database, clock)
        self.notes = Notes(database, self.models.background, self.spending, clock)
        self.personal_data = PersonalData(database)
        self.sharing = Sharing(database)
        self.account_links = AccountLinks(database, self.recall, clock)
        self.undo_buffer = UndoBuffer(database, clock)
        buffers = self.ephemeral, self.undo_buffer
        self.forgetting = Forgetting(database, self.recall, *buffers, clock)
        self.platform_sync = PlatformSync(
            database, settings, self.directory, self.forgetting, *buffers, clock
        )
