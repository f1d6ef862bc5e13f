"""Writes a past into a real store, and asks recall about it."""

from datetime import UTC, datetime, timedelta
from itertools import count

from bot.audience import Audience, own_channel_reaches, reach_of
from bot.config.recall import RecallSettings
from bot.events import Place, Platform, Post, SpaceKey, Speaker, Visibility
from bot.recall.search import Query, Recall
from bot.records import Ending, Kind, Memory
from bot.store import conversations, memories, messages, people, places, removal

NOW = datetime(2025, 6, 20, 15, tzinfo=UTC)  # A Friday.
CHATTER = (
    "Ana: good morning, how is everyone?",
    "Ben: fine thanks, the train was late again",
    "Ana: the printer on the second floor is jammed",
    "Ben: I will bring the slides for the review",
    "Ana: lunch is at noon",
    "Ben: the invoice went out this afternoon",
)


class Past:
    """A channel's name gives its visibility: "#general", "!private", or "@Ana" for her DM."""

    def __init__(self, database):
        self.database = database
        self.recall = Recall(database, RecallSettings())
        self._visibility = {}
        self._posts = count(1)

    async def restart(self, **settings):
        await self.recall.close()
        self.recall = Recall(self.database, RecallSettings(**settings))

    async def close(self):
        await self.recall.close()

    async def said(self, *lines, where="#general", days_ago=30, replies=None):
        """Store "Name: text" lines as one conversation. `replies` maps a line to an earlier one."""
        channel, time, stored = await self.channel(where), NOW - timedelta(days_ago), []
        async with self.database.write() as session:
            reach = reach_of(channel.visibility)
            conversation = await conversations.start(session, channel.id, "", reach, time, time)
            for at, line in enumerate(lines):
                name, text = line.split(": ", 1)
                target = stored[replies[at]].post_id if at in (replies or {}) else ""
                post = Post(str(next(self._posts)), Speaker(name, name), text, time, "", target)
                person = await _person(session, name)
                stored.append(await messages.add(session, conversation, post, person))
            await conversations.end(session, [conversation.id], Ending.IDLE, time)
        return stored

    async def kept(self, text, kind=Kind.NOTE, where="#general", by="Ana", **fields):
        channel = await self.channel(where)
        async with self.database.write() as session:
            owner = None if kind is Kind.SUMMARY else await _person(session, by)
            reach = reach_of(channel.visibility)
            memory = Memory(kind, channel.id, reach, text, NOW, person_id=owner, **fields)
            return await memories.add(session, memory)

    async def delete(self, *items):
        async with self.database.write() as session:
            await removal.delete(session, items)

    async def channel(self, name, visibility=None):
        usual = {"#": Visibility.PUBLIC, "!": Visibility.PRIVATE, "@": Visibility.DM}[name[0]]
        self._visibility[name] = visibility or self._visibility.get(name, usual)
        place = Place(SpaceKey(Platform.SLACK, "T1"), name, self._visibility[name])
        async with self.database.write() as session:
            space = await places.record_space(session, place.space, "")
            owner = await _person(session, name[1:]) if name[0] == "@" else None
            return await places.record_channel(session, space.id, place, None, owner)

    async def asking(self, text, where="#general", by="Ana", previous="", zone=UTC):
        channel = await self.channel(where)
        async with self.database.write() as session:
            asker = await _person(session, by)
        home = own_channel_reaches(channel.visibility)
        audience = Audience(channel.id, home, channel.space_id, channel.owner_id, asker)
        return audience, Query(text, NOW, zone, asker, previous)

    async def hits(self, text, limit=10, **asking):
        return await self.recall.search(*await self.asking(text, **asking), limit)

    async def found(self, text, limit=10, **asking):
        return [hit.item.text for hit in await self.hits(text, limit, **asking)]

    async def first(self, text, **asking):
        return (await self.found(text, **asking))[0]

    async def attached(self, text, skip=(), **asking):
        refs = [item.ref for item in skip]
        hits = await self.recall.relevant_to(*await self.asking(text, **asking), refs)
        return [hit.item.text for hit in hits]


async def _person(session, name):
    return None if name == "Bot" else (await people.record(session, f"slack:{name}", name)).id
