"""Splits a batch of history into conversations, by thread and by the posts' own times."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from bot.context import ChannelContext
from bot.events import Post
from bot.memory.conversations import join
from bot.records import Conversation, Ending
from bot.store import history
from bot.store.database import Session


class HistoryPost(NamedTuple):
    """A past post, and the thread that it is in, as `Place.thread` would name it."""

    post: Post
    thread: str = ""


def is_recent(scene: ChannelContext, post: Post, now: datetime) -> bool:
    """Return whether a post's conversation may still be open."""
    return abs(now - post.sent_at) < timedelta(seconds=scene.idle_seconds)


@dataclass(frozen=True, slots=True)
class ConversationSplitter:
    """Stores posts as runs, each of which starts a conversation or continues an earlier one."""

    scene: ChannelContext
    filing: history.Filing
    now: datetime
    live: bool
    """Whether recent posts may join the open conversation."""

    async def store(
        self, session: Session, posts: Sequence[HistoryPost], person_ids: Mapping[str, int]
    ) -> list[int]:
        """Store the posts, and return the ids of their conversations."""
        threads: dict[str, list[Post]] = defaultdict(list)
        for post, thread in posts:
            threads[thread].append(post)
        known = {
            "",
            *await history.threads_among(session, self.scene.channel.id, {*threads} - {""}),
        }
        ended: list[tuple[str, list[Post], int | None]] = []
        recent: list[tuple[str, list[Post]]] = []
        for thread, thread_posts in threads.items():
            for index, run in enumerate(self._runs(thread, thread_posts)):
                if self._joins_open(run):
                    recent.append((thread, run))
                elif index == 0 and thread in known:
                    ended.append((thread, run, await self._continued(session, thread, run)))
                else:
                    ended.append((thread, run, None))
        starts = [(thread, run[0].sent_at) for thread, run, earlier in ended if not earlier]
        started = iter(await history.start_all_ended(session, self.filing, starts))
        additions = [
            history.Addition(earlier or next(started), run, self._idle_after(run))
            for _, run, earlier in ended
        ]
        await history.append_all(session, additions, person_ids, imported=not self.live)
        ids = [addition.conversation_id for addition in additions]
        for thread, run in recent:
            scene, start = self.scene.in_thread(thread), min(run[0].sent_at, self.now)
            joined = await join(session, scene, start, archivable=self.filing.archivable)
            await history.append(session, joined.id, run, person_ids, self._idle_after(run))
            ids.append(joined.id)
        return ids

    @property
    def _idle(self) -> timedelta:
        return timedelta(seconds=self.scene.idle_seconds)

    def _idle_after(self, run: Sequence[Post]) -> datetime:
        return max(post.sent_at for post in run) + self._idle

    def _joins_open(self, run: Sequence[Post]) -> bool:
        # The open conversation has the channel's reach, and is read for facts.
        alike = self.filing.reach is self.scene.reach and self.filing.draws_facts
        return self.live and alike and is_recent(self.scene, run[-1], self.now)

    def _is_one_topic(self, thread: str) -> bool:
        """A past thread is one conversation, however slowly its replies came."""
        return bool(thread) and not self.live

    def _runs(self, thread: str, posts: Sequence[Post]) -> Iterator[list[Post]]:
        longest_gap = timedelta.max if self._is_one_topic(thread) else self._idle
        most_posts, longest = self._caps(thread)
        run: list[Post] = []
        for post in posts:
            if run and (
                abs(post.sent_at - run[-1].sent_at) >= longest_gap
                or len(run) >= most_posts
                or post.sent_at - run[0].sent_at >= longest
            ):
                yield run
                run = []
            run.append(post)
        yield run

    def _caps(self, thread: str) -> tuple[int, timedelta]:
        """The caps keep summary prompts short. A program's unarchived chat is never cut."""
        if self.live and not self.filing.archivable:
            return sys.maxsize, timedelta.max
        caps = self.scene.settings.memory
        longest = timedelta(hours=caps.conversation_hours)
        return caps.conversation_messages, timedelta.max if self._is_one_topic(thread) else longest

    async def _continued(self, session: Session, thread: str, run: Sequence[Post]) -> int | None:
        """Return the stored conversation that a run carries on, if there is one."""
        start = run[0].sent_at
        last = await history.last_conversation(session, self.scene.channel.id, thread, start)
        if not (last and self._is_alike(last) and self._follows(last, start)):
            return None
        most_posts, longest = self._caps(thread)
        fits = last.size + len(run) <= most_posts and run[-1].sent_at - last.started_at < longest
        return last.id if fits else None

    def _is_alike(self, last: Conversation) -> bool:
        filing = self.filing
        wanted = (filing.reach, filing.story, filing.archivable, filing.draws_facts)
        return (last.reach, last.story, last.archivable, last.draws_facts) == wanted

    def _follows(self, last: Conversation, start: datetime) -> bool:
        if self.live:
            return last.ending in (None, Ending.IDLE) and start < last.idle_at
        is_in_order = last.idle_at - self._idle <= start
        is_in_time = start < last.idle_at or self._is_one_topic(last.thread)
        return last.from_history and is_in_order and is_in_time
