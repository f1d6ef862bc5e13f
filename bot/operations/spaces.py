"""The settings of spaces and channels. DMs are never listed."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.clock import zone_setting
from bot.context import ChannelContext
from bot.errors import InputError, NotFoundError
from bot.events import Place, Platform, SpaceKey, Visibility
from bot.records import Channel, Mode, Space
from bot.services import Services
from bot.store import conversations, lists, places
from bot.text.cleaning import listed

GONE = "That is no longer here. It may have been deleted in another tab."
PROJECT_MODES = (Mode.MENTIONS, Mode.STORY)
MODE_WORDS = {
    Mode.MENTIONS: "I answer when you talk to me, and keep only those messages.",
    Mode.EVERYTHING: "I answer every message in this channel, and keep them.",
    Mode.LISTEN: "I keep every message in this channel, and answer when you talk to me.",
    Mode.STORY: "This channel is a story: I answer and keep every message. I use them only "
    "here, and never as facts about anyone.",
    Mode.OFF: "I don't answer or keep anything here.",
}


class Counts(NamedTuple):
    """How much a space contains."""

    channels: int
    notes: int
    chips: int


@dataclass(frozen=True, slots=True)
class Spaces:
    """Operations on spaces and their channels."""

    core: Services

    async def communities(self) -> list[Space]:
        """Return the Discord servers and Slack workspaces."""
        servers = await self.core.platform_sync.spaces_on(Platform.DISCORD)
        workspaces = await self.core.platform_sync.spaces_on(Platform.SLACK)
        return [space for space in (*servers, *workspaces) if not _place(space).is_spaceless]

    async def get(self, space_id: int) -> Space:
        async with self.core.database.read() as session:
            space = await places.space(session, space_id)
        if space is None or _place(space).is_spaceless:
            raise NotFoundError(GONE)
        return space

    async def counts(self, space: Space) -> Counts:
        async with self.core.database.read() as session:
            return Counts(*await lists.counts_in(session, space.id))

    async def channels(self, space: Space) -> list[Channel]:
        async with self.core.database.read() as session:
            found = await places.channels_of(session, space.id)
        shown = (channel for channel in found if channel.visibility is not Visibility.DM)
        return sorted(shown, key=lambda channel: channel.name.casefold())

    async def in_channel(self, space: Space, channel_id: int) -> ChannelContext:
        """Return one of a space's channels, as a message written there would find it."""
        channels = {channel.id: channel for channel in await self.channels(space)}
        if (channel := channels.get(channel_id)) is None:
            raise NotFoundError(GONE)
        place = replace(
            _place(space),
            channel=channel.key,
            visibility=channel.visibility,
            guests=channel.guests,
        )
        if parent := channels.get(channel.parent_id or 0):
            place = replace(place, thread=channel.key, parent=parent.key)
        return ChannelContext(place, space, channel, self.core.settings)

    def anywhere_in(self, space: Space) -> ChannelContext:
        """Return an unsaved public channel, which sees what is visible to the whole space."""
        channel = places.unrecorded_channel(space.id, "", Visibility.PUBLIC)
        return ChannelContext(_place(space), space, channel, self.core.settings)

    async def use_model(self, space: Space, name: str) -> Space:
        """Set the model for replies. An empty name means the default."""
        if name and name not in self.core.models.choices:
            names = listed(["default", *self.core.models.choices])
            raise InputError(f'There is no model named "{name}". There are: {names}.')
        return await self._save(replace(space, model=name))

    async def use_persona(self, space: Space, name: str) -> Space:
        persona = name and await self.core.personas.require(space.id, name)
        return await self._save(replace(space, persona=persona))

    async def configure(
        self, space: Space, zone: str = "", member_role: str = "", sharing: str = ""
    ) -> Space:
        """Set the time zone, and on Discord the role of full members. "none" clears the role."""
        if zone:
            space = replace(space, zone=zone_setting(zone))
        if sharing:
            if not re.fullmatch(r"everyone|admins|[0-9]+|S[A-Z0-9]+", sharing):
                raise InputError(
                    'Sharing is for "everyone", "admins", or a role given as a mention.'
                )
            space = replace(space, sharing=sharing.removeprefix("everyone"))
        if member_role:
            is_valid = member_role.isdecimal() or member_role == "none"
            if space.platform is not Platform.DISCORD or not is_valid:
                raise InputError('On Discord, give the member role as a mention, an id or "none".')
            space = replace(space, member_role=member_role.removeprefix("none"))
        return await self._save(space)

    async def set_channel(
        self, space: Space, channel_id: int, mode: Mode | None = None, persona: str | None = None
    ) -> Channel:
        """Set a channel's mode or persona from outside it. The bot announces the mode later."""
        scene = await self.in_channel(space, channel_id)
        changed = scene.channel if persona is None else replace(scene.channel, persona=persona)
        if mode is not None:
            changed = replace(changed, mode=mode, unannounced=must_announce(mode, changed, space))
        return (await self.configure_channel(scene, changed)).channel

    async def configure_channel(
        self, scene: ChannelContext, changed: Channel, *, end_conversation: bool = False
    ) -> ChannelContext:
        """Save a channel's settings. The API also ends the conversation, and commands do not."""
        if changed.mode not in (scene.channel.mode, *modes_in(scene.space)):
            raise InputError("In a project I answer every message. The mode is mentions or story.")
        if changed.persona not in ("", scene.channel.persona):
            await self.core.personas.require(scene.space.id, changed.persona)
        if changed != scene.channel:
            await self.core.directory.configure_channel(changed)
        if end_conversation:
            await self.end_conversation(scene)
        return replace(scene, channel=changed)

    async def end_conversation(self, scene: ChannelContext) -> bool:
        """End the conversation here. Return False if none was open."""
        return await self.core.conversations.end(scene)

    async def uses_older_examples(self, scene: ChannelContext) -> bool:
        """Return whether a conversation is open here, and began with other examples."""
        persona = await self.core.personas.get(scene.space.id, scene.persona)
        async with self.core.database.read() as session:
            current = await conversations.open_in(session, scene.channel.id, scene.thread)
        if current is None or current.idle_at <= self.core.clock():
            return False
        return current.examples not in (None, persona.examples)

    async def _save(self, space: Space) -> Space:
        await self.core.directory.configure_space(space)
        return space


def modes_in(space: Space) -> tuple[Mode, ...]:
    return tuple(Mode) if space.platform.has_dms else PROJECT_MODES


def _place(space: Space) -> Place:
    return Place(SpaceKey(space.platform, space.key), "", Visibility.PUBLIC)


def must_announce(mode: Mode, channel: Channel, space: Space) -> bool:
    """Return whether the channel still has to be told that all its messages are saved."""
    is_new = mode is not channel.mode or channel.unannounced
    return mode.keeps_all and is_new and space.platform.has_dms


def mode_notice(mode: Mode) -> str:
    return f"From now on: {MODE_WORDS[mode]} Use `/memory pause` to keep your messages out."
