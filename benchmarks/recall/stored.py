"""Puts histories into a real database, where `Recall` finds them as it does for a reply."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.recall.histories import History
from bot.audience import Audience, heard_at_home, reach_of
from bot.config.database import DatabaseSettings
from bot.events import Place, Platform, Post, SpaceKey, Speaker, Visibility
from bot.recall.query import Query
from bot.records import Ending, Message
from bot.store import conversations, messages, people, places
from bot.store.database import Database
from bot.store.opening import open_database
from tests.fakes.postgres import Cluster

SPACE = SpaceKey(Platform.SLACK, "T1")


@asynccontextmanager
async def scratch_database(cluster: Cluster | None = None) -> AsyncIterator[Database]:
    """Open an empty database: in a PostgreSQL cluster, or else on SQLite."""
    with TemporaryDirectory() as folder, cluster.database() if cluster else nullcontext() as url:
        async with open_database(DatabaseSettings(url=url), Path(folder)) as database:
            yield database


async def store(database: Database, place: Place, said: Iterable[Message]) -> Audience:
    """Add messages to a channel, and return its audience. Each keeps its number as its post id."""
    async with database.write() as session:
        space = await places.record_space(session, place.space, "")
        channel = await places.record_channel(session, space.id, place, None, None)
        for _, group in groupby(said, key=lambda message: message.conversation_id):
            run = list(group)
            time, reach = run[0].sent_at, reach_of(place.visibility)
            conversation = await conversations.start(
                session, channel.id, "", reach, time, time, archivable=False
            )
            ids = {
                name: (await people.record(session, f"slack:{name}", name)).id
                for name in {message.author for message in run if message.person_id}
            }
            for message in run:
                author = Speaker(message.author, message.author)
                post = Post(message.post_id, author, message.text, message.sent_at)
                await messages.add(session, conversation, post, ids.get(message.author))
            await conversations.end(session, [conversation.id], Ending.IDLE, time)
    return Audience(channel.id, heard_at_home(place.visibility), space.id, None, None)


def private(name: str) -> Place:
    return Place(SPACE, name, Visibility.PRIVATE)


async def as_stored(database: Database, history: History, query: Query) -> Query:
    """Give a query's asker the id that the database gave them."""
    for name, number in history.people.items():
        if number == query.asker_id:
            async with database.read() as session:
                person = await people.identified_as(session, f"slack:{name}")
            return replace(query, asker_id=person.id)
    return query
