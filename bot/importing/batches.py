"""Stores an export in short transactions, so that a running bot never waits long for one."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from bot.context import ChannelContext
from bot.events import Post, SpeakerKind
from bot.importing.contents import Entry, ExportedChannel, LeftOut
from bot.importing.destinations import Destinations, for_storing
from bot.importing.memories import store_memory
from bot.importing.report import ImportReport
from bot.memory.write_rules import forgotten_posts
from bot.operations.history import HistoryPost, Origin, Skip, new_posts, store_history
from bot.records import Channel, Kind
from bot.services import Services
from bot.store import imports
from bot.store.database import Session

BATCH_ENTRIES = 2000
BATCH_CHARACTERS = 500_000
LONGEST_PAUSE_SECONDS = 1
"""Neither engine queues writers fairly, so the lock is left free twice as long as it was held."""
WHILE_CHATTING = 100
"""Entries in one transaction while anybody is talking to the bot, so that replies wait less."""


def in_batches(
    items: Iterable[Entry | LeftOut], size: int = BATCH_ENTRIES
) -> Iterator[list[Entry] | LeftOut]:
    """Group entries into batches, each of one channel and either messages or memories."""
    batch: list[Entry] = []
    characters = 0
    for item in items:
        if isinstance(item, LeftOut):
            yield item
            continue
        is_full = len(batch) >= size or characters >= BATCH_CHARACTERS
        # A reply stays with what it answers, since it is left out if that is.
        is_reply = item.post.author.kind is SpeakerKind.SELF
        if batch and ((is_full and not is_reply) or _group(item) != _group(batch[0])):
            yield batch
            batch, characters = [], 0
        batch.append(item)
        characters += len(item.post.text)
    if batch:
        yield batch


def _group(entry: Entry) -> tuple[ExportedChannel, bool]:
    return entry.channel, entry.memory is None


@dataclass(slots=True)
class BatchImporter:
    """Imports batches, or in a dry run only counts them, and fills in the report."""

    core: Services
    destinations: Destinations
    report: ImportReport
    channel_ids: set[int] = field(default_factory=set)

    async def take(self, batch: Sequence[Entry]) -> None:
        async with self.core.database.read(brief=True) as session:
            is_chatting = await imports.anybody_chatting(session, self.core.clock())
        for part in in_batches(batch, WHILE_CHATTING) if is_chatting else [batch]:
            if not isinstance(part, LeftOut):
                await self._take(part, is_chatting)

    async def _take(self, batch: Sequence[Entry], is_chatting: bool) -> None:
        database, destinations, exported = self.core.database, self.destinations, batch[0].channel
        # Reading first means that a repeated import takes no write lock.
        async with database.read(brief=True) as session:
            original = await destinations.original(session, exported)
            if refusal := destinations.refusal(exported, original):
                self.report.skipped[refusal] += len(batch)
                return
            scene = await destinations.find(session, exported)
            fresh = await self._fresh(session, scene, original, batch)
        self._note_channel(scene, exported)
        if self.report.dry_run:
            self._count(fresh, [entry.post for entry in fresh])
        elif fresh or destinations.changes_visibility(exported, scene.channel):
            started = time.monotonic()
            async with database.write() as session:
                scene = for_storing(await destinations.record(session, exported))
                self.channel_ids.add(scene.channel.id)
                self.report.space_ids.add(scene.space.id)
                self._count(fresh, await self._store(session, scene, fresh) if fresh else [])
            if is_chatting:
                await asyncio.sleep(min(2 * (time.monotonic() - started), LONGEST_PAUSE_SECONDS))

    async def _fresh(
        self,
        session: Session,
        scene: ChannelContext,
        original: Channel | None,
        batch: Sequence[Entry],
    ) -> list[Entry]:
        entries = {entry.post.id: entry for entry in batch}
        forgotten: set[str] = set()
        if original and original.id != scene.channel.id:
            # What was forgotten on the platform stays out of a project too.
            gone, cut = await forgotten_posts(session, original.id, set(entries))
            forgotten = gone.union(cut)
        posts = [
            HistoryPost(post, thread) for _, post, thread, _ in batch if post.id not in forgotten
        ]
        fresh, skipped = await self._new_posts(session, scene, posts)
        skipped[Skip.FORGOTTEN] += len(batch) - len(posts)
        if batch[0].memory:
            skipped[Skip.STORED] += skipped.pop(Skip.FORGOTTEN)
        self.report.skipped.update(+skipped)
        return [entries[post.id] for post, _ in fresh]

    async def _new_posts(
        self, session: Session, scene: ChannelContext, posts: Sequence[HistoryPost]
    ) -> tuple[list[HistoryPost], Counter[Skip]]:
        now, platform = self.core.clock(), self.destinations.platform
        return await new_posts(session, scene, posts, now, origin=Origin.PAST, platform=platform)

    async def _store(
        self, session: Session, scene: ChannelContext, entries: Sequence[Entry]
    ) -> list[Post]:
        now, platform = self.core.clock(), self.destinations.platform
        if entries[0].memory:
            return await self._store_memories(session, scene, entries)
        posts = [HistoryPost(entry.post, entry.thread) for entry in entries]
        reach = entries[0].channel.reach
        stored = await store_history(session, scene, posts, now, reach=reach, platform=platform)
        self.report.skipped.update(stored.skipped)
        return stored.added

    async def _store_memories(
        self, session: Session, scene: ChannelContext, entries: Sequence[Entry]
    ) -> list[Post]:
        details = {entry.post.id: entry.memory for entry in entries if entry.memory}
        posts = [HistoryPost(entry.post) for entry in entries]
        fresh, skipped = await self._new_posts(session, scene, posts)
        self.report.skipped.update(skipped)
        for post, _ in fresh:
            await store_memory(session, scene, post, details[post.id], self.core.clock())
        return [post for post, _ in fresh]

    def _note_channel(self, scene: ChannelContext, exported: ExportedChannel) -> None:
        self.report.channels[exported.key] = scene.place.channel_name or exported.key
        self.report.spaces.add(f"{scene.space.platform}:{scene.space.key}")
        if scene.channel.id:
            self.channel_ids.add(scene.channel.id)
            self.report.space_ids.add(scene.space.id)
        if not self.destinations.is_used_everywhere(exported, scene.channel):
            self.report.confined.add(exported.key)

    def _count(self, entries: Sequence[Entry], added: Sequence[Post]) -> None:
        kinds = {entry.post.id: entry.memory.kind for entry in entries if entry.memory}
        self.report.added.update(kinds.get(post.id, Kind.MESSAGE) for post in added)
