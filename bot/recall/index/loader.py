"""Loads segments from the database. One thread changes and searches them, so they need no locks."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, ParamSpec, TypeVar

from threadpoolctl import threadpool_limits

from bot.audience import Audience, Reach
from bot.recall.index.block_validity import usable_blocks
from bot.recall.index.blocks import CONTEXT, load_block
from bot.recall.index.segment import Segment
from bot.recall.word_vectors import WordVectors
from bot.records import Kind, Memory, Message, Ref
from bot.store import recall, recall_blocks, recall_vectors
from bot.store.database import Database
from bot.store.recall import Stretch
from bot.store.recall_blocks import BlockHeader, Owner

P = ParamSpec("P")
T = TypeVar("T")

BATCH = 250
_VECTOR_BATCH = 5000  # Each batch scans the whole segment for its rows.
_BATCH_CHARACTERS = 50_000  # Searches wait while this much is indexed.
_BULK_BATCHES = 4
_BULK_SECONDS = 30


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
    last_passage: int = 0


class SegmentLoader:
    """Keeps one segment in sync with the database. If a fill fails, the next one resumes it."""

    def __init__(
        self, segment: Segment, resources: IndexResources, owner: Owner | None = None
    ) -> None:
        self.segment = segment
        self.contents = Contents()
        self.filling = asyncio.Lock()
        self.searched_at = 0.0
        self._resources = resources
        self._owner = owner
        self._unembedded: list[Ref] = []
        self._fill_started = 0.0
        self._bulk_ends = 0.0

    @property
    def seconds_filling(self) -> float:
        """How long the current fill has run, or 0 if there is none."""
        return time.monotonic() - self._fill_started if self.filling.locked() else 0

    @property
    def grows_in_bulk(self) -> bool:
        """Whether rows have lately come by the thousand, as they do during an import."""
        return time.monotonic() < self._bulk_ends

    def lacks(self, wanted: Contents) -> bool:
        """Return whether a fill could change anything."""
        notes_changed = wanted.notes != self.contents.notes
        return bool(self._unembedded) or notes_changed or any(self._unread(wanted))

    def refresh(self, refs: Collection[Ref], changed: Sequence[Message | Memory]) -> None:
        """Apply logged changes. Those of `refs` that are not in `changed` are no longer in use."""
        self.segment.remove(set(refs) - {item.ref for item in changed})
        self.segment.update(changed)
        loaded = self.contents
        released = [
            item
            for item in changed
            if isinstance(item, Message)
            and item.channel_id in loaded.channels
            and item.reach in loaded.reaches
            and item.id <= loaded.last_message
        ]
        self.segment.add(released)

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
                last_passage=max(wanted.last_passage, self.contents.last_passage),
            )
            if self._resources.model:
                await self._read_vectors(self._resources.model)

    def _unread(self, wanted: Contents) -> Iterator[Stretch]:
        loaded = self.contents
        for kind, read, last in (
            (Kind.MESSAGE, loaded.last_message, wanted.last_message),
            (Kind.SUMMARY, loaded.last_summary, wanted.last_summary),
            (Kind.PASSAGE, loaded.last_passage, wanted.last_passage),
        ):
            if read and (joined := wanted.channels - loaded.channels):
                yield Stretch(kind, joined, wanted.reaches, 0, read)
            if read < last:
                yield Stretch(kind, wanted.channels | loaded.channels, wanted.reaches, read, last)

    async def _read(self, stretch: Stretch) -> None:
        """Load the stored blocks in a range of ids, and index the rows that are in none."""
        blocks, loaded = deque(await self._blocks_in(stretch)), None
        if items := sum(block.items for block in blocks):
            await self._resources.thread.run(self.segment.reserve, items)
        while blocks:
            if stretch.after < blocks[0].stretch.after:
                await self._read_rows(stretch._replace(until=blocks[0].stretch.after), loaded)
                stretch, loaded = stretch._replace(after=blocks[0].stretch.after), None
            if loaded := await self._load(blocks) or loaded:
                stretch = stretch._replace(after=loaded.until)
        await self._read_rows(stretch, loaded)

    async def _blocks_in(self, stretch: Stretch) -> list[BlockHeader]:
        if self._owner is None or (stretch.after and stretch.until - stretch.after <= BATCH):
            return []
        async with self._resources.database.read() as session:
            stored = await recall_blocks.headers(session, self._owner, stretch.kind)
            after = max(stretch.after, self.segment.last_ids[stretch.kind])
            unread = [block for block in stored if after <= block.stretch.after < stretch.until]
            return await usable_blocks(session, unread, stretch)

    async def _load(self, blocks: deque[BlockHeader]) -> Stretch | None:
        """Take and load blocks, up to a gap or a deleted one. Return the last one's range."""
        start, loaded = self.segment.length, None
        async with self._resources.changing:
            data = await self._data_of(block := blocks.popleft())
            while data:
                loaded = block.stretch
                loading = self._resources.thread.run(load_block, self.segment, data)
                if not blocks or blocks[0].stretch.after > loaded.until:
                    await loading
                    break
                # The next block is read while this one loads.
                block = blocks.popleft()
                _, data = await asyncio.gather(loading, self._data_of(block))
        if self._resources.model and loaded:
            ids = self.segment.rows["id"][start : self.segment.length].tolist()
            self._unembedded += (Ref(loaded.kind, item_id) for item_id in ids)
        return loaded

    async def _data_of(self, block: BlockHeader) -> bytes | None:
        async with self._resources.database.read() as session:
            return await recall_blocks.data_of(session, block.id)

    async def _read_rows(self, stretch: Stretch, block_before: Stretch | None) -> None:
        if block_before and stretch.kind is Kind.MESSAGE:
            async with self._resources.database.read() as session:
                context = await recall.last_messages(session, block_before, CONTEXT)
            await self._resources.thread.run(self.segment.resume, context)
        database, batches = self._resources.database, [stretch]
        if stretch.until - stretch.after > BATCH:
            async with database.read() as session:
                batches = await recall.in_batches(session, stretch, BATCH)
        for batch in batches:
            if len(batches) > _BULK_BATCHES and self.contents.last_message:
                self._bulk_ends = time.monotonic() + _BULK_SECONDS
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
        for part in _by_length(items):
            await self._resources.thread.run(self.segment.add, part)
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
        for refs in _batched(ready, _VECTOR_BATCH):
            async with self._resources.database.read() as session:
                vectors = await recall_vectors.get(session, model, refs)
            await self._resources.thread.run(self.segment.embed, vectors)
        self._unembedded = waiting


def _by_length(items: Sequence[Message | Memory]) -> Iterator[Sequence[Message | Memory]]:
    start, characters = 0, 0
    for end, item in enumerate(items, 1):
        characters += len(item.text)
        if characters >= _BATCH_CHARACTERS or end == len(items):
            yield items[start:end]
            start, characters = end, 0


def _batched(refs: list[Ref], size: int = BATCH) -> Iterator[list[Ref]]:
    return (refs[start : start + size] for start in range(0, len(refs), size))
