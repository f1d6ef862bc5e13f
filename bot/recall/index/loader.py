"""Loads segments from the database. One thread changes and searches them, so they need no locks."""

import asyncio
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, ParamSpec, TypeVar

from threadpoolctl import threadpool_limits

from bot.audience import Audience, Reach
from bot.recall.index.segment import Segment
from bot.recall.word_vectors import WordVectors
from bot.records import Kind, Memory, Message, Ref
from bot.store import recall, recall_vectors
from bot.store.database import Database
from bot.store.recall import Stretch

P = ParamSpec("P")
T = TypeVar("T")

BATCH = 250


class IndexThread:
    """Runs index work in order, off the event loop."""

    def __init__(self) -> None:
        # The matrices are small: more BLAS threads only spin, and stall a busy machine.
        self._thread = ThreadPoolExecutor(1, "recall", lambda: threadpool_limits(1, "blas"))

    @cached_property
    def word_vectors(self) -> WordVectors:
        """The word vectors, loaded on first use. Use them only on this thread."""
        return WordVectors()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.wrap_future(self._thread.submit(work, *args, **kwargs))

    async def close(self) -> None:
        """Finish the current job and stop the thread."""
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)


@dataclass(frozen=True, slots=True)
class IndexResources:
    """The resources that all segment loaders share."""

    database: Database
    thread: IndexThread
    model: str | None
    """The embedder's model, if there is one."""
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Contents(NamedTuple):
    """What a segment should contain: either channels up to these ids, or these notes."""

    channels: frozenset[int] = frozenset()
    reaches: frozenset[Reach] = frozenset()
    last_message: int = 0
    last_summary: int = 0
    notes: frozenset[Ref] = frozenset()


class SegmentLoader:
    """Keeps one segment in sync with the database. If a fill fails, the next one resumes it."""

    def __init__(self, segment: Segment, resources: IndexResources) -> None:
        self.segment = segment
        self.contents = Contents()
        self.filling = asyncio.Lock()
        self.searched_at = 0.0
        self._resources = resources
        self._unembedded: list[Ref] = []
        self._fill_started = 0.0

    @property
    def seconds_filling(self) -> float:
        """How long the current fill has run, or 0 if there is none."""
        return time.monotonic() - self._fill_started if self.filling.locked() else 0

    def lacks(self, wanted: Contents) -> bool:
        """Return whether a fill could change anything."""
        notes_changed = wanted.notes != self.contents.notes
        return bool(self._unembedded) or notes_changed or any(self._unread(wanted))

    def refresh(self, refs: Collection[Ref], changed: Sequence[Message | Memory]) -> None:
        """Drop these rows, and add the new versions of those that belong here."""
        held, indexed = self.contents, self.segment.find(refs)
        self.segment.remove(refs)
        belonging = [
            item
            for item in changed
            if item.ref in indexed
            or (
                isinstance(item, Message)
                and item.channel_id in held.channels
                and item.reach in held.reaches
                and item.id <= held.last_message
            )
        ]
        if belonging:
            self.segment.add(belonging)

    async def fill(self, wanted: Contents, audience: Audience) -> None:
        """Index new rows in batches, so that other searches can run in between."""
        async with self.filling:
            self._fill_started = time.monotonic()
            for stretch in self._unread(wanted):
                await self._read(stretch)
            await self._sync_notes(wanted.notes, audience)
            self.contents = wanted._replace(
                channels=wanted.channels | self.contents.channels,
                last_message=max(wanted.last_message, self.contents.last_message),
                last_summary=max(wanted.last_summary, self.contents.last_summary),
            )
            if self._resources.model:
                await self._read_vectors(self._resources.model)

    def _unread(self, wanted: Contents) -> Iterator[Stretch]:
        loaded = self.contents
        for kind, read, last in (
            (Kind.MESSAGE, loaded.last_message, wanted.last_message),
            (Kind.SUMMARY, loaded.last_summary, wanted.last_summary),
        ):
            if read and (joined := wanted.channels - loaded.channels):
                yield Stretch(kind, joined, wanted.reaches, 0, read)
            if read < last:
                yield Stretch(kind, wanted.channels | loaded.channels, wanted.reaches, read, last)

    async def _read(self, stretch: Stretch) -> None:
        database, batches = self._resources.database, [stretch]
        if stretch.until - stretch.after > BATCH:
            async with database.read() as session:
                batches = await recall.in_batches(session, stretch, BATCH)
        for batch in batches:
            async with self._resources.changing:
                async with database.read() as session:
                    items = await recall.items_in(session, batch)
                await self._index(items)

    async def _sync_notes(self, notes: frozenset[Ref], audience: Audience) -> None:
        if removed := self.contents.notes - notes:
            await self._resources.thread.run(self.segment.remove, removed)
        for refs in _batched(sorted(notes - self.contents.notes)):
            async with self._resources.changing:
                async with self._resources.database.read() as session:
                    found = await recall.heard(session, audience, refs)
                await self._index(list(found.values()))

    async def _index(self, items: Sequence[Message | Memory]) -> None:
        if items:
            await self._resources.thread.run(self.segment.add, items)
        if self._resources.model:
            self._unembedded += (item.ref for item in items)

    async def _read_vectors(self, model: str) -> None:
        async with self._resources.database.read() as session:
            message, memory = await recall_vectors.reached(session, model)
        ready: list[Ref] = []
        waiting: list[Ref] = []
        for ref in self._unembedded:
            last = message if ref.kind is Kind.MESSAGE else memory
            (ready if ref.id <= last else waiting).append(ref)
        for refs in _batched(ready):
            async with self._resources.database.read() as session:
                vectors = await recall_vectors.get(session, model, refs)
            await self._resources.thread.run(self.segment.embed, vectors)
        self._unembedded = waiting


def _batched(refs: list[Ref]) -> Iterator[list[Ref]]:
    return (refs[start : start + BATCH] for start in range(0, len(refs), BATCH))
