"""All operations, grouped by subject."""

from functools import partial

from bot.jobs.worker import Worker
from bot.notebook.importing import import_notebook
from bot.operations.api_space import open_api_space
from bot.operations.catch_up import CatchingUp
from bot.operations.chips import ChipOperations
from bot.operations.cited_sources import cited_source
from bot.operations.decisions import Decisions
from bot.operations.documents import Documents
from bot.operations.forget import Forget
from bot.operations.host import Host
from bot.operations.learning import Learning
from bot.operations.logins import Logins
from bot.operations.memories import Memories
from bot.operations.moderation import Moderation
from bot.operations.outside_tools import OutsideTools
from bot.operations.people import People
from bot.operations.project_memory import ProjectMemory
from bot.operations.projects import Projects
from bot.operations.rate_limits import RateLimiter
from bot.operations.reading import Reading
from bot.operations.schedules import Schedules
from bot.operations.space_memory import open_space_memory
from bot.operations.spaces import Spaces
from bot.operations.token_scope import TokenScope
from bot.operations.tokens import Tokens
from bot.operations.transcripts import Transcripts
from bot.services import Services


class Operations:
    """What commands, the model's tools, the web interface and the API call."""

    def __init__(self, core: Services, worker: Worker) -> None:
        self.clock = core.clock
        self.people = People(core)
        self.memories = Memories(core)
        self.reading = Reading(core)
        self.decisions = Decisions(core)
        self.documents = Documents(core)
        self.rate_limiter = RateLimiter(core.settings, core.clock)
        self.catch_up = CatchingUp(core, self.reading, self.rate_limiter)
        self.schedules = Schedules(core, self.catch_up)
        self.forget = Forget(core)
        self.moderation = Moderation(core)
        self.chips = ChipOperations(core)
        self.personas = core.personas
        self.spaces = Spaces(core)
        self.space_memory = partial(open_space_memory, core, self.schedules)
        self.outside_tools = OutsideTools(core)
        self.learning = Learning(core)
        self.projects = Projects(core)
        self.project_memory = partial(ProjectMemory, core)
        self.import_notebook = partial(import_notebook, core)
        self.transcripts = Transcripts(core)
        self.cited_source = partial(cited_source, core)
        self.api_space = partial(open_api_space, core)
        self.tokens = Tokens(core.database, core.clock)
        self.token_scope = partial(TokenScope, core)
        self.logins = Logins(core.database, core.clock)
        self.host = Host(core, worker)
