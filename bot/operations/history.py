"""Imports message history through the API, and archives it on request.

A batch is stored atomically and in order, skipping known post ids. Conversations are split by
the posts' own timestamps, and can span batches.
"""

import asyncio
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.context import ChannelContext, audience_of, identity_of
from bot.events import Post, SpeakerKind
from bot.llm.model import ModelError
from bot.memory.conversations import join
from bot.memory.write_rules import storable_posts
from bot.operations.api_space import ApiSpace
from bot.records import Conversation, Ending, Ref, Use
from bot.sanitize import sanitize_post
from bot.store import conversations, history, jobs, lists, messages, people, recall, tombstones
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
        if batch.is_live(post) and (_is_human(post) or core.settings.chips.fired_by_replies)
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
    """Stores one request's posts, split into conversations."""

    scene: ChannelContext
    now: datetime
    archivable: bool

    async def store(self, session: Session, posts: Sequence[Post]) -> list[Post]:
        """Store the posts that may be saved, and return the new ones."""
        fresh = await storable_posts(session, self.scene, await self._unseen(session, posts))
        person_ids = await self._people(session, fresh)
        last = await history.last_conversation(session, self.scene.channel.id)
        ids: list[int] = []
        for run in self._runs(fresh):
            ids.append(await self._conversation(session, run, None if ids else last))
            idle_at = max(post.sent_at for post in run) + self._idle
            await history.append(session, ids[-1], run, person_ids, idle_at)
        await conversations.archive_anew(session, ids, self.now)
        return fresh

    def is_live(self, post: Post) -> bool:
        """Return whether a post's conversation may still be open."""
        return abs(self.now - post.sent_at) < self._idle

    @property
    def _idle(self) -> timedelta:
        return timedelta(seconds=self.scene.idle_seconds)

    async def _unseen(self, session: Session, posts: Sequence[Post]) -> list[Post]:
        post_ids = {post.id for post in posts}
        seen = await tombstones.seen_among(session, self.scene.channel.id, post_ids)
        fresh: dict[str, Post] = {}
        for post in posts:
            if post.id not in seen:
                fresh.setdefault(post.id, post)
        return list(fresh.values())

    async def _people(self, session: Session, posts: Sequence[Post]) -> dict[str, int]:
        authors = {post.author.key: post.author for post in posts if _is_human(post)}
        platform = self.scene.space.platform
        return {
            key: (await people.record(session, identity_of(platform, author), author.name)).id
            for key, author in authors.items()
        }

    def _runs(self, posts: Sequence[Post]) -> Iterator[list[Post]]:
        run: list[Post] = []
        for post in posts:
            if run and (
                abs(post.sent_at - run[-1].sent_at) >= self._idle
                or self._is_over_cap(len(run) + 1, post.sent_at - run[0].sent_at)
            ):
                yield run
                run = []
            run.append(post)
        if run:
            yield run

    def _is_over_cap(self, size: int, age: timedelta) -> bool:
        """The caps keep summary prompts short, so they apply only if `archivable`."""
        caps = self.scene.settings.memory
        too_old = age >= timedelta(hours=caps.conversation_hours)
        return self.archivable and (too_old or size > caps.conversation_messages)

    async def _conversation(
        self, session: Session, run: Sequence[Post], last: Conversation | None
    ) -> int:
        scene, start = self.scene, run[0].sent_at
        if self.is_live(run[-1]):
            joined = await join(session, scene, min(start, self.now), archivable=self.archivable)
            return joined.id
        if last and self._continues(last, run):
            return last.id
        return await history.start_ended(
            session, scene.channel.id, scene.reach, start, archivable=self.archivable
        )

    def _continues(self, last: Conversation, run: Sequence[Post]) -> bool:
        return (
            last.ending in (None, Ending.IDLE)
            and (last.reach, last.archivable) == (self.scene.reach, self.archivable)
            and last.started_at <= run[0].sent_at < last.idle_at
            and not self._is_over_cap(last.size + len(run), run[-1].sent_at - last.started_at)
        )


def _is_human(post: Post) -> bool:
    return post.author.kind is not SpeakerKind.SELF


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
