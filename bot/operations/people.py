"""A person's own settings, and their linked accounts."""

from dataclasses import dataclass, replace

from bot.clock import zone_setting
from bot.context import ChannelContext
from bot.errors import InputError
from bot.events import Place, Speaker
from bot.operations.actor import Actor
from bot.operations.privacy_notice import first_notice
from bot.operations.schedules import follow_zone
from bot.records import Person
from bot.sanitize import sanitize_speaker
from bot.services import Services
from bot.store import pauses, people


@dataclass(frozen=True, slots=True)
class People:
    """Identifies actors, and changes their own settings."""

    core: Services

    async def identify(self, where: Place | ChannelContext, speaker: Speaker) -> Actor:
        """Return a speaker as an actor, recording them and the channel if they are new."""
        scene = await self.core.directory.scene(where) if isinstance(where, Place) else where
        return Actor(await self.core.directory.visit(scene, sanitize_speaker(speaker)))

    async def set_assist(self, actor: Actor, on: bool) -> Person:
        return await self._save(replace(actor.visit.person, assist=on))

    async def set_time_zone(self, actor: Actor, name: str) -> Person:
        person = await self._save(replace(actor.visit.person, zone=zone_setting(name)))
        await follow_zone(self.core, person)
        return person

    async def set_paused(self, actor: Actor, paused: bool) -> Person:
        if not paused:
            # What was said while paused must not appear in a prompt whose reply is stored.
            self.core.ephemeral.drop_author(await self.core.directory.identities(actor.id))
        person = replace(actor.visit.person, paused=paused)
        async with self.core.database.write() as session:
            await (pauses.begin if paused else pauses.end)(session, person.id, self.core.clock())
            await people.configure(session, person)
        return person

    async def link_accounts(self, actor: Actor, code: str) -> str:
        """Redeem a code from the other platform. With no code, return a new one."""
        if not actor.visit.scene.space.platform.has_dms:
            raise InputError("You can only link accounts on Discord or Slack. Try it there.")
        if not code:
            return await self.core.account_links.offer(actor.id)
        await self.core.account_links.redeem(actor.id, code)
        return ""

    async def first_notice(self, actor: Actor) -> str:
        return await first_notice(self.core.database, self.core.models, actor.visit)

    async def _save(self, person: Person) -> Person:
        await self.core.directory.configure_person(person)
        return person
