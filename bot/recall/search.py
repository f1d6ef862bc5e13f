"""Searches the past messages that are visible to an audience.

The index only suggests results. Each is read again from the database, with the audience's filter.
"""

import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass

from bot.audience import Audience
from bot.config.recall import RecallSettings
from bot.recall.arrays import Floats
from bot.recall.embedder import Embedder, EmbedderError
from bot.recall.index.cache import SegmentCache
from bot.recall.index.loader import IndexResources, IndexThread
from bot.recall.index.segment import Segment
from bot.recall.index.writer import BlockWriter
from bot.recall.passages import MIN_FOR_SEARCH, RankedPassage, least_share, rank_passages
from bot.recall.query import Query, read_query
from bot.recall.ranking import Comparison, Ranked, Weights
from bot.recall.relevance import relevant
from bot.records import Memory, Message, Ref
from bot.store import recall, recall_vectors
from bot.store.database import Database

__all__ = ["Hit", "Query", "Recall"]

log = logging.getLogger(__name__)

MOST_HITS = 1000
_BRIEF_HITS = 50  # The most that a reply takes.
_EMBED_BATCH = 32
_MIN_OF_BEST_PASSAGE = 0.6


@dataclass(frozen=True, slots=True)
class Hit:
    """A search result. Scores are comparable only within one search."""

    item: Message | Memory
    score: float
    later_word: bool = False
    """It follows up an earlier hit, and may change what that one says."""


class Recall:
    """Searches past messages, summaries and notes, and apart from those, documents."""

    def __init__(
        self, database: Database, settings: RecallSettings, weights: Weights | None = None
    ) -> None:
        self._database = database
        self._settings = settings
        self._plain = weights or Weights.shipped(embedded=False)
        self._embedded = weights or Weights.shipped(embedded=True)
        self._embedder = Embedder(settings.embedder) if settings.embedder else None
        self._thread = IndexThread()
        self._writer = BlockWriter(database)
        model = self._embedder.model if self._embedder else None
        resources = IndexResources(database, self._thread, model)
        self._cache = SegmentCache(resources, settings.index_megabytes * 2**20)

    async def search(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return the ranking that replies use, with no cut-off."""
        return await self._find(audience, query, Comparison.ranked, limit)

    async def matching(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return only the results that have something in common with the query."""
        return await self._find(audience, query, Comparison.matching, limit)

    async def relevant_to(
        self, audience: Audience, query: Query, skip: Collection[Ref]
    ) -> list[Hit]:
        """Return the few results that are clearly relevant to a message. Never raises."""
        if not self._settings.enabled:
            return []
        limit = self._settings.max_results
        try:
            return await self._find(audience, query, relevant, limit, skip, for_reply=True)
        except Exception as error:
            log.warning(
                "Recall failed (%s), so the reply was made without it.", type(error).__name__
            )
            return []

    async def matching_passages(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return the passages of documents that have something in common with the query."""
        return await self._passages(audience, query, limit, for_reply=False)

    async def relevant_passages(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return the few passages that are clearly relevant to a message. Never raises."""
        if not self._settings.enabled:
            return []
        try:
            return await self._passages(audience, query, limit, for_reply=True)
        except Exception as error:
            log.warning("Searching documents failed (%s).", type(error).__name__)
            return []

    async def index_passages(self, audience: Audience) -> None:
        """Index an audience's new documents now, so that its next reply need not wait."""
        await self._cache.passage_segments(audience, None)

    async def index_pending(self) -> None:
        """Update the stored index. Call it at the end of an import, not after each batch."""
        await self._writer.write_pending()

    async def catch_up(self) -> None:
        """Remove from the index, now, everything that has been deleted from the database."""
        await self._cache.drop_removed()

    def unload_idle(self) -> None:
        """Free the indexes that nobody has searched lately. The next search loads one again."""
        self._cache.evict_idle()

    def reindex(self, person_id: int) -> None:
        """Drop a person's segments after account linking moves their messages to another."""
        self._cache.drop_segments_of(person_id)

    async def embed_more(self) -> bool:
        """Embed the next batch for the optional embedder. Return False when there was none."""
        if self._embedder is None:
            return False
        model = self._embedder.model
        # A write, or another space could later commit a lower id, which would get no vector.
        async with self._database.write() as session:
            texts = await recall_vectors.next_texts(session, model, _EMBED_BATCH)
        if not texts:
            return False
        vectors = await self._embedder.for_storage(list(texts.values()))
        async with self._database.write() as session:
            await recall_vectors.discard_others(session, model)
            await recall_vectors.add(session, model, dict(zip(texts, vectors, strict=True)))
        return True

    async def close(self) -> None:
        """Stop indexing and free the index."""
        await self._cache.close()
        await self._thread.close()
        await self._writer.close()
        if self._embedder:
            await self._embedder.close()

    async def _find(
        self,
        audience: Audience,
        query: Query,
        choose: Callable[[Comparison, Weights, int], list[Ranked]],
        limit: int,
        skip: Collection[Ref] = (),
        *,
        for_reply: bool = False,
    ) -> list[Hit]:
        def rank(segments: list[Segment]) -> list[Ranked]:
            segments = [segment for segment in segments if segment.holds_more_than(skip)]
            if not segments:
                return []
            speakers = [segment.speakers for segment in segments]
            parsed = read_query(query, speakers, self._thread.word_vectors)
            if parsed.small_talk if for_reply else not (parsed.terms or parsed.spans):
                return []
            weights = self._plain if embedding is None else self._embedded
            comparison = Comparison(segments, parsed, skip, embedding)
            return choose(comparison, weights, min(limit, MOST_HITS))

        timeout = self._settings.wait_seconds if for_reply else None
        segments = await self._cache.segments(audience, skip, timeout)
        if not segments or limit < 1:
            return []
        embedding = await self._embedding(query)
        ranked = await self._thread.run(rank, segments)
        if not ranked:
            return []
        async with self._database.read(brief=len(ranked) <= _BRIEF_HITS) as session:
            items = await recall.heard(session, audience, [found.ref for found in ranked])
        return [
            Hit(items[found.ref], found.score, found.later_word)
            for found in ranked
            if found.ref in items
        ]

    async def _passages(
        self, audience: Audience, query: Query, limit: int, *, for_reply: bool
    ) -> list[Hit]:
        def rank(segments: list[Segment]) -> list[RankedPassage]:
            parsed = read_query(query, (), self._thread.word_vectors, dates=False)
            if not parsed.terms or (for_reply and parsed.small_talk):
                return []
            least = least_share(parsed) if for_reply else MIN_FOR_SEARCH
            return rank_passages(segments, parsed, least)

        timeout = self._settings.wait_seconds if for_reply else None
        segments = await self._cache.passage_segments(audience, timeout)
        ranked = await self._thread.run(rank, segments) if segments else []
        if not ranked:
            return []
        async with self._database.read(brief=True) as session:
            items = await recall.heard(session, audience, [found.ref for found in ranked[:limit]])
            if len(items) < len(ranked[:limit]):
                items = await recall.heard(session, audience, [found.ref for found in ranked])
        heard = [found for found in ranked if found.ref in items][:limit]
        least = _MIN_OF_BEST_PASSAGE * max((found.share for found in heard), default=0)
        return [Hit(items[found.ref], found.score) for found in heard if found.share >= least]

    async def _embedding(self, query: Query) -> Floats | None:
        if self._embedder is None or not query.text.strip():
            return None
        try:
            return await self._embedder.for_query(query.text)
        except EmbedderError as error:
            log.warning("%s Searching without it.", error)
            return None
