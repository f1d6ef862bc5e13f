"""A platform of plain values, so that a test of the core reads as a dialogue.

await world.say(ANA, "I keep bees", dm(ANA))
await world.idle()
assert "bees" in await world.seen_by_model(ANA, "hello", dm(ANA))
"""

from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.commands.request import Call
from bot.config.database import DatabaseSettings
from bot.config.settings import Settings
from bot.core import open_core
from bot.events import (
    Delivered,
    Incoming,
    Place,
    Platform,
    Post,
    SpaceKey,
    Speaker,
    SpeakerKind,
    Visibility,
)
from bot.llm.model import Models
from bot.store.opening import DATABASE_NAME, open_database
from bot.wellkept import Wellkept
from tests.fakes.model import ScriptedModel, text_of

SERVER = SpaceKey(Platform.DISCORD, "server")
ANA, BEN, CLEO = Speaker("1", "Ana"), Speaker("2", "Ben"), Speaker("3", "Cleo")
ADMIN = Speaker("9", "Root", admin=True)
BOT = Speaker("0", "Wellkept", SpeakerKind.SELF)


def channel(name, visibility=Visibility.PUBLIC, space=SERVER, **more):
    return Place(space, name, visibility, channel_name=name, space_name=space.key, **more)


def dm(speaker):
    return Place(SpaceKey(Platform.DISCORD, "dm"), f"dm-{speaker.key}", Visibility.DM)


GENERAL = channel("general")


def shown(answer):
    return "\n".join([answer.text, *(item.text for item in answer.items)])


class FakeClock:
    """Moves a millisecond each time that it is read, as a real one would."""

    def __init__(self, now=datetime(2026, 3, 10, 12, tzinfo=UTC)):
        self.now = now

    def __call__(self):
        self.now += timedelta(milliseconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@dataclass
class Exchange:
    """One message, and all that came back. It is the message's responder and its reader."""

    world: "World"
    place: Place
    post: Post | None
    reply: str = ""
    reply_post: Post | None = None
    said: list = field(default_factory=list)
    whispered: list = field(default_factory=list)

    @property
    def reader(self):
        return self if self.place.space.platform.has_dms else None

    @property
    def remarks(self):
        return "\n".join(map(shown, self.said))

    async def recent(self, limit):
        return self.world.posts[self.place.channel, self.place.thread][-limit:]

    async def find(self, reference):
        return self.world.links.get(reference)

    async def earlier(self, limit):
        posts = [post for post in await self.recent(limit) if post is not self.post]
        return posts if self.place.thread else [p for p in posts if p.id == self.post.replies_to]

    async def deliver(self, thread, pieces):
        self.reply = "".join([piece async for piece in pieces])
        if not self.reply:
            return Delivered()
        self.reply_post = self.world.post(BOT, self.reply, replace(self.place, thread=thread))
        return Delivered((self.reply_post.id,), self.reply_post.link)

    async def say(self, thread, answer):
        self.said.append(answer)

    async def whisper(self, answer):
        self.whispered.append(answer)


_MIGRATED = []


async def _migrated_file():
    """Return a new SQLite database's bytes. Copying them is quicker than migrating."""
    if not _MIGRATED:
        with TemporaryDirectory() as home:
            async with open_database(DatabaseSettings(), Path(home)):
                pass
            _MIGRATED.append((Path(home) / DATABASE_NAME).read_bytes())
    return _MIGRATED[0]


class World:
    def __init__(self, home, **settings):
        self.clock = FakeClock()
        self.model = ScriptedModel()
        self.posts = defaultdict(list)
        self.links = {}
        self._settings = {"home": home, "chat": {"burst_seconds": 0}} | settings
        self._ids = count(1000)
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        await self.restart()
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    async def restart(self, **changed_sections):
        """Start the bot anew on the same database, with any sections of the settings replaced."""
        await self._stack.aclose()
        self._settings |= changed_sections
        settings = Settings.model_validate(self._settings)
        enter = self._stack.enter_async_context
        self.database = await enter(self.open_database(settings))
        models = Models(self.model, self.model)
        self.core = await enter(open_core(settings, self.database, models, self.clock))
        self.bot = Wellkept(self.core)

    @asynccontextmanager
    async def open_database(self, settings):
        file = settings.home / DATABASE_NAME
        if not (settings.database.url or settings.database.key or file.exists()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch(0o600)
            file.write_bytes(await _migrated_file())
        async with open_database(settings.database, settings.home) as database:
            yield database

    def post(self, speaker, text, place=GENERAL, replies_to="", files=()):
        """Put a message on the platform, without the bot hearing of it."""
        post_id = str(next(self._ids))
        link = f"https://chat.example/channels/1/1/{post_id}"
        post = Post(post_id, speaker, text, self.clock(), link, replies_to, files)
        self.posts[place.channel, place.thread].append(post)
        self.links[link] = self.links[post_id] = (place, post)
        return post

    async def say(self, speaker, text, place=GENERAL, *, addressed=True, replies_to="", **more):
        post = self.post(speaker, text, place, replies_to, more.get("attachments", ()))
        exchange = Exchange(self, place, post)
        await self.bot.receive(Incoming(place, exchange.post, addressed, **more), exchange)
        return exchange

    async def chatter(self, speaker, text, place=GENERAL):
        """Write something that is not meant for the bot."""
        return await self.say(speaker, text, place, addressed=False)

    async def seen_by_model(self, speaker, text, place=GENERAL):
        """Say something, and return the whole of the request that it caused."""
        before = len(self.model.prompts)
        await self.say(speaker, text, place)
        assert len(self.model.prompts) == before + 1
        return text_of(self.model.prompts[-1])

    async def run(self, speaker, line, place=GENERAL, file=None, **arguments):
        reader = Exchange(self, place, None).reader
        return await self.bot.commands.run(Call(place, speaker, line, arguments, file, reader))

    async def command(self, speaker, line, place=GENERAL, **arguments):
        """Run a command, and return all the text of its answer."""
        return shown(await self.run(speaker, line, place, **arguments))

    async def delete(self, exchange):
        place = exchange.place
        self.posts[place.channel, place.thread].remove(exchange.post)
        await self.bot.platform_sync.posts_deleted(place.space, place.channel, [exchange.post.id])

    async def edit(self, exchange, text):
        await self.bot.platform_sync.post_edited(
            exchange.place, replace(exchange.post, text=text), self.clock()
        )

    async def change_channel(self, changed):
        """Change who can read a channel, also for links to its earlier posts."""
        for link, (place, post) in self.links.items():
            if (place.space, place.channel) == (changed.space, changed.channel):
                self.links[link] = (replace(changed, thread=place.thread), post)
        await self.bot.platform_sync.channel_changed(changed)

    async def idle(self):
        """Let every conversation go idle and be archived. Return the errors met."""
        self.clock.advance(seconds=self.core.settings.memory.idle_seconds + 1)
        return await self.bot.worker.drain()

    async def rows(self, sql):
        async with self.database.read() as session:
            return [tuple(row) for row in await session.rows(sql)]

    async def stored_text(self):
        """Return every value in every table."""
        tables = await self.rows(
            "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() ORDER BY 1"
            if self.core.settings.database.url
            else "SELECT name FROM sqlite_master WHERE type = 'table'"
        )
        return repr([await self.rows(f"SELECT * FROM {name}") for (name,) in tables])
