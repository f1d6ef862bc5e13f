"""The one thread on which shelves are changed and searched, so that they need no locks."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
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


class IndexThread:
    """Runs index work in the order it was asked for, off the event loop."""

    def __init__(self) -> None:
        # The matrices are small: more BLAS threads only spin, and stall a busy machine.
        self._thread = ThreadPoolExecutor(1, "recall", lambda: threadpool_limits(1, "blas"))

    @cached_property
    def word_vectors(self) -> WordVectors:
        """The word vectors, read on first use. For work on this thread only."""
        return WordVectors()

    async def run(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Wait for the result of `work`."""
        return await asyncio.wrap_future(self._thread.submit(work, *args, **kwargs))

    async def close(self) -> None:
        """Finish the work in hand, and end the thread."""
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)


BATCH = 250


@dataclass(frozen=True, slots=True)
class IndexResources:
    """What every stock is filled with, and through."""

    database: Database
    thread: IndexThread
    model: str | None
    """The optional embedder's."""
    changing: asyncio.Lock = field(default_factory=asyncio.Lock)


class Contents(NamedTuple):
    """What a shelf should hold: some channels up to these ids, or else these notes."""

    channels: frozenset[int] = frozenset()
    reaches: frozenset[Reach] = frozenset()
    last_message: int = 0
    last_summary: int = 0
    notes: frozenset[Ref] = frozenset()


class SegmentLoader:
    """Knows what has been read onto its shelf. A fill that fails is taken up by the next."""

    def __init__(self, segment: Segment, resources: IndexResources) -> None:
        self.segment = segment
        self.contents = Contents()
        self.filling = asyncio.Lock()
        self.searched_at = 0.0
        self._resources = resources
        self._unembedded: list[Ref] = []
        self._fill_began = 0.0

    @property
    def seconds_filling(self) -> float:
        """How long the fill that is under way has taken, if there is one."""
        return time.monotonic() - self._fill_began if self.filling.locked() else 0

    def lacks(self, wanted: Contents) -> bool:
        """Say whether a fill could change anything."""
        return bool(self._unembedded or wanted.notes != self.contents.notes) or any(
            self._unread(wanted)
        )

    async def fill(self, wanted: Contents, audience: Audience) -> None:
        """Shelve what is new, a batch at a time, so that other searches get their turns."""
        async with self.filling:
            self._fill_began = time.monotonic()
            for stretch in self._unread(wanted):
                await self._read(stretch)
            await self._swap_notes(wanted.notes, audience)
            self.contents = wanted._replace(
                channels=wanted.channels | self.contents.channels,
                last_message=max(wanted.last_message, self.contents.last_message),
                last_summary=max(wanted.last_summary, self.contents.last_summary),
            )
            if self._resources.model:
                await self._read_vectors(self._resources.model)

    def _unread(self, wanted: Contents) -> Iterator[Stretch]:
        held = self.contents
        for kind, read, last in (
            (Kind.MESSAGE, held.last_message, wanted.last_message),
            (Kind.SUMMARY, held.last_summary, wanted.last_summary),
        ):
            if read and (joined := wanted.channels - held.channels):
                yield Stretch(kind, joined, wanted.reaches, 0, read)
            if read < last:
                yield Stretch(kind, wanted.channels | held.channels, wanted.reaches, read, last)

    async def _read(self, stretch: Stretch) -> None:
        database, batches = self._resources.database, [stretch]
        if stretch.until - stretch.after > BATCH:
            async with database.read() as session:
                batches = await recall.in_batches(session, stretch, BATCH)
        for batch in batches:
            async with self._resources.changing:
                async with database.read() as session:
                    items = await recall.items_in(session, batch)
                await self._shelve(items)

    async def _swap_notes(self, notes: frozenset[Ref], audience: Audience) -> None:
        if gone := self.contents.notes - notes:
            await self._resources.thread.run(self.segment.remove, gone)
        for refs in _batched(sorted(notes - self.contents.notes)):
            async with self._resources.changing:
                async with self._resources.database.read() as session:
                    found = await recall.heard(session, audience, refs)
                await self._shelve(list(found.values()))

    async def _shelve(self, items: Sequence[Message | Memory]) -> None:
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
