"""Puts histories into a real database, where `Recall` finds them as it does for a reply."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.audience import Audience, own_channel_reaches, reach_of
from bot.config.database import DatabaseSettings
from bot.events import Place, Platform, Post, SpaceKey, Speaker, Visibility
from bot.records import Message
from bot.store import people, places
from bot.store.database import Database
from bot.store.history import append, start_ended
from bot.store.opening import open_database

SPACE = SpaceKey(Platform.SLACK, "T1")


@asynccontextmanager
async def scratch_database() -> AsyncIterator[Database]:
    """Open an empty SQLite database."""
    with TemporaryDirectory() as folder:
        async with open_database(DatabaseSettings(), Path(folder)) as database:
            yield database


async def store(database: Database, place: Place, said: Sequence[Message]) -> Audience:
    """Add messages to a channel, and return its audience. Each keeps its number as its post id."""
    async with database.write() as session:
        space = await places.record_space(session, place.space, "")
        channel = await places.record_channel(session, space.id, place, None, None)
        person_ids = {
            name: (await people.record(session, f"slack:{name}", name)).id
            for name in sorted({message.author for message in said if message.person_id})
        }
        for _, run in groupby(said, key=lambda message: message.conversation_id):
            posts = [Post(m.post_id, Speaker(m.author, m.author), m.text, m.sent_at) for m in run]
            time, reach = posts[0].sent_at, reach_of(place.visibility)
            conversation_id = await start_ended(session, channel.id, reach, time, archivable=False)
            await append(session, conversation_id, posts, person_ids, time)
    return Audience(channel.id, own_channel_reaches(place.visibility), space.id, None, None)


def private(name: str) -> Place:
    return Place(SPACE, name, Visibility.PRIVATE)
