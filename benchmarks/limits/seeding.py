"""Fills a database quickly with what one member could have stored over time."""

from dataclasses import asdict
from itertools import count
from random import Random

from benchmarks.hosting.talk import sentence
from bot.events import Attachment
from bot.memory.note_keywords import counted_label
from bot.memory.notes import store_label
from bot.records import Change, Kind, Memory
from bot.store import memories
from tests.fakes.world import ANA, GENERAL

EXCHANGES_EACH = 10
_posts = count()


async def visit_of(world, speaker=ANA, place=GENERAL):
    return (await world.bot.operations.people.identify(place, speaker)).visit


async def add_messages(world, total, place=GENERAL, *, ending="", random=None):
    """Store Ana's messages of the last week, each with its reply, in archived conversations."""
    visit, random = await visit_of(world, ANA, place), random or Random(1)
    where = {"channel": visit.scene.channel.id, "reach": visit.scene.reach}
    start = world.clock().timestamp() - 6 * 86_400
    async with world.database.write() as session:
        for first in range(0, total, EXCHANGES_EACH):
            at, exchanges = start + 5 * 86_400 * first / total, min(EXCHANGES_EACH, total - first)
            sql = """
                INSERT INTO conversations
                (channel_id, thread, reach, story, started_at, idle_at, ending, archiving, size)
                VALUES (:channel, '', :reach, FALSE, :at, :at, 'idle', 'done', :size) RETURNING id
            """
            (row,) = await session.rows(sql, **where, at=at, size=2 * exchanges)
            ids = {"conversation": row[0], "person": visit.person.id}
            sql = "INSERT INTO speakers VALUES (:person, :conversation, FALSE)"
            await session.rows(sql, **ids)
            asked = {"author": ANA.name}
            answered = {"author": "Wellkept", "person": None}
            lines = [
                {**where, **ids, **(asked if position % 2 else answered), "position": position}
                | {"post": f"past{next(_posts)}", "at": at + position / 100}
                | {"text": sentence(random) + ending * (position % 2)}
                for position in range(1, 2 * exchanges + 1)
            ]
            sql = """
                INSERT INTO messages (conversation_id, channel_id, reach, post_id, person_id,
                    author, text, sent_at, link, replies_to, position)
                VALUES (:conversation, :channel, :reach, :post, :person, :author, :text, :at,
                    '', '', :position)
            """
            await session.each(sql, lines)
        sql = """
            UPDATE messages SET answered_by = id + 1 WHERE person_id = :id AND post_id LIKE 'past%'
        """
        await session.rows(sql, id=visit.person.id)
    await world.core.recall.index_pending()


async def add_facts(world, pairs, change=Change.SET, place=GENERAL):
    visit = await visit_of(world, ANA, place)
    facts = (
        _memory(world, visit, Kind.FACT, text, title=key, change=change) for key, text in pairs
    )
    sql = """
        INSERT INTO memories (kind, channel_id, reach, person_id, title, text, change, own_words,
            for_everyone, link, stated_at)
        VALUES (:kind, :channel_id, :reach, :person_id, :title, :text, :change, :own_words,
            :for_everyone, :link, :stated_at)
    """
    async with world.database.write() as session:
        await session.each(sql, map(asdict, facts))


async def add_notes(world, texts, *, for_everyone=False):
    visit = await visit_of(world)
    async with world.database.write(brief=True) as session:
        for text in texts:
            note = _memory(world, visit, Kind.NOTE, text, for_everyone=for_everyone)
            await store_label(session, (await memories.add(session, note)).id, counted_label(text))


def attached(name, data):
    async def fetch():
        return data

    return Attachment(name, len(data), fetch)


def _memory(world, visit, kind, text, **more):
    where = visit.scene.channel.id, visit.scene.reach
    own = {"person_id": visit.person.id, "own_words": True}
    return Memory(kind, *where, text, world.clock(), **own, **more)
