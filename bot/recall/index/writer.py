"""Keeps the stored index up to date, by building a block for each range of ids that has none.

Each block commits alone, so a process can be killed at any point. One block is in memory at a time.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from bot.audience import Reach, own_channel_reaches
from bot.events import Visibility
from bot.recall.index.block_validity import block_version, usable_blocks
from bot.recall.index.blocks import CONTEXT, BlockBuilder
from bot.recall.index.loader import IndexThread
from bot.recall.word_vectors import CachingWordVectors, WordVectors
from bot.records import Kind
from bot.store import recall, recall_blocks, removal
from bot.store.database import Database
from bot.store.recall import Stretch
from bot.store.recall_blocks import BlockHeader, Owner, Tally

BLOCK_ITEMS = 10_000
MIN_PENDING = 1000
"""Fewer items than this are not worth storing: indexing them after a start takes no time."""

_MAX_BLOCK_BYTES = 32 * 2**20  # In memory. Only very long texts reach it.
_BATCH = 500


class BlockWriter:
    """Stores the blocks of every segment that is large enough."""

    def __init__(self, database: Database, block_items: int = BLOCK_ITEMS) -> None:
        self._database = database
        self._block_items = block_items
        self._min_pending = min(MIN_PENDING, block_items)
        self._thread = IndexThread()  # Not the one that searches, which must never wait for this.

    async def write_pending(self) -> None:
        """Store all that is pending. Processes take turns."""
        async with self._database.exclusive("recall index"):
            for kind in recall.INDEXED:
                async with self._database.read() as session:
                    tallies = await recall_blocks.tallies(session, kind, self._min_pending)
                for (owner, reaches), parts in _by_segment(tallies).items():
                    if sum(part.items for part in parts) >= self._min_pending:
                        await self._update(owner, kind, reaches, parts)

    async def close(self) -> None:
        await self._thread.close()

    async def _update(
        self, owner: Owner, kind: Kind, reaches: frozenset[Reach], parts: Sequence[Tally]
    ) -> None:
        channels = frozenset(part.channel_id for part in parts)
        whole = Stretch(kind, channels, reaches, 0, max(part.last for part in parts))
        async with self._database.read() as session:
            stored = await recall_blocks.headers(session, owner, kind)
            blocks = await usable_blocks(session, stored, whole)
        for block_id in {block.id for block in stored} - {block.id for block in blocks}:
            async with self._database.write() as session:
                await recall_blocks.delete(session, [block_id])
        pending = sum(part.items for part in parts) - sum(block.items for block in blocks)
        if pending < self._min_pending:
            return
        if blocks and not blocks[-1].is_full and blocks[-1].stretch.until < whole.until:
            blocks.pop()  # Its replacement takes in the newer items too.
        before, after = None, 0
        for block in [*blocks, None]:
            until = block.stretch.after if block else whole.until
            if after < until:
                await self._fill(owner, whole._replace(after=after, until=until), before)
            if block:
                before, after = block.stretch, block.stretch.until

    async def _fill(self, owner: Owner, gap: Stretch, before: Stretch | None) -> None:
        async with self._database.read() as session:
            batches = iter(await recall.in_batches(session, gap, min(_BATCH, self._block_items)))
        word_vectors = await self._thread.run(CachingWordVectors)
        while gap.after < gap.until:
            builder = await self._builder(word_vectors, before)
            before = await self._write_block(owner, gap, batches, builder)
            gap = gap._replace(after=before.until)

    async def _write_block(
        self, owner: Owner, gap: Stretch, batches: Iterator[Stretch], builder: BlockBuilder
    ) -> Stretch:
        """Store the first block of a gap, and return the part of the gap that it covers."""
        async with self._database.read() as session:
            last_change = await removal.log_position(session)
        stretch, is_full = gap, False
        for batch in batches:
            async with self._database.read() as session:
                items = await recall.items_in(session, batch)
            await self._thread.run(builder.add, items)
            is_full = len(builder) >= self._block_items or builder.segment.size > _MAX_BLOCK_BYTES
            if is_full:
                stretch = gap._replace(until=batch.until)
                break
        if len(builder):
            data = await self._thread.run(builder.to_bytes)
            header = BlockHeader(owner, stretch, len(builder), is_full, block_version())
            people = {person_id for person_id, _ in builder.names}
            async with self._database.write() as session:
                # Otherwise it would bring back words that were forgotten while it was being built.
                if not await recall_blocks.is_outdated(session, stretch, last_change, people):
                    await recall_blocks.put(session, header, data)
        return stretch

    async def _builder(self, word_vectors: WordVectors, before: Stretch | None) -> BlockBuilder:
        context, names = [], []
        if before and before.kind is Kind.MESSAGE:
            async with self._database.read() as session:
                context = await recall.last_messages(session, before, CONTEXT)
                names = await recall.names_in(session, before)
        return await self._thread.run(BlockBuilder, word_vectors, context, names)


def _by_segment(tallies: Sequence[Tally]) -> Mapping[tuple[Owner, frozenset[Reach]], list[Tally]]:
    """Group channels as the audiences of their own replies do."""
    groups = defaultdict(list)
    for tally in tallies:
        own = own_channel_reaches(tally.visibility)
        if tally.visibility is Visibility.PUBLIC:
            shared = frozenset({Reach.PUBLIC})
            own = own if tally.guests else own - shared
            if tally.reach in shared:
                groups[Owner(tally.space_id, None), shared].append(tally)
        if tally.reach in own:
            groups[Owner(tally.space_id, tally.channel_id), own].append(tally)
    return groups
