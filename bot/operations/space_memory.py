"""What the host sees of a server, a workspace or a project.

In a server or a workspace, the host acts as an admin who has no account, in a public channel that
holds nothing. So the ordinary audience filter keeps out DMs, private channels and personal memory.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.audience import Reach
from bot.context import ChannelContext, SpeakerContext
from bot.errors import NotFoundError
from bot.events import Attachment, Platform, Speaker, Visibility
from bot.memory.attribution import Attribution
from bot.memory.decisions import DecisionHistory, histories_of, search
from bot.memory.deletion import Forgotten
from bot.operations.actor import Actor
from bot.operations.documents import DOCUMENTS_CHAT, Documents, KeptDocument
from bot.operations.moderation import Moderation
from bot.operations.overview import Overview, overview_of
from bot.operations.paging import Page, page_of
from bot.operations.schedules import Listed, Schedules
from bot.operations.spaces import GONE, Spaces
from bot.operations.uploads import Upload
from bot.projects import project_place
from bot.records import Channel, Document, Kind, Memory, Person, Ref, Space
from bot.services import Services
from bot.store import decisions, outside_tools
from bot.text.cleaning import folded

PAGE_SIZE = 20

_NOBODY = Person(-1, "", "", "", assist=True, paused=False, informed=True)
"""No row has this id."""


class Listing(NamedTuple):
    """One page of a list, and where its entries come from."""

    page: Page[DecisionHistory] | Page[Document] | Page[Memory]
    origins: Attribution


@dataclass(frozen=True, slots=True)
class SpaceMemory:
    """The public memory of one server or workspace, or all of a project's."""

    core: Services
    _schedules: Schedules
    visit: SpeakerContext

    @property
    def actor(self) -> Actor:
        return Actor(self.visit, private=False)

    @property
    def space(self) -> Space:
        return self.visit.scene.space

    async def overview(self) -> Overview:
        return await overview_of(self.core.database, self.space, self.visit.zone, self.core.clock())

    async def channels(self) -> list[Channel]:
        """Return the public channels, by name."""
        found = await Spaces(self.core).channels(self.space)
        return [channel for channel in found if channel.visibility is Visibility.PUBLIC]

    async def actor_in(self, channel_id: int) -> Actor:
        """Return the host in a public channel. A project has no need of one."""
        if self.space.platform is Platform.LOCAL:
            return self.actor
        return Actor(replace(self.visit, scene=await self._public(channel_id)), private=False)

    async def decisions(self, words: str, skip: int, size: int) -> Listing:
        """Return each topic's history: the latest first, or the best matches for some words."""
        audience = self.actor.audience
        async with self.core.database.read() as session:
            if words.strip():
                found = (await search(session, audience, words))[skip:]
            else:
                found = histories_of(await decisions.topics(session, audience, skip, size + 1))
        page = page_of(found, skip, size)
        memories = [memory for history in page.entries for memory in history.memories]
        return Listing(page, await self._origins(memories))

    async def documents(self, words: str, skip: int, size: int) -> Listing:
        """Return the documents whose names contain the words, newest first."""
        usable, wanted = await Documents(self.core).usable(self.actor), folded(words)
        found = [d for d in usable if wanted in folded(d.name)] if wanted else usable
        page = page_of(found[skip:], skip, size)
        return Listing(page, await self._origins([document.first for document in page.entries]))

    async def shared(self, skip: int, size: int) -> Listing:
        """Return the notes and documents that members shared with everyone, newest first."""
        found = await Moderation(self.core).shared(self.actor, with_decisions=False)
        page = page_of([item for item in found if item.person_id][skip:], skip, size)
        return Listing(page, await self._origins(page.entries))

    async def add_document(self, file: Attachment, channel_id: int) -> KeptDocument:
        """Keep a file in a public channel. A project keeps it in its chat for documents."""
        if self.space.platform is Platform.LOCAL:
            scene = await self.core.directory.scene(project_place(self.space.name, DOCUMENTS_CHAT))
        else:
            scene = await self._public(channel_id)
        kept = await Documents(self.core).keep_for_space(Upload(scene, file))
        await self.core.recall.index_passages(self.actor.audience)
        return kept

    async def remove(self, ref: Ref) -> Forgotten:
        """Remove a decision, a document or a shared note that is listed here."""
        moderation = Moderation(self.core)
        if found := await moderation.named(self.actor, str(ref)):
            return await moderation.remove(self.actor, found)
        if ref.kind is not Kind.PASSAGE:
            raise NotFoundError(GONE)
        return await Documents(self.core).remove(self.actor, ref)

    async def schedules(self) -> list[Listed]:
        """Return the digests of public channels, and in a project its reminders too."""
        listed = await self._schedules.list(self.actor)
        return [entry for entry in listed if entry.schedule.reach in (Reach.PUBLIC, Reach.CONFINED)]

    async def cancel_schedule(self, schedule_id: int) -> None:
        if all(entry.schedule.id != schedule_id for entry in await self.schedules()):
            raise NotFoundError(GONE)
        await self._schedules.cancel(self.actor, str(schedule_id))

    async def channels_with_tools(self) -> dict[str, list[Channel]]:
        """Return the public channels in which each outside tool is on."""
        channels = await self.channels()
        async with self.core.database.read() as session:
            enabled = await outside_tools.enabled_in_channels(session, self.space.id)
        return {name: [c for c in channels if c.id in ids] for name, ids in enabled.items()}

    async def _public(self, channel_id: int) -> ChannelContext:
        scene = await Spaces(self.core).in_channel(self.space, channel_id)
        if scene.channel.visibility is not Visibility.PUBLIC:
            raise NotFoundError(GONE)
        return scene

    async def _origins(self, items: Sequence[Memory]) -> Attribution:
        async with self.core.database.read() as session:
            return await Attribution.of(session, self.actor.audience, self.visit.zone, items)


async def open_space_memory(
    core: Services, schedules: Schedules, space_id: int, owner: Speaker
) -> SpaceMemory:
    """Return a space's memory. Outside a project, only the owner's time zone is used."""
    spaces = Spaces(core)
    scene = spaces.anywhere_in(await spaces.get(space_id))
    if scene.space.platform is Platform.LOCAL:
        return SpaceMemory(core, schedules, await core.directory.visit(scene, owner))
    if not scene.space.platform.has_dms:
        raise NotFoundError("The memory of an API space is read through the API.")
    nobody = replace(_NOBODY, profile_zone=owner.zone)
    return SpaceMemory(core, schedules, SpeakerContext(scene, Speaker("", "", admin=True), nobody))
