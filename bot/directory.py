"""Finds the stored space, channel and person behind what an adapter reports."""

from dataclasses import replace

from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.events import Place, Speaker, Visibility
from bot.records import Channel, Ending, Mode, Person, Space
from bot.store import conversations, people, places
from bot.store.database import Database, Session


class Directory:
    """Most messages change nothing here, and so cost only a read."""

    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self._database = database
        self._settings = settings
        self._clock = clock

    async def scene(self, place: Place) -> ChannelContext:
        """Record the place as it is now, and return it with its settings."""
        async with self._database.read(brief=True) as session:
            known = await places.channel_in(session, place.space, place.channel)
            if known and _is_current(*known, place):
                space, channel = known
                return ChannelContext(
                    place, space, await _inherited(session, channel), self._settings
                )
        async with self._database.write() as session:
            space = await places.record_space(session, place.space, place.space_name)
            channel = await self._record_channel(session, space, place)
            return ChannelContext(place, space, await _inherited(session, channel), self._settings)

    async def visit(self, scene: ChannelContext, speaker: Speaker) -> SpeakerContext:
        """Record somebody who is dealing with the bot. Bystanders never come here."""
        identity = identity_of(scene.space.platform, speaker)
        async with self._database.read(brief=True) as session:
            person = await people.identified_as(session, identity)
        if person is None or _has_changed(person, speaker):
            async with self._database.write() as session:
                person = await people.record(session, identity, speaker.name, speaker.zone)
        if scene.channel.visibility is Visibility.DM and scene.channel.owner_id is None:
            async with self._database.write() as session:
                owned = await places.record_channel(
                    session, scene.space.id, scene.place, None, person.id
                )
            scene = replace(scene, channel=owned)
        return SpeakerContext(scene, speaker, person)

    async def identities(self, person_id: int) -> list[str]:
        async with self._database.read() as session:
            return await people.identities(session, person_id)

    async def configure_person(self, changed: Person) -> None:
        async with self._database.write() as session:
            await people.configure(session, changed)

    async def configure_space(self, changed: Space) -> None:
        async with self._database.write() as session:
            await places.configure_space(session, changed)

    async def configure_channel(self, changed: Channel) -> None:
        """Save a channel's settings. A story never shares a conversation with real talk."""
        async with self._database.write() as session:
            before = await places.channel(session, changed.id)
            await places.configure_channel(session, changed)
            if before and (before.mode is Mode.STORY) != (changed.mode is Mode.STORY):
                await self._end_conversations(session, changed.id)

    async def _record_channel(self, session: Session, space: Space, place: Place) -> Channel:
        before = await places.channel_named(session, space.id, place.channel)
        parent_id = await _parent_id(session, space, place)
        channel = await places.record_channel(session, space.id, place, parent_id, None)
        if before and before.visibility is not channel.visibility:
            # A conversation has one stamp, so that its summary can have it too.
            await self._end_conversations(session, channel.id)
        return channel

    async def _end_conversations(self, session: Session, channel_id: int) -> None:
        open_ids = await conversations.open_ids(session, channel_id)
        await conversations.end(session, open_ids, Ending.ASKED, self._clock())


def _is_current(space: Space, channel: Channel, place: Place) -> bool:
    return (
        (channel.visibility, channel.guests) == (place.visibility, place.guests)
        and place.channel_name in ("", channel.name)
        and place.space_name in ("", space.name)
    )


def _has_changed(person: Person, speaker: Speaker) -> bool:
    return person.name != speaker.name or speaker.zone not in ("", person.profile_zone)


async def _parent_id(session: Session, space: Space, place: Place) -> int | None:
    if not place.parent:
        return None
    parent = await places.channel_named(session, space.id, place.parent)
    unknown = Place(place.space, place.parent, Visibility.EXTERNAL)
    return (parent or await places.record_channel(session, space.id, unknown, None, None)).id


async def _inherited(session: Session, channel: Channel) -> Channel:
    """Fill a private thread's unset settings from its parent. Listening was not announced there."""
    parent = channel.parent_id and await places.channel(session, channel.parent_id)
    if not parent:
        return channel
    inherits_mode = channel.mode is Mode.MENTIONS and parent.mode is not Mode.LISTEN
    return replace(
        channel,
        mode=parent.mode if inherits_mode else channel.mode,
        idle_seconds=channel.idle_seconds or parent.idle_seconds,
        persona=channel.persona or parent.persona,
    )
