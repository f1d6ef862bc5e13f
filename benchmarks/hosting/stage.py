"""What every trial stands on: the stand-ins, a database, and processes that end with the trial."""

import asyncio
import math
import tempfile
import time
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from benchmarks.hosting.launching import Bot
from benchmarks.hosting.stand_ins import Model, Workspace
from benchmarks.hosting.talk import MARK
from bot.clock import system_clock
from bot.config.database import DatabaseSettings
from bot.operations.learning_pages import LIVE_OVERLAP
from bot.store.opening import open_database
from tests.fakes.process import Host

RATES = ("person", "space", "total")
UNHINDERED = {
    "chat.burst_seconds": 0,
    "web.enabled": "false",
    **{f"limits.{payer}_messages_per_minute": 10**9 for payer in RATES},
    **{f"limits.{payer}_daily_dollars": 10**9 for payer in RATES},
}
UNARCHIVED = "SELECT COUNT(*) FROM conversations WHERE archiving = 'due'"
_LOG = """
    INSERT INTO summary_log SELECT NEW.conversation_id, COUNT(*) FROM messages
    WHERE conversation_id = NEW.conversation_id
"""
_ON_SUMMARY = "CREATE TRIGGER log AFTER INSERT ON memories FOR EACH ROW WHEN (NEW.kind = 'summary')"
SQLITE_TRIGGER = f"{_ON_SUMMARY} BEGIN {_LOG}; END"
POSTGRES_TRIGGER = f"""
    CREATE FUNCTION log_summary() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN {_LOG}; RETURN NULL; END $$;
    {_ON_SUMMARY} EXECUTE FUNCTION log_summary()
"""


class Stage:
    """`url` names a PostgreSQL database, and None means SQLite. Settings are `section.key`."""

    def __init__(self, url: str | None, people: int, settings=None):
        self.url = url
        self.slack, self.model = Workspace(people), Model()
        self._settings = UNHINDERED | (settings or {}) | ({"database.url": url} if url else {})
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        enter = self._stack.enter_async_context
        root = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="wellkept-")))
        await enter(self.slack)
        await enter(self.model)
        env = self.slack.environment | self.model.env | {"ANTHROPIC_API_KEY": "sk-ant-trial"}
        for name, value in self._settings.items():
            env[f"WELLKEPT_{name.replace('.', '__').upper()}"] = str(value)
        self.host = await enter(Host(root, env))
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    def launch(self, *arguments, env=None, program=None) -> Bot:
        env = self.host.env | (env or {})
        self._launched_at = system_clock()
        bot = Bot(env, self.host.folder, *(arguments or ["run"]), program=program)
        self._stack.push_async_callback(bot.kill)
        return bot

    async def start(self, **options) -> Bot:
        """Launch a bot, and wait until it has connected."""
        before = len(self.slack.sockets)
        bot = self.launch(**options)
        try:
            await self.slack.connected(before + 1, seconds=120)
        except TimeoutError:
            raise AssertionError(f"The bot did not connect.\n{bot.log.read_text()}") from None
        return bot

    def complaints(self) -> list[str]:
        lines = (self.host.folder / "log").read_text().splitlines()
        return [line for line in lines if " ERROR " in line or " WARNING " in line]

    def database(self):
        return open_database(DatabaseSettings(url=self.url), self.host.home)

    async def values(self, sql: str) -> list:
        async with self.database() as database, database.read() as session:
            return [row[0] for row in await session.rows(sql)]

    async def marks(self, sql: str) -> set[str]:
        return set(MARK.findall(" ".join(await self.values(sql))))

    async def caught_up(self) -> None:
        """Wait until a bot that has just connected has read every channel again."""
        sql = (
            "SELECT state = 'done' AND end_at >= :since FROM history_reads WHERE purpose = 'resync'"
        )
        since = self._launched_at + LIVE_OVERLAP
        async with self.database() as database, asyncio.timeout(300):
            while True:
                await asyncio.sleep(0.25)
                async with database.read() as session:
                    done = [row[0] for row in await session.rows(sql, since=since)]
                if done and all(done):
                    return

    async def archived(self, seconds: float) -> bool:
        """Wait until every conversation is archived, or none has been for that many seconds."""
        least, since = math.inf, time.monotonic()
        async with self.database() as database:
            while least and time.monotonic() - since < seconds:
                await asyncio.sleep(0.25)
                async with database.read() as session:
                    ((left,),) = await session.rows(UNARCHIVED)
                if left < least:
                    least, since = left, time.monotonic()
        return not least

    async def audit(self) -> dict[str, int]:
        """Compare the database with what people saw."""
        said = await self.marks("SELECT text FROM messages WHERE person_id IS NOT NULL")
        recorded = set(await self.values("SELECT post_id FROM messages WHERE person_id IS NULL"))
        notes = await self.marks("SELECT text FROM memories WHERE kind = 'note'")
        summaries = await self.values(
            "SELECT COUNT(m.id) FROM conversations c "
            "LEFT JOIN memories m ON m.conversation_id = c.id GROUP BY c.id"
        )
        answered, posted = set(self.slack.replies), set().union(*self.slack.replies.values())
        replies = await self.marks("SELECT text FROM messages WHERE person_id IS NULL")
        return {
            "answered": len(answered),
            "answered but lost": len(answered - said),
            "answered twice": sum(len(posts) > 1 for posts in self.slack.replies.values()),
            "replies posted but not recorded": len(posted - recorded),
            "recorded without their words": len(answered - replies) - len(posted - recorded),
            "notes confirmed": len(self.slack.notes),
            "notes lost": len(self.slack.notes - notes),
            "conversations": len(summaries),
            "not archived": summaries.count(0),
        }

    async def log_writes(self) -> None:
        """Have the database log each summary as it commits, with its conversation's length."""
        async with self.database() as database, database.write() as session:
            await session.script("CREATE TABLE summary_log (conversation BIGINT, length BIGINT)")
            await session.script(POSTGRES_TRIGGER if self.url else SQLITE_TRIGGER)

    async def audit_writes(self) -> dict[str, int]:
        """A conversation is rightly archived again only when a late message or reply joins it."""
        copies = await self.values("SELECT COUNT(*) FROM summary_log GROUP BY conversation, length")
        (recovered,) = await self.values(
            "SELECT COUNT(*) FROM messages WHERE person_id IS NULL AND cost = 0"
        )
        return {
            "summaries written": sum(copies),
            "archived twice": sum(copies) - len(copies),
            "replies recorded after a restart": recovered,
        }


@asynccontextmanager
async def meanwhile(*work):
    """Run these for as long as the block does. One that has failed fails the trial."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        for outcome in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(outcome, Exception):
                raise outcome
