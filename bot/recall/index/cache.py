"""The shelves in memory. Each is built when first needed, and leaves when long unused."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from bot.audience import Audience, Reach, own_channel_reaches
from bot.events import Visibility
from bot.recall.index.loader import BATCH, Contents, IndexResources, SegmentLoader
from bot.recall.index.segment import Segment
from bot.records import Ref
from bot.store import recall
from bot.store.recall import Latest

log = logging.getLogger(__name__)

_MOST_NOTES = 2000
_LARGE_SHARE = 0.25
_IN_USE_SECONDS = 3600


class SegmentKey(NamedTuple):
    """Whose messages and summaries share a shelf: a space's public channels, or one channel."""

    space_id: int | None
    channel_id: int | None
    reaches: frozenset[Reach]


Label = SegmentKey | Audience
"""Notes are heard row by row, so each audience has a shelf of its own for them."""


class SegmentCache:
    """Lends out up-to-date shelves, within a budget of bytes."""

    def __init__(self, resources: IndexResources, budget: int) -> None:
        self._resources = resources
        self._budget = budget
        self._stocks: dict[Label, SegmentLoader] = {}  # Least recently searched first.
        self._fills: set[asyncio.Task[None]] = set()
        self._removals_read: int | None = None
        self._room = budget

    async def segments(
        self, audience: Audience, skip: Collection[Ref], patience: float | None
    ) -> list[Segment]:
        """Return all that an audience may hear, or as much as is shelved in `patience` seconds.

        The newest rows stay unshelved while they are all in `skip`, as a conversation's own are.
        """
        wanted = await self._heard_by(audience, skip)
        stocks = {label: await self._loader(label, wanted[label]) for label in wanted}
        awaited = []
        for label, loader in stocks.items():
            if loader.lacks(wanted[label]):
                fill = asyncio.create_task(self._fill(loader, wanted[label], audience, keep=wanted))
                self._fills.add(fill)
                fill.add_done_callback(self._filled)
                # A fill that has already outlasted one wait may take minutes more.
                if patience is None or loader.seconds_filling < patience:
                    awaited.append(fill)
        if awaited:
            done, _ = await asyncio.wait(awaited, timeout=patience)
            for fill in done:
                fill.result()
        return [loader.segment for loader in stocks.values()]

    async def drop_removed(self) -> None:
        """Take whatever has been deleted from the store off every shelf."""
        async with self._resources.changing:
            while self._removals_read is not None:
                async with self._resources.database.read() as session:
                    removals = await recall.removals_after(session, self._removals_read, BATCH)
                if not removals:
                    return
                channels = {removal.channel_id for removal in removals}
                for label, loader in list(self._stocks.items()):
                    if isinstance(label, Audience) or label.channel_id in {None, *channels}:
                        refs = [removal.ref for removal in removals]
                        await self._resources.thread.run(loader.segment.remove, refs)
                self._removals_read = removals[-1].id

    def drop_segments_of(self, person_id: int) -> None:
        """Let go of the shelves on which a person has spoken."""
        for label, loader in list(self._stocks.items()):
            if person_id in loader.segment.speakers:
                del self._stocks[label]

    async def close(self) -> None:
        """Stop filling, and let go of every shelf."""
        for fill in self._fills:
            fill.cancel()
        await asyncio.gather(*self._fills, return_exceptions=True)
        self._stocks.clear()

    async def _heard_by(self, audience: Audience, skip: Collection[Ref]) -> dict[Label, Contents]:
        async with self._resources.database.read(brief=True) as session:
            heard = await recall.latest(session, audience, skip)
            notes = await recall.usable_notes(session, audience, _MOST_NOTES)
        if heard and self._removals_read is None:
            self._removals_read = heard[0].removal
        if heard and heard[0].removal > (self._removals_read or 0):
            await self.drop_removed()
        wanted = _sections(audience, heard)
        return wanted | {audience: Contents(notes=frozenset(notes))} if heard and notes else wanted

    async def _loader(self, label: Label, wanted: Contents) -> SegmentLoader:
        if label not in self._stocks:
            await self._resources.thread.run(lambda: self._resources.thread.word_vectors)
        loader = self._stocks.pop(label, None)
        # A channel that is no longer public takes its rows, and its word counts, with it.
        if loader is None or not loader.contents.channels <= wanted.channels:
            loader = SegmentLoader(Segment(self._resources.thread.word_vectors), self._resources)
        self._stocks[label], loader.searched_at = loader, time.monotonic()
        return loader

    async def _fill(
        self, loader: SegmentLoader, wanted: Contents, audience: Audience, keep: Collection[Label]
    ) -> None:
        before = loader.segment.size
        await loader.fill(wanted, audience)
        self._room -= loader.segment.size - before
        if self._room < 0:
            self._make_room(keep)

    def _make_room(self, keep: Collection[Label]) -> None:
        counted = {label: one for label, one in self._stocks.items() if not self._is_exempt(one)}
        self._room = self._budget - sum(loader.segment.size for loader in counted.values())
        for label, loader in counted.items():
            if self._room < 0 and label not in keep and not loader.filling.locked():
                self._room += self._stocks.pop(label).segment.size

    def _is_exempt(self, loader: SegmentLoader) -> bool:
        """A large shelf that is in use would crowd out all others, or be rebuilt for minutes."""
        in_use = time.monotonic() - loader.searched_at < _IN_USE_SECONDS
        return in_use and loader.segment.size > _LARGE_SHARE * self._budget

    def _filled(self, fill: asyncio.Task[None]) -> None:
        self._fills.discard(fill)
        if not fill.cancelled() and (error := fill.exception()):
            log.warning("Indexing stopped (%s). The next search resumes it.", type(error).__name__)


def _sections(audience: Audience, heard: Sequence[Latest]) -> dict[Label, Contents]:
    public_here = audience.home_reaches == own_channel_reaches(Visibility.PUBLIC)
    groups: dict[tuple[int | None, int | None], list[Latest]] = defaultdict(list)
    for part in heard:
        shared = part.reach is Reach.PUBLIC and audience.open_space_id is not None
        if shared and (public_here or part.channel_id != audience.channel_id):
            groups[audience.open_space_id, None].append(part)
        else:
            groups[None, part.channel_id].append(part)
    sections: dict[Label, Contents] = {}
    for owner, parts in groups.items():
        channels, reaches, messages, summaries, _ = zip(*parts, strict=True)
        wanted = Contents(frozenset(channels), frozenset(reaches), max(messages), max(summaries))
        if wanted.last_message or wanted.last_summary:
            sections[SegmentKey(*owner, wanted.reaches)] = wanted
    return sections
