"""Fits recall's weights, and writes them where the product reads them.

python -m benchmarks.recall.fit LOCOMO.json [--embedder URL MODEL]
"""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.recall import histories
from benchmarks.recall.arguments import parser_for, settings_from
from benchmarks.recall.histories import History, Question, crowded, in_bursts
from benchmarks.recall.softmax import Example, fit_softmax
from bot.config.recall import RecallSettings
from bot.recall.embedder import Embedder
from bot.recall.index.segment import Segment
from bot.recall.query import read_query
from bot.recall.ranking import SHORTLIST, Comparison, Weights
from bot.recall.relevance import candidates, relevance_signals
from bot.recall.signals import broad_signals
from bot.recall.word_vectors import WordVectors

# Every LoCoMo question has an answer, and few real messages do: chats decide what is attached.
_LOCOMO_WEIGHT = 0.1


class Sample(NamedTuple):
    """A question compared with its history. A message's row number is its id."""

    title: str
    from_chats: bool
    question: Question
    comparison: Comparison

    def wanted(self, rows: Sequence[int]) -> np.ndarray:
        evidence = list(self.question.evidence)
        return np.isin(rows, evidence) / len(evidence)


async def samples_from(locomo: list[History], settings: RecallSettings) -> list[Sample]:
    """Use LoCoMo as it is and in bursts, and the chats alone and among LoCoMo's messages."""
    chats = histories.read_chats()
    chats += [crowded(chat, locomo[at % len(locomo)]) for at, chat in enumerate(chats)]
    word_vectors, samples = WordVectors(), []
    embedder = Embedder(settings.embedder) if settings.embedder else None
    for from_chats, group in ((False, [*locomo, *map(in_bursts, locomo)]), (True, chats)):
        for history in group:
            segment = await _indexed(history, word_vectors, embedder)
            for question in history.questions:
                parsed = read_query(question.query, [segment.speakers], word_vectors)
                embedding = await embedder.for_query(question.query.text) if embedder else None
                comparison = Comparison([segment], parsed, (), embedding)
                samples.append(Sample(history.title, from_chats, question, comparison))
    if embedder:
        await embedder.close()
    return samples


def fit(samples: Sequence[Sample]) -> Weights:
    """Fit each stage on the output of the previous one."""
    answerable = [sample for sample in samples if sample.question.evidence]
    with threadpool_limits(1):
        broad = fit_softmax([_every_row(sample) for sample in answerable])
        close = fit_softmax([_shortlist(sample, broad) for sample in answerable])
        ranking = Weights(broad, close, {})
        choices = [choice for sample in samples for choice in _choices(sample, ranking)]
        return Weights(broad, close, fit_softmax(choices, penalty=0.1))


async def _indexed(
    history: History, word_vectors: WordVectors, embedder: Embedder | None
) -> Segment:
    segment = Segment(word_vectors)
    segment.add(history.messages)
    for start in range(0, len(history.messages) if embedder else 0, 32):
        batch = history.messages[start : start + 32]
        vectors = await embedder.for_storage([message.text for message in batch])
        segment.embed({message.ref: vector for message, vector in zip(batch, vectors, strict=True)})
    return segment


def _every_row(sample: Sample) -> Example:
    comparison, (match,) = sample.comparison, sample.comparison.matches
    signals = broad_signals(match, comparison.parsed, comparison.scale)
    return Example(signals, sample.wanted(match.numbers))


def _shortlist(sample: Sample, broad: dict[str, float]) -> Example:
    shortlist = sample.comparison.shortlist(sample.comparison.matches[0], broad, SHORTLIST)
    return Example(shortlist.signals, sample.wanted(shortlist.rows))


def _choices(sample: Sample, ranking: Weights) -> list[Example]:
    """Model attaching as a choice of two, where not attaching has no signals."""
    best = candidates(sample.comparison, ranking, RecallSettings().max_results)
    if sample.comparison.parsed.small_talk or not best:
        return []
    right = any(found.ref.id in sample.question.evidence for found in best)
    wanted = np.array([right, not right]) * (1 if sample.from_chats else _LOCOMO_WEIGHT)
    signals = relevance_signals(best, sample.comparison)
    return [Example({name: [value, 0] for name, value in signals.items()}, wanted)]


def main() -> None:
    arguments = parser_for(__doc__, embedder=True).parse_args()
    settings = settings_from(arguments)
    weights = fit(asyncio.run(samples_from(histories.read_locomo(arguments.locomo), settings)))
    file = Weights.file(embedded=settings.embedder is not None)
    file.write_text(json.dumps(asdict(weights), indent=2) + "\n")
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
