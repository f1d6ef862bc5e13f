"""Stores the API's batches of messages, and archives them on request."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from bot.context import ChannelContext, audience_of
from bot.events import Post, SpeakerKind
from bot.llm.model import ModelError
from bot.operations.api_space import ApiSpace
from bot.operations.history import Archiving, HistoryPost, Origin, is_recent, store_history
from bot.records import Ref, Use
from bot.sanitize import sanitize_post
from bot.store import history, jobs, lists, messages, recall
from bot.store.database import Session
from bot.store.provenance import record_uses

POLL_SECONDS = 0.1


async def add_history(
    tenant: ApiSpace,
    channel: str,
    posts: Sequence[Post],
    *,
    archivable: bool,
    used: Mapping[str, Collection[Ref]],
) -> list[Post]:
    """Store posts, and return those that were new. `used` lists each reply's memories."""
    core, scene = tenant.core, await tenant.ensure_channel(channel)
    posts = await asyncio.to_thread(lambda: [sanitize_post(post) for post in posts])
    batch = Batch(scene, core.clock(), archivable)
    fires = {
        post.id: await core.activation.match(scene, post.text)
        for post in posts
        if batch.is_live(post)
        and (post.author.kind is not SpeakerKind.SELF or core.settings.chips.fired_by_replies)
    }
    async with core.database.write() as session:
        fresh = await batch.store(session, posts)
        for post in fresh:
            await core.activation.fire(session, scene, fires.get(post.id, []), batch.now)
            if refs := used.get(post.id):
                await _record_uses(session, scene, post, refs)
    return fresh


@dataclass(frozen=True, slots=True)
class Batch:
    """Stores one request's posts, in the order given."""

    scene: ChannelContext
    now: datetime
    archivable: bool

    async def store(self, session: Session, posts: Sequence[Post]) -> list[Post]:
        """Store the posts that may be saved, and return the new ones."""
        stored = await store_history(
            session,
            self.scene,
            [HistoryPost(post, self.scene.thread) for post in posts],
            self.now,
            origin=Origin.API,
            archiving=Archiving.FULL if self.archivable else Archiving.NONE,
        )
        return stored.added

    def is_live(self, post: Post) -> bool:
        """Return whether a post's conversation may still be open."""
        return is_recent(self.scene, post, self.now)


async def _record_uses(
    session: Session, scene: ChannelContext, post: Post, refs: Collection[Ref]
) -> None:
    """Link a reply to the visible memories it used, so that forgetting cascades to it."""
    reply = (await messages.posted_as(session, scene.channel.id, {post.id}))[post.id]
    asker = await history.asker_of(session, reply)
    visible = await recall.heard(session, audience_of(scene.channel, asker), refs)
    await record_uses(session, reply.id, (Use(*ref) for ref in visible))


class Progress(NamedTuple):
    """Conversation counts from `archive_now`."""

    archived: int
    pending: int


async def archive_now(tenant: ApiSpace, channel: str, wait_seconds: float) -> Progress:
    """End the conversation and wait for the worker. After a timeout it keeps working."""
    core, scene = tenant.core, await tenant.find_channel(channel)
    await core.conversations.end(scene)
    async with core.database.write() as session:
        waiting = await lists.archiving_in(session, scene.channel.id)
        failed = [job.conversation_id for job in waiting if job.error]
        await jobs.enqueue(session, jobs.ARCHIVE, failed, core.clock())
    wanted = pending = {job.conversation_id for job in waiting}
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_seconds):
            while pending:
                await tenant.check_spending()
                await asyncio.sleep(POLL_SECONDS)
                pending = wanted & await _pending(tenant, scene.channel.id)
    return Progress(len(wanted - pending), len(pending))


async def _pending(tenant: ApiSpace, channel_id: int) -> set[int]:
    async with tenant.core.database.read() as session:
        waiting = await lists.archiving_in(session, channel_id)
    if errors := [job.error for job in waiting if job.error]:
        raise ModelError(f"{errors[0]} The conversation is kept, and will be tried again.")
    return {job.conversation_id for job in waiting}
