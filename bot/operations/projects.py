"""Creates, renames and deletes projects and their chats.

The terminal finds both by name, so a key always follows its name, and links use ids.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bot.context import ChannelContext
from bot.errors import InputError, NotFoundError
from bot.events import Place, Platform
from bot.memory.attribution import channel_label
from bot.notebook.contents import Notebook
from bot.notebook.exporting import notebook_of
from bot.operations.catch_up import ALL
from bot.operations.spaces import GONE
from bot.projects import project_place
from bot.records import Channel, Space
from bot.services import Services
from bot.store import chips, places, schedules
from bot.store.database import Session

UNNAMED_CHAT = "New chat"


@dataclass(frozen=True, slots=True)
class Projects:
    """Operations on projects and their chats."""

    core: Services

    async def all(self) -> list[Space]:
        projects = await self.core.platform_sync.spaces_on(Platform.LOCAL)
        return sorted(projects, key=lambda project: project.key)

    async def get(self, project_id: int) -> Space:
        async with self.core.database.read() as session:
            project = await places.space(session, project_id)
        if project is None or project.platform is not Platform.LOCAL:
            raise NotFoundError(GONE)
        return project

    async def named(self, name: str) -> Space:
        projects, key = await self.all(), project_place(name).space.key
        if found := next((project for project in projects if project.key == key), None):
            return found
        names = ", ".join(project.name for project in projects[:20]) or "none yet"
        raise NotFoundError(f'There is no project named "{name}". There are: {names}.')

    async def create(self, name: str) -> Space:
        place = project_place(name)
        async with self.core.database.write() as session:
            _require_unique("project", await places.space_named(session, place.space))
            return await places.record_space(session, place.space, place.space_name)

    async def rename(self, project: Space, name: str) -> None:
        place = project_place(name)
        async with self.core.database.write() as session:
            _require_unique("project", await places.space_named(session, place.space), project.id)
            renamed = replace(project, key=place.space.key, name=place.space_name)
            await places.configure_space(session, renamed)

    async def delete(self, project: Space) -> None:
        await self.core.platform_sync.delete_space(project.id)

    async def notebook(self, project: Space) -> Notebook:
        return await notebook_of(self.core, project)

    async def chats(self, project: Space) -> list[Channel]:
        """Return a project's chats, newest first."""
        async with self.core.database.read() as session:
            return (await places.channels_of(session, project.id))[::-1]

    async def chat(self, chat_id: int) -> ChannelContext:
        async with self.core.database.read() as session:
            chat = await places.channel(session, chat_id)
        if chat is None:
            raise NotFoundError(GONE)
        project = await self.get(chat.space_id)
        place = project_place(project.name, chat.name)
        return ChannelContext(place, project, chat, self.core.settings)

    async def deleted_chats(self, ids: Collection[int]) -> list[int]:
        """Return those of these chats that no longer exist."""
        async with self.core.database.read() as session:
            found = await places.channels(session, set(ids))
        return [chat_id for chat_id in ids if chat_id not in found]

    async def create_chat(self, project: Space, name: str) -> Channel:
        """Add a chat. An empty name becomes the next free "New chat N"."""
        place = project_place(project.name, name.strip() or await self._free_name(project))
        async with self.core.database.write() as session:
            _require_unique("chat", await places.channel_named(session, project.id, place.channel))
            return await places.record_channel(session, project.id, place, None, None)

    async def rename_chat(self, scene: ChannelContext, name: str) -> None:
        place, chat = project_place(scene.space.name, name), scene.channel
        async with self.core.database.write() as session:
            existing = await places.channel_named(session, chat.space_id, place.channel)
            _require_unique("chat", existing, chat.id)
            renamed = replace(chat, key=place.channel, name=place.channel_name)
            await places.configure_channel(session, renamed)
            await _move_chips(session, chat, place)
            if chat.key != ALL:
                await schedules.follow_rename(session, chat, renamed.key, channel_label(renamed))

    async def delete_chat(self, scene: ChannelContext) -> None:
        """Forget a chat, with the notes, facts and summaries that came from it."""
        await self.core.platform_sync.channel_deleted(scene.place.space, scene.channel.key)

    async def _free_name(self, project: Space) -> str:
        taken = {chat.key for chat in await self.chats(project)}
        names = [UNNAMED_CHAT, *(f"{UNNAMED_CHAT} {n + 2}" for n in range(len(taken)))]
        return next(name for name in names if name.casefold() not in taken)


def _require_unique(what: str, existing: Space | Channel | None, own_id: int = 0) -> None:
    if existing and existing.id != own_id:
        raise InputError(f'There is already a {what} named "{existing.name}". Choose another name.')


async def _move_chips(session: Session, chat: Channel, to: Place) -> None:
    """Keep the chips that are limited to a chat working under its new key."""
    for chip in await chips.in_space(session, chat.space_id):
        if chat.key in chip.channels:
            keys = tuple(to.channel if key == chat.key else key for key in chip.channels)
            await chips.save(session, replace(chip, channels=keys))
