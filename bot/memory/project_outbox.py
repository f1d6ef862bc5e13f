"""The `Outbox` of projects, which stores the message in its chat."""

from dataclasses import dataclass, replace
from datetime import datetime

from bot.clock import Clock
from bot.config.settings import Settings
from bot.events import (
    Delivered,
    Outgoing,
    Place,
    Platform,
    Post,
    SpaceKey,
    Speaker,
    SpeakerKind,
    UnreadableError,
    Visibility,
)
from bot.records import Kind, Use
from bot.schedules.schedule import ScheduleKind
from bot.schedules.wording import CHANNEL_DELETED
from bot.store import places, provenance, scheduled_messages, schedules, tombstones
from bot.store.database import Database


@dataclass(frozen=True, slots=True)
class ProjectOutbox:
    """The terminal and the web show what it stores. Any process can use it."""

    database: Database
    settings: Settings
    clock: Clock

    def serves(self, space: SpaceKey) -> bool:
        return space.platform is Platform.LOCAL

    async def place(self, space: SpaceKey, channel: str) -> Place:
        return Place(space, channel, Visibility.PUBLIC)

    async def destination(self, space: SpaceKey, channel: str, thread: str) -> Place:
        async with self.database.read() as session:
            if not await places.channel_in(session, space, channel):
                raise UnreadableError(CHANNEL_DELETED)
        return await self.place(space, channel)

    async def member(self, place: Place, known: Speaker) -> Speaker:
        return replace(known, admin=True)

    async def send(self, place: Place, message: Outgoing) -> Delivered:
        """Store it with its sources, so that forgetting them changes it too."""
        author = Speaker("", self.settings.chat.name, SpeakerKind.SELF)
        post = Post(message.key, author, message.answer.text, self.clock())
        async with self.database.write() as session:
            schedule = await schedules.get(session, message.schedule_id)
            if schedule is None or schedule.attempt != message.key:
                return Delivered()
            stored = await scheduled_messages.add(session, schedule, post)
            uses = (Use(Kind.MESSAGE, message_id) for message_id in message.summarises)
            await provenance.record_uses(session, stored.id, uses)
            if schedule.kind is ScheduleKind.REMINDER:
                sources = await schedules.sources_of(session, schedule.id)
                await provenance.cite(session, stored.ref, sources, post.sent_at)
        return Delivered()

    async def find(self, place: Place, key: str, since: datetime) -> Delivered | None:
        async with self.database.read() as session:
            found = await places.channel_in(session, place.space, place.channel)
            is_stored = found and await tombstones.was_seen(session, found[1].id, key)
        return Delivered() if is_stored else None
