"""Finds what was said before, among all that an audience may hear.

The index only proposes. Every hit is read again from the store, through the audience's filter.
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
from bot.recall.query import Query, read_query
from bot.recall.ranking import Comparison, Ranked, Weights
from bot.recall.relevance import relevant
from bot.records import Memory, Message, Ref
from bot.store import recall, recall_vectors
from bot.store.database import Database

__all__ = ["Hit", "Query", "Recall"]

log = logging.getLogger(__name__)

MOST_HITS = 1000
_EMBEDDED_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class Hit:
    """Something found. Scores compare only within one search."""

    item: Message | Memory
    score: float


class Recall:
    """The search of past messages, summaries and notes."""

    def __init__(
        self, database: Database, settings: RecallSettings, weights: Weights | None = None
    ) -> None:
        self._database = database
        self._settings = settings
        self._plain = weights or Weights.shipped(embedded=False)
        self._embedded = weights or Weights.shipped(embedded=True)
        self._embedder = Embedder(settings.embedder) if settings.embedder else None
        self._thread = IndexThread()
        resources = IndexResources(
            database, self._thread, self._embedder.model if self._embedder else None
        )
        self._library = SegmentCache(resources, settings.index_megabytes * 2**20)

    async def search(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return the ranking that replies use, with no cut-off."""
        return await self._find(audience, query, Comparison.ranked, limit)

    async def matching(self, audience: Audience, query: Query, limit: int) -> list[Hit]:
        """Return the ranking, without what has nothing in common with the query."""
        return await self._find(audience, query, Comparison.matching, limit)

    async def relevant_to(
        self, audience: Audience, query: Query, skip: Collection[Ref]
    ) -> list[Hit]:
        """Return the few that clearly bear on a message. Never raises."""
        if not self._settings.enabled:
            return []
        try:
            return await self._find(
                audience, query, relevant, self._settings.max_results, skip, for_reply=True
            )
        except Exception as error:
            log.warning("Recall failed (%s), so this reply goes without it.", type(error).__name__)
            return []

    async def catch_up(self) -> None:
        """Drop from memory, now, every word of what has been deleted from the store."""
        await self._library.drop_removed()

    def reindex(self, person_id: int) -> None:
        """Take note that a person's messages have passed to another, as linking makes them."""
        self._library.drop_segments_of(person_id)

    async def embed_more(self) -> bool:
        """Embed the next batch for the optional embedder. Return False when there was none."""
        if self._embedder is None:
            return False
        model = self._embedder.model
        async with self._database.read() as session:
            texts = await recall_vectors.next_texts(session, model, _EMBEDDED_AT_ONCE)
        if not texts:
            return False
        vectors = await self._embedder.for_storage(list(texts.values()))
        async with self._database.write() as session:
            await recall_vectors.discard_others(session, model)
            await recall_vectors.add(session, model, dict(zip(texts, vectors, strict=True)))
        return True

    async def close(self) -> None:
        """Stop indexing, and let go of the index."""
        await self._library.close()
        await self._thread.close()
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
            reading = read_query(query, speakers, self._thread.word_vectors)
            if reading.small_talk if for_reply else not (reading.terms or reading.spans):
                return []
            weights = self._plain if embedding is None else self._embedded
            comparison = Comparison(segments, reading, skip, embedding)
            return choose(comparison, weights, min(limit, MOST_HITS))

        patience = self._settings.wait_seconds if for_reply else None
        segments = await self._library.segments(audience, skip, patience)
        if not segments or limit < 1:
            return []
        embedding = await self._embedding(query)
        ranked = await self._thread.run(rank, segments)
        if not ranked:
            return []
        async with self._database.read(brief=for_reply) as session:
            items = await recall.heard(session, audience, [found.ref for found in ranked])
        return [Hit(items[one.ref], one.score) for one in ranked if one.ref in items]

    async def _embedding(self, query: Query) -> Floats | None:
        if self._embedder is None or not query.text.strip():
            return None
        try:
            return await self._embedder.for_query(query.text)
        except EmbedderError as error:
            log.warning("%s Searching without it.", error)
            return None
