"""Looks up and updates the stored spaces, channels and people."""

from dataclasses import dataclass, replace

from bot.access import denied_role, is_admin
from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.events import Place, Speaker, Visibility
from bot.records import Channel, Ending, Mode, Person, Space
from bot.store import channel_history, conversations, imports, members, people, places
from bot.store.database import Database, Session
from bot.store.members import Standing


@dataclass(frozen=True, slots=True)
class Directory:
    """Maps adapter events to stored records. Writes only when something has changed."""

    database: Database
    settings: Settings
    clock: Clock

    async def scene(self, place: Place) -> ChannelContext:
        """Record the place as it is now, and return it with its settings."""
        async with self.database.read(brief=True) as session:
            known = await places.channel_in(session, place.space, place.channel)
            if known and _is_current(*known, place):
                space, channel = known
                channel = await _inherited(session, channel)
                return ChannelContext(place, space, channel, self.settings)
        async with self.database.write() as session:
            space = await places.record_space(session, place.space, place.space_name)
            channel = await self._record_channel(session, space, place)
            return ChannelContext(place, space, await _inherited(session, channel), self.settings)

    async def listed_scene(self, place: Place) -> ChannelContext:
        """Like `scene`, for a place from a list, which is too vague to update a known channel."""
        async with self.database.read(brief=True) as session:
            known = await places.channel_in(session, place.space, place.channel)
        return ChannelContext(place, *known, self.settings) if known else await self.scene(place)

    async def visit(self, scene: ChannelContext, speaker: Speaker) -> SpeakerContext:
        """Record a person who is using the bot. Never called for bystanders."""
        identity = identity_of(scene.space.platform, speaker)
        async with self.database.read(brief=True) as session:
            person = await people.identified_as(session, identity)
        if person is None or _has_changed(person, speaker):
            async with self.database.write() as session:
                person = await people.record(session, identity, speaker.name, speaker.zone)
        await self._record_standing(scene.space, person.id, speaker)
        if scene.is_dm and scene.channel.owner_id is None:
            async with self.database.write() as session:
                owned = await places.record_channel(
                    session, scene.space.id, scene.place, None, person.id
                )
            scene = replace(scene, channel=owned)
        return SpeakerContext(scene, speaker, person)

    async def note_denied(self, place: Place, speaker: Speaker) -> None:
        """Record that a known person has a denied role, so that what they shared is not used."""
        if denied_role(self.settings.access, speaker):
            async with self.database.read(brief=True) as session:
                space = await places.space_named(session, place.space)
                person = await people.identified_as(
                    session, identity_of(place.space.platform, speaker)
                )
            if space and person:
                await self._record_standing(space, person.id, speaker)

    async def identities(self, person_id: int) -> list[str]:
        async with self.database.read() as session:
            return await people.identities(session, person_id)

    async def configure_person(self, changed: Person) -> None:
        async with self.database.write() as session:
            await people.configure(session, changed)

    async def configure_space(self, changed: Space) -> None:
        async with self.database.write() as session:
            await places.configure_space(session, changed)

    async def configure_channel(self, changed: Channel) -> None:
        """Save a channel's settings. Switching story mode on or off ends its conversations."""
        async with self.database.write() as session:
            before = await places.channel(session, changed.id)
            await places.configure_channel(session, changed)
            if before:
                await channel_history.record_change(session, before, changed, self.clock())
            if before and (before.mode is Mode.STORY) != (changed.mode is Mode.STORY):
                await self._end_conversations(session, changed.id)

    async def _record_standing(self, space: Space, person_id: int, speaker: Speaker) -> None:
        if not space.platform.has_dms:
            return
        access = self.settings.access
        standing = Standing(is_admin(access, speaker), denied_role(access, speaker))
        async with self.database.read(brief=True) as session:
            known = await members.standing_of(session, space.id, person_id)
        if standing != known:
            async with self.database.write() as session:
                await members.record(session, space.id, person_id, standing)

    async def _record_channel(self, session: Session, space: Space, place: Place) -> Channel:
        before = await places.channel_named(session, space.id, place.channel)
        parent_id = await _parent_id(session, space, place)
        channel = await places.record_channel(session, space.id, place, parent_id, None)
        # An export file's guess was never the channel's visibility, so correcting it is no change.
        if before and before.unconfirmed:
            if channel.visibility is Visibility.PRIVATE:
                await imports.make_private(session, channel.id)
        elif before and before.visibility is not channel.visibility:
            await channel_history.record_change(session, before, channel, self.clock())
            # A conversation must have a single reach, which its summary inherits.
            await self._end_conversations(session, channel.id)
        return channel

    async def _end_conversations(self, session: Session, channel_id: int) -> None:
        open_ids = await conversations.open_ids(session, channel_id)
        await conversations.end(session, open_ids, Ending.ASKED, self.clock())


def _is_current(space: Space, channel: Channel, place: Place) -> bool:
    return (
        (channel.visibility, channel.guests) == (place.visibility, place.guests)
        and not channel.unconfirmed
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
    """Inherit a private thread's unset settings, except listening, which was not announced."""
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
