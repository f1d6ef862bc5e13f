"""Keeps memory in sync with edits, deletions and channel changes on the platform."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import identity_of
from bot.directory import Directory
from bot.events import Place, Platform, Post, SpaceKey
from bot.memory.ephemeral import EphemeralStore
from bot.memory.forgetting import Deletion, Forgetting
from bot.memory.undo import UndoBuffer
from bot.records import Channel, Message, Space
from bot.sanitize import sanitize_post
from bot.store import conversations, jobs, messages, people, places, removal, tombstones
from bot.store.database import Database
from bot.store.jobs import Job
from bot.text.terms import distinctive, uncommon


class PlatformSync:
    """Applies platform events to stored data."""

    def __init__(
        self,
        database: Database,
        settings: Settings,
        directory: Directory,
        forgetting: Forgetting,
        ephemeral: EphemeralStore,
        undo_buffer: UndoBuffer,
        clock: Clock,
    ) -> None:
        self._database = database
        self._settings = settings
        self._directory = directory
        self._forgetting = forgetting
        self._ephemeral = ephemeral
        self._undo_buffer = undo_buffer
        self._clock = clock

    async def post_edited(self, place: Place, post: Post, edited_at: datetime) -> None:
        """Forget a post's old text and what derives from it. Store the new if the old was."""
        channel = await self._channel(place.space, place.channel)
        if channel is None:
            return
        post = sanitize_post(post)
        self._let_go(channel.id, [post.id])
        async with self._forgetting.deletion() as deletion:
            old = (await messages.posted_as(deletion.session, channel.id, {post.id})).get(post.id)
            if old is None:
                await deletion.withdraw_posts(channel.id, [post.id], edited_at)
            elif old.text != post.text and old.person_id is not None:
                await _replace(deletion, old, post, identity_of(place.space.platform, post.author))

    async def posts_deleted(self, space: SpaceKey, channel: str, post_ids: Sequence[str]) -> None:
        found = await self._channel(space, channel)
        if found is None:
            return
        self._let_go(found.id, post_ids)
        async with self._forgetting.deletion() as deletion:
            stored = await messages.posted_as(deletion.session, found.id, set(post_ids))
            deletion.cascade.withdraw(stored.values())
            await deletion.withdraw_posts(found.id, post_ids, self._clock())
            await tombstones.add(deletion.session, found.id, post_ids)

    async def thread_deleted(self, space: SpaceKey, channel: str, thread: str) -> None:
        """Forget a private thread, or an open one in `channel`."""
        await self.channel_deleted(space, thread)
        if found := await self._channel(space, channel):
            self._ephemeral.drop_place(found.id, thread)
            async with self._forgetting.deletion() as deletion:
                deletion.cascade.withdraw(
                    await removal.contents_of_thread(deletion.session, found.id, thread)
                )

    async def channel_deleted(self, space: SpaceKey, channel: str) -> None:
        if found := await self._channel(space, channel):
            self._ephemeral.drop_place(found.id)
            async with self._forgetting.deletion() as deletion:
                everything = await places.channels_of(deletion.session, found.space_id)
                threads = {other.id for other in everything if other.parent_id == found.id}
                await deletion.delete_channels({found.id, *threads})

    async def channel_changed(self, place: Place) -> None:
        """Update a known channel's visibility and name."""
        if await self._channel(place.space, place.channel):
            await self._directory.scene(place)

    async def channel_rekeyed(self, space: SpaceKey, old: str, new: str) -> None:
        """Move a channel to its new id, unless that id is already in use."""
        async with self._database.write() as session:
            found = await places.channel_in(session, space, old)
            if found and not await places.channel_in(session, space, new):
                await places.configure_channel(session, replace(found[1], key=new))

    async def channels_of(self, space: SpaceKey) -> list[Channel]:
        async with self._database.read() as session:
            found = await places.space_named(session, space)
            return await places.channels_of(session, found.id) if found else []

    async def threads_of(self, space: SpaceKey) -> list[tuple[str, str]]:
        """Return the channel and key of each open thread that has stored data."""
        async with self._database.read() as session:
            found = await places.space_named(session, space)
            return await conversations.threads_in(session, found.id) if found else []

    async def spaces_on(self, platform: Platform) -> list[Space]:
        async with self._database.read() as session:
            return await places.spaces_on(session, platform)

    async def member_role(self, space: SpaceKey) -> str:
        """Return the id of the role that marks full members, if one is set."""
        async with self._database.read() as session:
            found = await places.space_named(session, space)
        return found.member_role if found else ""

    async def space_left(self, space: SpaceKey) -> None:
        """Start the grace period, unless it is already running."""
        due = self._clock() + timedelta(days=self._settings.memory.leave_grace_days)
        async with self._database.write() as session:
            found = await places.space_named(session, space)
            if found and not await jobs.find(session, jobs.LEAVE, found.id):
                await jobs.enqueue(session, jobs.LEAVE, [found.id], due)

    async def space_joined(self, space: SpaceKey) -> None:
        async with self._database.write() as session:
            if found := await places.space_named(session, space):
                await jobs.cancel(session, jobs.LEAVE, found.id)

    async def leave(self, job: Job) -> None:
        """Forget a space whose grace period has ended."""
        async with self._forgetting.deletion(thorough=True) as deletion:
            if await jobs.finish(deletion.session, job):
                await self._delete_space(deletion, job.subject)

    async def delete_space(self, space_id: int) -> None:
        """Forget a space now."""
        async with self._forgetting.deletion(thorough=True) as deletion:
            await self._delete_space(deletion, space_id)

    async def enforce_retention(self) -> None:
        if days := self._settings.memory.retention_days:
            await self._forgetting.expire(self._clock() - timedelta(days=days))

    async def _delete_space(self, deletion: Deletion, space_id: int) -> None:
        channels = await places.channels_of(deletion.session, space_id)
        await deletion.delete_channels({channel.id for channel in channels})
        await places.delete_space(deletion.session, space_id)

    async def _channel(self, space: SpaceKey, key: str) -> Channel | None:
        async with self._database.read() as session:
            found = await places.channel_in(session, space, key)
        return found[1] if found else None

    def _let_go(self, channel_id: int, post_ids: Sequence[str]) -> None:
        self._ephemeral.drop_posts({(channel_id, post) for post in post_ids})
        self._undo_buffer.drop_citing(channel_id, post_ids)


async def _replace(deletion: Deletion, old: Message, post: Post, writer: str) -> None:
    session = deletion.session
    position = await messages.position_of(session, old.id)
    conversation = await conversations.get(session, old.conversation_id)
    deletion.cascade.withdraw([old], uncommon(distinctive(old.text) - distinctive(post.text)))
    await deletion.delete()
    if conversation and post.text and not await people.paused_among(session, {writer}):
        await tombstones.remove(session, old.channel_id, old.post_id)
        post = replace(post, sent_at=old.sent_at)
        new = await messages.add(session, conversation, post, old.person_id, waiting=True)
        await messages.move(session, new.id, position)
