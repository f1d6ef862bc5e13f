"""Adds history that was written elsewhere.

A batch is stored whole or not at all, in the order given, and a post whose id is known changes
nothing. Conversations are cut by the posts' own times, and one may run on from batch to batch.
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
from bot.store import (
    conversations,
    history,
    jobs,
    lists,
    messages,
    people,
    provenance,
    recall,
    tombstones,
)
from bot.store.database import Session


async def add_history(
    tenant: ApiSpace,
    channel: str,
    posts: Sequence[Post],
    *,
    archivable: bool,
    used: Mapping[str, Collection[Ref]],
) -> list[Post]:
    """Store posts, and return those that were new. `used` says what each reply's prompt held."""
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
    scene: ChannelContext
    now: datetime
    archivable: bool

    async def store(self, session: Session, posts: Sequence[Post]) -> list[Post]:
        """Store posts that are fit to keep, and return those that were new."""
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
        """Tell whether a post is so recent that its conversation may still be going on."""
        return abs(self.now - post.sent_at) < self._idle

    @property
    def _idle(self) -> timedelta:
        return timedelta(seconds=self.scene.idle_seconds)

    async def _unseen(self, session: Session, posts: Sequence[Post]) -> list[Post]:
        seen = await tombstones.seen_among(
            session, self.scene.channel.id, {one.id for one in posts}
        )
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
        """The caps keep a summary's prompt short, so they do not cut what is never summed up."""
        caps = self.scene.settings.memory
        too_old = age >= timedelta(hours=caps.conversation_hours)
        return self.archivable and (too_old or size > caps.conversation_messages)

    async def _conversation(
        self, session: Session, run: Sequence[Post], last: Conversation | None
    ) -> int:
        start = run[0].sent_at
        if self.is_live(run[-1]):
            joined = await join(
                session, self.scene, min(start, self.now), archivable=self.archivable
            )
            return joined.id
        if last and self._continues(last, run):
            return last.id
        scene = self.scene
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
    """Link a reply to what it saw, of what it could hear, so that forgetting follows."""
    reply = (await messages.posted_as(session, scene.channel.id, {post.id}))[post.id]
    asker = await history.asker_of(session, reply)
    heard = await recall.heard(session, audience_of(scene.channel, asker), refs)
    await provenance.record_uses(session, reply.id, (Use(*ref) for ref in heard))


POLL_SECONDS = 0.1


class Progress(NamedTuple):
    archived: int
    pending: int


async def archive_now(tenant: ApiSpace, channel: str, wait_seconds: float) -> Progress:
    """End the conversation, and wait for the worker. What is left over is still archived later."""
    core, scene = tenant.core, await tenant.find_channel(channel)
    await core.conversations.end(scene)
    async with core.database.write() as session:
        waiting = await lists.archiving_in(session, scene.channel.id)
        failed = [one.conversation_id for one in waiting if one.error]
        await jobs.enqueue(session, jobs.ARCHIVE, failed, core.clock())
    wanted = pending = {one.conversation_id for one in waiting}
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
    if errors := [one.error for one in waiting if one.error]:
        raise ModelError(f"{errors[0]} The conversation is kept, and will be tried again.")
    return {one.conversation_id for one in waiting}
