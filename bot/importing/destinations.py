"""Decides where an exported channel goes, and where it may be used.

A file can be stale, and Discord's says nothing of permissions. So a channel that only a file has
described is used only in itself, until the host or the platform says that it is public. Where the
file, the host and the platform disagree, the narrowest wins.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import count

from bot.audience import Reach
from bot.config.settings import Settings
from bot.context import ChannelContext
from bot.events import Place, Platform, SpaceKey, Visibility
from bot.importing.contents import ExportedChannel
from bot.projects import DEFAULT_CHAT, NAME_LIMIT, project_place
from bot.records import Channel, Mode, Space
from bot.store import imports, places
from bot.store.database import Session
from bot.text.cleaning import folded, one_line, shortened

ALL = "all"
_OPEN = (Reach.PUBLIC, Reach.CONFINED)


@dataclass(frozen=True, slots=True)
class Destinations:
    """Maps exported channels to a project's chats, or to the channels of a server or workspace."""

    settings: Settings
    platform: Platform
    project: str | None
    space: SpaceKey | None
    """Replaces the server or workspace that the file names."""
    public: Collection[str]
    """The folded names or ids of the channels that the host marked public, or `ALL`."""

    async def original(self, session: Session, exported: ExportedChannel) -> Channel | None:
        """Return the channel that the export was made from, if the bot knows it."""
        if self.platform is Platform.LOCAL:
            return None
        found = await places.channel_in(session, self._home(exported), exported.key)
        return found[1] if found else None

    def refusal(self, exported: ExportedChannel, original: Channel | None) -> str:
        """Return why a channel is not imported, or "" if it is."""
        known = original.visibility if original and not original.unconfirmed else Visibility.PUBLIC
        if exported.reach is Reach.DM or known is Visibility.DM:
            return "in direct messages, which are never imported"
        if self.project and (exported.reach not in _OPEN or known is not Visibility.PUBLIC):
            return "in private channels, which a project does not take"
        if original and original.mode is Mode.OFF:
            return "in channels where the bot is turned off"
        return ""

    async def find(self, session: Session, exported: ExportedChannel) -> ChannelContext:
        """Return the destination without writing. If it is not stored yet, its id is 0."""
        place = self._place(exported)
        space = await places.space_named(session, place.space) or _unrecorded(place.space)
        channel = await self._stored(session, space, exported)
        channel = channel or places.unrecorded_channel(space.id, place.channel, place.visibility)
        return ChannelContext(place, space, channel, self.settings)

    async def record(self, session: Session, exported: ExportedChannel) -> ChannelContext:
        """Return the destination, creating it and applying the host's mark if needed."""
        scene = await self.find(session, exported)
        place, space, channel = scene.place, scene.space, scene.channel
        if not space.id:
            space = await places.record_space(session, place.space, place.space_name)
        if self.project and not channel.id:
            channel = await self._add_chat(session, space, exported)
        elif not channel.id or self.changes_visibility(exported, channel):
            channel = await _record_unconfirmed(session, space, place)
        return replace(scene, space=space, channel=channel)

    def is_used_everywhere(self, exported: ExportedChannel, channel: Channel) -> bool:
        """Return whether the whole space can use the channel once it has been recorded."""
        if exported.reach not in _OPEN:
            return False
        is_marked = channel.unconfirmed and self._is_marked(exported)
        return is_marked or channel.visibility is Visibility.PUBLIC

    def changes_visibility(self, exported: ExportedChannel, channel: Channel) -> bool:
        """Return whether this import corrects an earlier one's guess."""
        is_public = channel.visibility is Visibility.PUBLIC
        return channel.unconfirmed and is_public != self.is_used_everywhere(exported, channel)

    def _is_marked(self, exported: ExportedChannel) -> bool:
        names = {ALL, folded(exported.name), folded(exported.key)}
        return exported.reach in _OPEN and not names.isdisjoint(self.public)

    def _home(self, exported: ExportedChannel) -> SpaceKey:
        return self.space or SpaceKey(self.platform, exported.space)

    def _place(self, exported: ExportedChannel) -> Place:
        if self.project:
            return project_place(self.project, _chat_name(exported))
        return Place(
            self._home(exported),
            exported.key,
            Visibility.PUBLIC if self._is_marked(exported) else Visibility.PRIVATE,
            guests=True,
            parent=exported.parent,
            channel_name=shortened(one_line(exported.name), NAME_LIMIT),
            space_name=shortened(one_line(exported.space_name), NAME_LIMIT),
        )

    def _source(self, exported: ExportedChannel) -> str:
        return f"{self.platform}:{exported.key}"

    async def _stored(
        self, session: Session, space: Space, exported: ExportedChannel
    ) -> Channel | None:
        if self.project:
            return await imports.chat_from(session, space.id, self._source(exported))
        return await places.channel_named(session, space.id, exported.key)

    async def _add_chat(self, session: Session, space: Space, exported: ExportedChannel) -> Channel:
        """Add a chat under a free name. "main" is left for the person who will ask about it."""
        name = _chat_name(exported)
        for number in count(1):
            place = project_place(space.name, name if number == 1 else f"{name} ({number})")
            taken = await places.channel_named(session, space.id, place.channel)
            if not taken and place.channel != DEFAULT_CHAT:
                break
        chat = await places.record_channel(session, space.id, place, None, None)
        await imports.set_source(session, chat.id, self._source(exported))
        return chat


def for_storing(scene: ChannelContext) -> ChannelContext:
    """A guess must not narrow a message's reach for good. The channel hides it meanwhile."""
    if not scene.channel.unconfirmed:
        return scene
    return replace(scene, channel=replace(scene.channel, visibility=Visibility.PUBLIC))


def _chat_name(exported: ExportedChannel) -> str:
    return shortened(one_line(exported.name), NAME_LIMIT - len(" (99999)")) or "Untitled"


def _unrecorded(key: SpaceKey) -> Space:
    return Space(0, key.platform, key.key, "", "", "", "", "", 0)


async def _record_unconfirmed(session: Session, space: Space, place: Place) -> Channel:
    parent = await places.channel_named(session, space.id, place.parent) if place.parent else None
    if place.parent and not parent:
        unknown = Place(place.space, place.parent, Visibility.PRIVATE, guests=True)
        parent = await _record_unconfirmed(session, space, unknown)
    channel = await places.record_channel(
        session, space.id, place, parent.id if parent else None, None
    )
    await imports.mark_unconfirmed(session, channel.id)
    return replace(channel, unconfirmed=True)
