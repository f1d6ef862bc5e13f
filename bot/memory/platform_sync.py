"""Keeps memory in sync with edits, deletions and channel changes on the platform."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.access import quoted_if_app
from bot.clock import Clock
from bot.config.settings import Settings
from bot.context import identity_of
from bot.directory import Directory
from bot.events import Place, Platform, Post, SpaceKey, Visibility
from bot.memory.cascade import DeletionCascade
from bot.memory.deletion import Deletion
from bot.memory.edits import PlannedEdit, edit_unstored, plan_edit
from bot.memory.ephemeral import EphemeralStore
from bot.memory.forgetting import Forgetting
from bot.memory.planners import plan_posts, plan_space
from bot.memory.planning import Planner
from bot.memory.retry_queue import RetryQueue
from bot.memory.schedule_forgetting import follow_edit
from bot.memory.undo import UndoBuffer
from bot.records import Channel, Message, Space
from bot.sanitize import FILE_NAMES, sanitize_post
from bot.store import (
    conversations,
    documents,
    edit_times,
    jobs,
    messages,
    people,
    places,
    provenance,
    removal,
    schedules,
    tombstones,
)
from bot.store.database import Database, Session
from bot.store.jobs import Job


class PlatformSync:
    """Applies platform events to stored data. One that cannot be written is tried until it is."""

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
        self._changes = RetryQueue()

    async def retry_changes(self) -> None:
        """Apply the events that could not be written when they came."""
        await self._changes.retry()

    async def before_message(self, place: Place) -> None:
        """Apply the earlier events that a reply in this place must reflect."""
        await self._changes.before_message(place.channel)

    async def post_edited(self, place: Place, post: Post, edited_at: datetime) -> None:
        """Store a post's new text, and forget the words that the edit took out."""
        post = quoted_if_app(self._directory.settings.access, sanitize_post(post))
        await self._changes.run(partial(self._edit, place, post, edited_at), place.channel)

    async def posts_deleted(self, space: SpaceKey, channel: str, post_ids: Sequence[str]) -> None:
        await self._changes.run(partial(self._delete_posts, space, channel, post_ids), channel)

    async def thread_deleted(self, space: SpaceKey, channel: str, thread: str) -> None:
        """Forget a private thread, or an open one in `channel`."""
        await self.channel_deleted(space, thread)
        await self._changes.run(partial(self._delete_thread, space, channel, thread), channel)

    async def channel_deleted(self, space: SpaceKey, channel: str) -> None:
        await self._changes.run(partial(self._delete_channel, space, channel), channel)

    async def channel_changed(self, place: Place) -> None:
        """Update a known channel's visibility and name."""
        # A channel that has become private must be hidden from every reply at once.
        concerns = place.channel if place.visibility is Visibility.PUBLIC else None
        await self._changes.run(partial(self._update_channel, place), concerns)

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
        async with self._forgetting.deletion(partial(plan_space, space_id=job.subject)) as deletion:
            if not await jobs.is_claimed(deletion.session, job):
                deletion.drop_plan()
        async with self._forgetting.deletion(thorough=True) as deletion:
            if await jobs.finish(deletion.session, job):
                await self._delete_space(deletion, job.subject)

    async def delete_space(self, space_id: int) -> None:
        """Forget a space now: first its contents, in steps, and then the rest."""
        await self._forgetting.delete(partial(plan_space, space_id=space_id))
        async with self._forgetting.deletion(thorough=True) as deletion:
            await self._delete_space(deletion, space_id)

    async def enforce_retention(self) -> None:
        if days := self._settings.memory.retention_days:
            await self._forgetting.expire(self._clock() - timedelta(days=days))

    async def _edit(self, place: Place, post: Post, edited_at: datetime) -> None:
        channel = await self._channel(place.space, place.channel)
        if channel is None:
            return
        self._evict(channel.id, [post.id])
        edit: PlannedEdit | None = None

        async def plan(session: Session, cascade: DeletionCascade) -> None:
            nonlocal edit
            old = (await messages.posted_as(session, channel.id, {post.id})).get(post.id)
            edit = old and PlannedEdit(old)
            if old and old.person_id and (text := _with_file_names(post, old)) != old.text:
                writer = identity_of(place.space.platform, post.author)
                paused = bool(await people.paused_among(session, {writer}))
                edit = await plan_edit(session, cascade, old, text, paused=paused)

        async with self._deletion(plan, channel.id, [post.id]) as deletion:
            if not deletion.cascade.rewritten:  # It may have been stored or changed since.
                deletion.drop_plan()
                await plan(deletion.session, deletion.cascade)
            if edit is None:
                await follow_edit(deletion, channel.id, post.id, post.text)
                await edit_unstored(deletion, channel.id, post.id, post.text, edited_at)
                return
            known = await edit_times.among(deletion.session, channel.id, {post.id})
            if edited_at < known.get(post.id, edited_at):  # A later edit has overtaken it.
                deletion.drop_plan()
                return
            await edit_times.record(deletion.session, channel.id, {post.id: edited_at})
            await follow_edit(deletion, channel.id, post.id, post.text)
            await edit.store(deletion)

    async def _delete_posts(self, space: SpaceKey, channel: str, post_ids: Sequence[str]) -> None:
        found = await self._channel(space, channel)
        if found is None:
            return
        self._evict(found.id, post_ids)
        plan = partial(plan_posts, channel_id=found.id, post_ids=post_ids)
        async with self._deletion(plan, found.id, post_ids) as deletion:
            unstored = await plan(deletion.session, deletion.cascade)
            await deletion.withdraw_posts(found.id, unstored, self._clock())
            await tombstones.add(deletion.session, found.id, post_ids)

    @asynccontextmanager
    async def _deletion(
        self, plan: Planner, channel_id: int, posts: Sequence[str]
    ) -> AsyncIterator[Deletion]:
        """Most posts were never stored or cited, and so need not wait for anybody's erasure."""
        async with self._database.read() as session:
            traced = await provenance.any_traced(session, channel_id, posts)
        async with self._forgetting.deletion(plan if traced else None, traces=traced) as deletion:
            yield deletion

    async def _delete_thread(self, space: SpaceKey, channel: str, thread: str) -> None:
        if found := await self._channel(space, channel):
            self._ephemeral.drop_place(found.id, thread)

            async def plan(session: Session, cascade: DeletionCascade) -> None:
                said = await removal.contents_of_thread(session, found.id, thread)
                cascade.delete(message for message in said if message.ref not in cascade.doomed)
                cascade.delete_documents(await documents.in_thread(session, found.id, thread))

            async with self._forgetting.deletion(plan) as deletion:
                await plan(deletion.session, deletion.cascade)
                here = await schedules.in_channels(deletion.session, [found.id])
                await deletion.stop_schedules([s for s in here if s.thread == thread])

    async def _delete_channel(self, space: SpaceKey, channel: str) -> None:
        if found := await self._channel(space, channel):
            self._ephemeral.drop_place(found.id)
            async with self._database.read() as session:
                everything = await places.channels_of(session, found.space_id)
            threads = {other.id for other in everything if other.parent_id == found.id}
            await self._forgetting.delete_channels({found.id, *threads})

    async def _update_channel(self, place: Place) -> None:
        if await self._channel(place.space, place.channel):
            await self._directory.scene(place)

    async def _delete_space(self, deletion: Deletion, space_id: int) -> None:
        channels = await places.channels_of(deletion.session, space_id)
        await deletion.delete_channels({channel.id for channel in channels})
        await places.delete_space(deletion.session, space_id)

    async def _channel(self, space: SpaceKey, key: str) -> Channel | None:
        async with self._database.read() as session:
            found = await places.channel_in(session, space, key)
        return found[1] if found else None

    def _evict(self, channel_id: int, post_ids: Sequence[str]) -> None:
        self._ephemeral.drop_posts({(channel_id, post) for post in post_ids})
        self._undo_buffer.drop_citing(channel_id, post_ids)


def _with_file_names(post: Post, old: Message) -> str:
    """Keep the line that names a message's files, which an edit does not carry."""
    names = FILE_NAMES.search(old.text)
    return f"{post.text}\n{names[0]}".strip() if names else post.text
