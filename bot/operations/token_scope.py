"""Works out which actor a token reads and writes as.

Outside an API space the actor is in an empty public channel. So the ordinary
audience filter decides what it sees: the space's public memory, and no DM or private channel.
"""

from dataclasses import dataclass

from bot.context import SpeakerContext, identity_of
from bot.errors import NotAllowedError
from bot.events import Platform, SpaceKey, Speaker, Visibility
from bot.operations.actor import Actor
from bot.operations.api_space import ApiSpace
from bot.operations.spaces import Spaces
from bot.operations.tokens import Grant
from bot.projects import local_speaker, project_place
from bot.records import NOBODY, Space
from bot.services import Services
from bot.store import people, places

OWN_NAME = "MCP"
"""The project's chat in which saves are kept. In lower case, an API space's channel and person."""
CHANNELS_SCANNED = 200


@dataclass(frozen=True, slots=True)
class TokenScope:
    """One API space, one project, or the public memory of one server or workspace."""

    core: Services
    grant: Grant

    @property
    def is_api_space(self) -> bool:
        return self.grant.platform is Platform.API

    @property
    def is_community(self) -> bool:
        return self.grant.platform.has_dms

    @property
    def may_write(self) -> bool:
        return not (self.grant.read_only or self.is_community)

    async def reader(self, channel: str = "", person: str = "") -> Actor:
        """Return who reads, and record nothing. Only an API space's caller picks the names."""
        space = await self._space()
        if self.is_api_space:
            tenant, own = ApiSpace(self.core, space), OWN_NAME.lower()
            return Actor(await tenant.peek_person(channel or own, person or own), private=False)
        scene = Spaces(self.core).anywhere_in(space)
        if self.is_community:
            return Actor(SpeakerContext(scene, Speaker("", ""), NOBODY), private=False)
        async with self.core.database.read() as session:
            owner = await people.identified_as(
                session, identity_of(Platform.LOCAL, local_speaker())
            )
        return Actor(SpeakerContext(scene, local_speaker(), owner or NOBODY), private=False)

    async def writer(self, channel: str = "", person: str = "") -> Actor:
        """Return who saves, and record them and their channel."""
        if not self.may_write:
            raise NotAllowedError("This token is read-only. Use one that may write.")
        space, directory = await self._space(), self.core.directory
        if self.is_api_space:
            tenant, own = ApiSpace(self.core, space), OWN_NAME.lower()
            return Actor(await tenant.ensure_person(channel or own, person or own), private=False)
        scene = await directory.scene(project_place(space.name, OWN_NAME))
        return Actor(await directory.visit(scene, local_speaker()), private=False)

    async def private_channels(self) -> list[str]:
        """Return some of the API space's channels that are read only when they are named."""
        if not self.is_api_space:
            return []
        space = await self._space()
        async with self.core.database.read() as session:
            found = await places.channels_after(session, space.id, 0, CHANNELS_SCANNED)
        return [channel.key for channel in found if channel.visibility is not Visibility.PUBLIC]

    async def _space(self) -> Space:
        """Look the space up each time, since it may be created or deleted during a session."""
        key = SpaceKey(self.grant.platform, self.grant.space)
        async with self.core.database.read() as session:
            found = await places.space_named(session, key)
        if found:
            return found
        async with self.core.database.write() as session:
            return await places.record_space(session, key, "" if self.is_community else key.key)
