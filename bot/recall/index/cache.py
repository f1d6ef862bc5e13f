"""Caches index segments in memory: loaded on first use, evicted least recently used first."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from bot.audience import Audience, Reach, own_channel_reaches
from bot.events import Visibility
from bot.recall.index.loader import Contents, IndexResources, SegmentLoader
from bot.recall.index.segment import Segment
from bot.records import Ref
from bot.store import pruning, recall, removal, set_aside
from bot.store.recall import Latest
from bot.store.recall_blocks import Owner

log = logging.getLogger(__name__)

MIN_SHARED_NOTES = 100
"""From this many notes on, those that a whole space may see are indexed once for all of it."""

_MAX_NOTES = 2000
_REMOVAL_BATCH = 50  # Searches wait for the batch that is under way.
_LARGE_SHARE = 0.25
_IN_USE_SECONDS = 3600
_IDLE_SECONDS = 900


class SegmentKey(NamedTuple):
    """Identifies a segment of messages and summaries: a space's public channels, or one channel."""

    space_id: int | None
    channel_id: int | None
    reaches: frozenset[Reach]
    of_passages: bool = False
    """It has the passages of those channels' documents instead."""


Label = SegmentKey | Audience
"""Each note has its own visibility, so each audience has its own segment of notes."""


class SegmentCache:
    """Provides up-to-date segments, within a memory budget in bytes."""

    def __init__(self, resources: IndexResources, budget: int) -> None:
        self._resources = resources
        self._budget = budget
        self._loaders: dict[Label, SegmentLoader] = {}  # Least recently searched first.
        self._fills: set[asyncio.Task[None]] = set()
        self._removals_read: int | None = None
        self._dropping = asyncio.Lock()
        self._free_bytes = budget

    async def segments(
        self, audience: Audience, skip: Collection[Ref], patience: float | None
    ) -> list[Segment]:
        """Return an audience's segments, waiting at most `patience` seconds for indexing.

        The newest rows are not indexed while all are in `skip`, as the current conversation's are.
        """
        wanted = await self._visible_to(audience, skip, patience)
        return await self._filled(wanted, audience, patience)

    async def passage_segments(self, audience: Audience, patience: float | None) -> list[Segment]:
        """Like `segments`, but for the passages of documents."""
        async with self._resources.database.read(brief=True) as session:
            visible = await recall.latest_passages(session, audience)
        await self._follow_removals(visible, patience)
        return await self._filled(_group_by_segment(audience, visible), audience, patience)

    async def _filled(
        self, wanted: dict[Label, Contents], audience: Audience, patience: float | None
    ) -> list[Segment]:
        loaders = {label: await self._loader(label, wanted[label]) for label in wanted}
        awaited = []
        for label, loader in loaders.items():
            if loader.lacks(wanted[label]):
                fill = asyncio.create_task(self._fill(loader, wanted[label], audience, keep=wanted))
                self._fills.add(fill)
                fill.add_done_callback(self._on_fill_done)
                # A fill that has already outlasted one timeout may take minutes more, and an
                # import would otherwise delay every reply.
                if patience is None or (
                    loader.seconds_filling < patience and not loader.grows_in_bulk
                ):
                    awaited.append(fill)
        if awaited:
            done, _ = await asyncio.wait(awaited, timeout=patience)
            for fill in done:
                fill.result()
        return [loader.segment for loader in loaders.values()]

    async def drop_removed(self) -> None:
        """Remove changed rows from every segment, and add back those that are still in use."""
        async with self._dropping:
            while self._removals_read is not None and await self._drop_batch(self._removals_read):
                pass

    async def _drop_batch(self, after: int) -> bool:
        async with self._resources.changing:
            async with self._resources.database.read() as session:
                if not (removals := await recall.removals_after(session, after, _REMOVAL_BATCH)):
                    return False
                if await pruning.is_pruned_since(session, after):
                    self._loaders.clear()  # This process was paused for longer than the log.
                refs = {change.ref for change in removals}
                in_use = refs - set(await set_aside.holds_on(session, refs))
                changed = await removal.existing(session, in_use)
            channels = {change.channel_id for change in removals}
            for label, loader in list(self._loaders.items()):
                if isinstance(label, Audience) or label.channel_id in {None, *channels}:
                    await self._resources.thread.run(loader.refresh, refs, changed)
            self._removals_read = removals[-1].id
        return True

    def drop_segments_of(self, person_id: int) -> None:
        """Evict the segments that contain a person's messages."""
        for label, loader in list(self._loaders.items()):
            if person_id in loader.segment.speakers:
                del self._loaders[label]

    def evict_idle(self) -> None:
        """Evict the segments that have not been searched lately, however much room is left."""
        idle_since = time.monotonic() - _IDLE_SECONDS
        for label, loader in list(self._loaders.items()):
            is_needed = loader.filling.locked() or self._is_exempt(loader)
            if loader.searched_at < idle_since and not is_needed:
                del self._loaders[label]

    async def close(self) -> None:
        """Stop indexing and evict every segment."""
        for fill in self._fills:
            fill.cancel()
        await asyncio.gather(*self._fills, return_exceptions=True)
        self._loaders.clear()

    async def _visible_to(
        self, audience: Audience, skip: Collection[Ref], patience: float | None
    ) -> dict[Label, Contents]:
        async with self._resources.database.read(brief=True) as session:
            visible = await recall.latest(session, audience, skip)
            notes = await recall.usable_notes(session, audience, _MAX_NOTES)
            shared = set[Ref]()
            if len(notes) >= MIN_SHARED_NOTES:
                shared = await recall.usable_notes(session, audience.public(), _MAX_NOTES)
        await self._follow_removals(visible, patience)
        wanted = _group_by_segment(audience, visible)
        if visible and shared:
            wanted[audience.public()] = Contents(notes=frozenset(shared))
        if visible and (own := notes - shared):
            wanted[audience] = Contents(notes=frozenset(own))
        return wanted

    async def _follow_removals(self, visible: Sequence[Latest], patience: float | None) -> None:
        """A reply does not wait for a large deletion, since each hit is read again anyway."""
        if not visible:
            return
        if self._removals_read is None:
            self._removals_read = visible[0].removal
        behind = visible[0].removal - self._removals_read
        if behind > _REMOVAL_BATCH and patience is not None:
            if not self._dropping.locked():
                self._fills.add(dropping := asyncio.create_task(self.drop_removed()))
                dropping.add_done_callback(self._on_fill_done)
        elif behind > 0:
            await self.drop_removed()

    async def _loader(self, label: Label, wanted: Contents) -> SegmentLoader:
        if label not in self._loaders:
            await self._resources.thread.run(lambda: self._resources.thread.word_vectors)
        loader = self._loaders.pop(label, None)
        # Rebuild if a channel is no longer public, to drop its rows and word counts.
        if loader is None or not loader.contents.channels <= wanted.channels:
            owner = None if isinstance(label, Audience) else Owner(label.space_id, label.channel_id)
            segment = Segment(self._resources.thread.word_vectors)
            resources = self._resources
            if wanted.last_passage:  # The optional embedder does not read documents.
                resources = replace(resources, model=None)
            loader = SegmentLoader(segment, resources, owner)
        self._loaders[label], loader.searched_at = loader, time.monotonic()
        return loader

    async def _fill(
        self, loader: SegmentLoader, wanted: Contents, audience: Audience, keep: Collection[Label]
    ) -> None:
        before = loader.segment.size
        await loader.fill(wanted, audience)
        self._free_bytes -= loader.segment.size - before
        if self._free_bytes < 0:
            self._evict(keep)

    def _evict(self, keep: Collection[Label]) -> None:
        loaders = self._loaders.items()
        counted = {label: loader for label, loader in loaders if not self._is_exempt(loader)}
        self._free_bytes = self._budget - sum(loader.segment.size for loader in counted.values())
        for label, loader in counted.items():
            if self._free_bytes < 0 and label not in keep and not loader.filling.locked():
                self._free_bytes += self._loaders.pop(label).segment.size

    def _is_exempt(self, loader: SegmentLoader) -> bool:
        """Exempt a large segment in use: it would evict all others, or be slow to load again."""
        in_use = time.monotonic() - loader.searched_at < _IN_USE_SECONDS
        return in_use and loader.segment.size > _LARGE_SHARE * self._budget

    def _on_fill_done(self, fill: asyncio.Task[None]) -> None:
        self._fills.discard(fill)
        if not fill.cancelled() and (error := fill.exception()):
            log.warning("Indexing stopped (%s). The next search resumes it.", type(error).__name__)


def _group_by_segment(audience: Audience, visible: Sequence[Latest]) -> dict[Label, Contents]:
    public_here = audience.home_reaches == own_channel_reaches(Visibility.PUBLIC)
    groups: dict[tuple[int | None, int | None], list[Latest]] = defaultdict(list)
    for part in visible:
        shared = part.reach is Reach.PUBLIC and audience.open_space_id is not None
        if shared and (public_here or part.channel_id != audience.channel_id):
            groups[audience.open_space_id, None].append(part)
        else:
            groups[None, part.channel_id].append(part)
    contents: dict[Label, Contents] = {}
    for owner, parts in groups.items():
        channels, reaches, messages, summaries, _, passages = zip(*parts, strict=True)
        wanted = Contents(frozenset(channels), frozenset(reaches), max(messages), max(summaries))
        wanted = wanted._replace(last_passage=max(passages))
        if wanted.last_message or wanted.last_summary or wanted.last_passage:
            contents[SegmentKey(*owner, wanted.reaches, bool(wanted.last_passage))] = wanted
    return contents
