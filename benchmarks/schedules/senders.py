"""Real processes that only send what is due, and the platforms that count what arrives.

Each has the real core, database, worker, adapter and SDK. It skips the gateway and the model, and
is forked from a server that has imported them all, so that a kill costs little.
"""

import asyncio
import multiprocessing
import os
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryDirectory

from adapters.discord.application import prepare_library
from adapters.discord.client import Client
from adapters.discord.places import DMS
from adapters.slack.api import open_api
from adapters.slack.auth import sign_in
from adapters.slack.outbox import SlackOutbox
from adapters.slack.workspace import Workspace
from bot.events import Place, Platform, SpaceKey, Speaker, Visibility
from tests.fakes.discord import FakeDiscord, refuse
from tests.fakes.forking import PRELOADED
from tests.fakes.process import until
from tests.fakes.slack import FakeSlack
from tests.fakes.slack_rules import RefusedError
from tests.fakes.slack_state import TEAM
from tests.fakes.world import World

START = datetime(2026, 3, 10, 12, tzinfo=UTC)
"""The processes' clocks run from here, which is before any time that a stand-in gives a post."""
PEOPLE = 20
_MARK = re.compile(r"mark(\d+)")


class Slack(FakeSlack):
    def __init__(self, on_post):
        super().__init__(rate_limits=False)
        self._on_post = on_post
        people = [self.add_user(f"U{number}", "Sam") for number in range(PEOPLE)]
        space = SpaceKey(Platform.SLACK, TEAM)
        self.dms = [(key, Place(space, self.dm(key), Visibility.DM)) for key in people]

    def chat_postmessage(self, arguments):
        if not self._on_post():
            raise RefusedError("outage")
        return super().chat_postmessage(arguments)

    def texts(self):
        return [message.text for message in self.messages]


class Discord(FakeDiscord):
    def __init__(self, on_post):
        super().__init__()
        self._on_post = on_post
        self.dms = [(str(n), Place(DMS, str(n), Visibility.DM)) for n in range(100, 100 + PEOPLE)]

    async def _post(self, channel, body):
        self.nonces.clear()  # As after long downtime: only the history can prevent a repeat.
        return await super()._post(channel, body) if self._on_post() else refuse(503, 0, "Down.")

    def _too_fast(self, bucket):
        return 0

    def texts(self):
        return [message["content"] for message in self.messages.values()]


class Stage:
    """A database with reminders, and a platform. `on_post` says whether a post is taken."""

    def __init__(self, platform: str, url: str | None, on_post=lambda: True):
        self.platform = {"slack": Slack, "discord": Discord}[platform](on_post)
        self._name, self._database = platform, {"url": url} if url else {}
        self._stack = AsyncExitStack()
        self._count = 0

    async def __aenter__(self):
        self._home = self._stack.enter_context(TemporaryDirectory(prefix="wellkept-"))
        await self._stack.enter_async_context(self.platform)
        self.world = await self._stack.enter_async_context(
            World(self._home, database=self._database)
        )
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def remind(self, seconds: float) -> None:
        """Set one more reminder, for that long after `START`."""
        key, place = self.platform.dms[self._count % PEOPLE]
        at = (START + timedelta(seconds=seconds)).isoformat()
        line = f"/wellkept remind mark{self._count} at={at}"
        assert not (await self.world.run(Speaker(key, "Sam"), line, place)).failed
        self._count += 1

    def launch(self, seconds: float, *, since: float | None = None, speed: float = 1):
        """Start a process whose clock showed `START` plus `seconds` at the real time `since`."""
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, *PRELOADED])
        settings = {"database": self._database, self._name: self.platform.settings}
        arguments = self._name, self._home, settings, (seconds, since or time.time(), speed)
        process = context.Process(target=_run, args=arguments, daemon=True)
        process.start()
        self._stack.push_async_callback(kill, process)
        return process

    async def finish(self) -> dict[str, int]:
        """Wait until nothing is left to send, and count what arrived."""
        async with asyncio.timeout(120):
            while await self.world.rows("SELECT 1 FROM jobs LIMIT 1"):
                await asyncio.sleep(0.1)
        arrived = Counter(_MARK.search(text)[1] for text in self.platform.texts())
        return {
            "reminders": self._count,
            "lost": self._count - len(arrived),
            "sent twice": sum(times > 1 for times in arrived.values()),
        }


async def kill(process) -> None:
    process.kill()
    await until(lambda: not process.is_alive())


def _run(platform, home, settings, timing):
    seconds, since, speed = timing
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        os.environ.pop(name, None)  # Slack's SDK would send loopback requests there.

    async def work():
        world = World(home, **settings)
        world.clock = lambda: START + timedelta(seconds=seconds + (time.time() - since) * speed)
        async with world, _connected(platform, world.bot):
            world.bot.worker.tasks = ()
            await world.bot.worker.run()

    asyncio.run(work())


@asynccontextmanager
async def _connected(platform, bot):
    if platform == "slack":
        async with open_api(bot.settings.slack) as api:
            with bot.outboxes.registered(SlackOutbox(Workspace(api, await sign_in(api)))):
                yield
    else:
        prepare_library(bot.settings.discord)
        async with Client(bot) as client:
            await client.login(bot.settings.discord.token.get_secret_value())
            yield
