"""The spaces that the owner manages. DMs and members' own memories are never listed."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.chat.notices import must_announce
from bot.context import ChannelContext
from bot.core import Core
from bot.errors import InputError, NotFoundError
from bot.events import Place, Platform, SpaceKey, Visibility
from bot.records import Channel, Mode, Space
from bot.store import lists, places

GONE = "That is no longer here. It may have been deleted in another tab."


class Counts(NamedTuple):
    channels: int
    notes: int
    chips: int


@dataclass(frozen=True, slots=True)
class Spaces:
    core: Core

    async def communities(self) -> list[Space]:
        """Return the Discord servers and Slack workspaces."""
        servers = await self.core.platform_sync.spaces_on(Platform.DISCORD)
        workspaces = await self.core.platform_sync.spaces_on(Platform.SLACK)
        return [one for one in (*servers, *workspaces) if not _place(one).is_spaceless]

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
        listed = (one for one in found if one.visibility is not Visibility.DM)
        return sorted(listed, key=lambda one: one.name.casefold())

    def anywhere_in(self, space: Space) -> ChannelContext:
        """Return a public channel that is not stored: it hears what all of the space does."""
        channel = places.unrecorded_channel(space.id, "", Visibility.PUBLIC)
        return ChannelContext(_place(space), space, channel, self.core.settings)

    async def use_model(self, space: Space, name: str) -> None:
        """Pick one of the host's models for replies, or with no name the usual one."""
        if name and name not in self.core.models.choices:
            raise InputError("The host no longer offers that model. Reload the page.")
        await self.core.directory.configure_space(replace(space, model=name))

    async def use_persona(self, space: Space, name: str) -> None:
        await self._check_persona(space, name)
        await self.core.directory.configure_space(replace(space, persona=name))

    async def set_channel(self, space: Space, channel_id: int, mode: Mode, persona: str) -> Channel:
        """Set a channel's mode, and its persona or with no name that of the space."""
        before = next((one for one in await self.channels(space) if one.id == channel_id), None)
        if before is None:
            raise NotFoundError(GONE)
        await self._check_persona(space, persona)
        unannounced = must_announce(mode, before, space)
        changed = replace(before, mode=mode, persona=persona, unannounced=unannounced)
        await self.core.directory.configure_channel(changed)
        return changed

    async def _check_persona(self, space: Space, name: str) -> None:
        if name and name not in await self.core.personas.names(space.id):
            raise InputError("There is no such persona. Save it first.")


def _place(space: Space) -> Place:
    return Place(SpaceKey(space.platform, space.key), "", Visibility.PUBLIC)
