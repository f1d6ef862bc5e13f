"""A person's own settings, their linked accounts, and the privacy notice."""

from dataclasses import dataclass, replace

from bot.access import is_admin
from bot.clock import zone_setting
from bot.context import ChannelContext, SpeakerContext
from bot.errors import InputError
from bot.events import Place, Platform, Speaker, SpeakerKind
from bot.llm.model import Models
from bot.operations.actor import Actor
from bot.operations.schedules import follow_zone
from bot.records import Person
from bot.sanitize import sanitize_speaker
from bot.services import Services
from bot.store import people
from bot.store.database import Database
from bot.text.cleaning import listed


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
        return await self._save(replace(actor.visit.person, paused=paused))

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


async def first_notice(database: Database, models: Models, visit: SpeakerContext) -> str:
    """Return the privacy notice, unless this person has already had it."""
    is_member = visit.speaker.kind is SpeakerKind.HUMAN
    if visit.person.informed or not is_member or visit.scene.space.platform is Platform.API:
        return ""
    async with database.write() as session:
        first = await people.mark_informed(session, visit.person.id)
    return privacy_notice(visit.scene, models) + _learning_hint(visit) if first else ""


def _learning_hint(visit: SpeakerContext) -> str:
    scene = visit.scene
    has_channels = scene.space.platform.has_dms and not scene.place.is_spaceless
    if not (has_channels and is_admin(scene.settings.access, visit.speaker)):
        return ""
    return "\n\nAs an admin, you can have me read your channels' past messages: `/wellkept learn`."


async def notice_undelivered(database: Database, visit: SpeakerContext) -> None:
    """Record that the privacy notice did not arrive, so that it is given next time."""
    async with database.write() as session:
        await people.mark_uninformed(session, visit.person.id)


def privacy_notice(scene: ChannelContext, models: Models) -> str:
    used = [models.replying(scene.space.model), models.background]
    providers = [model.traits.provider for model in used]
    if embedder := scene.settings.recall.embedder:
        providers.append(str(embedder.url.host))
    days = scene.settings.memory.retention_days
    sentences = [
        "**What I keep.** I keep the messages you send me, and summaries and facts "
        f"made from them, {f'for {days} days' if days else 'until you tell me to forget them'}.",
        f"That text goes to {listed(list(dict.fromkeys(providers)))}. "
        "The person who runs me can read my database.",
    ]
    if scene.space.platform.has_dms:
        if scene.channel.mode.keeps_all:
            sentences.insert(1, "In this channel I keep everybody's other messages too.")
        sentences.append("I don't use your DMs in channels unless you use `/memory share`.")
    if scene.settings.tools.any_configured:
        sentences.append(
            "Where outside tools are on, I may send them words from our conversation "
            "or from public channels. I ask you before I send anything else."
        )
    sentences.append(
        "`/memory show` lists what I know, `/memory forget` removes it, "
        "and `/memory pause` stops me from saving more."
    )
    return " ".join(sentences)
