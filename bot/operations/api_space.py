"""Looks up channels and people inside one API space.

Channels are looked up by the space's id, and people by a key prefixed with the space's name,
which has no slash. So no name that a caller picks can refer to another space.
"""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from datetime import datetime

from bot.clock import first_zone
from bot.context import ChannelContext, SpeakerContext, identity_of
from bot.errors import CapReachedError, FieldError, NotFoundError
from bot.events import Place, Platform, SpaceKey, Speaker, SpeakerKind, Visibility
from bot.operations.spaces import Spaces
from bot.operations.tokens import api_space
from bot.records import NOBODY, Person, Space
from bot.sanitize import sanitize_speaker
from bot.services import Services
from bot.spending import cap_notice
from bot.store import people, places


@dataclass(frozen=True, slots=True)
class ApiSpace:
    """The channels and people that a token can access."""

    core: Services
    space: Space

    @property
    def key(self) -> SpaceKey:
        return SpaceKey(Platform.API, self.space.key)

    @property
    def now(self) -> datetime:
        return self.core.clock()

    def speaker(self, person: str, name: str = "") -> Speaker:
        """Return the speaker whom the caller knows as `person`."""
        return sanitize_speaker(Speaker(f"{self.space.key}/{person}", name or person))

    def bot(self, name: str = "") -> Speaker:
        """Return the caller's own bot, as a speaker."""
        return sanitize_speaker(Speaker("", name or self.core.settings.chat.name, SpeakerKind.SELF))

    def identity(self, person: str) -> str:
        return identity_of(Platform.API, self.speaker(person))

    def lock_person(self, person: str) -> AbstractAsyncContextManager[None]:
        """Lock a person's `own_channel` against changes from any process."""
        return self.core.database.exclusive(f"person:{self.identity(person)}")

    async def find_person(self, person: str) -> Person | None:
        async with self.core.database.read() as session:
            return await people.identified_as(session, self.identity(person))

    async def require_person(self, person: str) -> Person:
        """Return a person, or raise if they are unknown or erased."""
        found = await self.find_person(person)
        if found is None or not found.name:
            raise NotFoundError("Nothing is kept about that person. GET /v1/people lists them.")
        return found

    async def find_channel(self, channel: str) -> ChannelContext:
        """Return a channel without recording it. An unknown one is empty and has id 0."""
        async with self.core.database.read() as session:
            found = await places.channel_named(session, self.space.id, channel)
        found = found or places.unrecorded_channel(self.space.id, channel, Visibility.PRIVATE)
        place = Place(self.key, channel, found.visibility, channel_name=channel)
        return ChannelContext(place, self.space, found, self.core.settings)

    async def ensure_channel(self, channel: str) -> ChannelContext:
        """Return a channel, recording it as a private one if it is new."""
        scene = await self.find_channel(channel)
        return scene if scene.channel.id else await self.core.directory.scene(scene.place)

    async def require_channel(self, channel: str) -> ChannelContext:
        scene = await self.find_channel(channel)
        if not scene.channel.id:
            raise NotFoundError("There is no such channel. GET /v1/channels lists them.")
        return scene

    async def ensure_person(self, channel: str, person: str, name: str = "") -> SpeakerContext:
        """Record a person in a channel. An empty `name` keeps their current one."""
        known = await self.find_person(person)
        speaker = self.speaker(person, name or (known.name if known else ""))
        return await self.core.directory.visit(await self.ensure_channel(channel), speaker)

    async def peek_person(self, channel: str, person: str, name: str = "") -> SpeakerContext:
        """Return a person in a channel without recording either. An unknown one has id 0."""
        known = await self.find_person(person) or NOBODY
        speaker = self.speaker(person, name or known.name)
        return SpeakerContext(await self.find_channel(channel), speaker, known)

    async def configure(
        self, channel: str, visibility: Visibility | None = None, persona: str | None = None
    ) -> ChannelContext:
        """Change a channel's visibility or persona. Either change ends its conversation."""
        await self.check_persona(persona)
        scene = await self.ensure_channel(channel)
        if visibility not in (None, scene.channel.visibility):
            scene = await self.core.directory.scene(replace(scene.place, visibility=visibility))
        if persona is not None and persona != scene.persona:
            changed = replace(scene.channel, persona=persona)
            scene = await Spaces(self.core).configure_channel(scene, changed, end_conversation=True)
        return scene

    async def check_persona(self, name: str | None) -> None:
        if name is not None:
            error = FieldError("persona", "no such persona. GET /v1/personas lists them.")
            await self.core.personas.require(self.space.id, name, error)

    async def check_spending(self, person_id: int | None = None) -> None:
        """Refuse work that needs the model once a daily cap is reached."""
        if cap := await self.core.spending.cap_reached(self.space.id, person_id):
            wait = int((cap.resets_at - self.core.clock()).total_seconds()) + 1
            raise CapReachedError(cap_notice(cap, first_zone()).text, wait)


def own_channel(person: str) -> str:
    """Return the private channel that holds a person's chatmemory data."""
    return f"chatmemory:{person}"


async def open_api_space(core: Services, name: str) -> ApiSpace:
    """Return the API space with this name, which is recorded on first use."""
    key = api_space(name)
    async with core.database.read() as session:
        space = await places.space_named(session, key)
    if space is None:
        async with core.database.write() as session:
            space = await places.record_space(session, key, key.key)
    return ApiSpace(core, space)
