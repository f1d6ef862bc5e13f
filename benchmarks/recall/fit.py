"""Fits recall's weights, and writes them where the product reads them.

python -m benchmarks.recall.fit DATA [--embedder URL MODEL]

With an embedder, it fits only the weights that the embedder adds.
"""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.recall.arguments import parser_for, settings_from
from benchmarks.recall.histories import Purpose
from benchmarks.recall.network import fit_network
from benchmarks.recall.public_sets import read_sets
from benchmarks.recall.samples import CHATS, Sample, samples_from, with_variants
from benchmarks.recall.softmax import Example, fit_softmax
from bot.recall.embedder import Embedder
from bot.recall.ranking import SHORTLIST, Weights
from bot.recall.relevance import candidates, has_a_lead, relevance_signals
from bot.recall.signals import broad_signals

_BROAD_STEP = 4  # The first pass has few weights and many rows, so some of the questions suffice.
# For attaching. The chats are the most like real use, where few messages have an answer.
_CHAT_WEIGHT, _PUBLIC_WEIGHT, _UNRELATED_WEIGHT = 3, 0.25, 1
_RESULTS = 10


def fit(samples: Sequence[Sample]) -> Weights:
    """Fit each stage on the output of the previous one."""
    ranking = fit_ranking([sample for sample in samples if sample.question.evidence])
    choices = [choice for sample in samples for choice in attaching(sample, ranking)]
    return replace(ranking, bearing=fit_softmax(choices, penalty=0.3))


def fit_ranking(answerable: Sequence[Sample]) -> Weights:
    with threadpool_limits(1):
        broad = fit_softmax([every_row(sample) for sample in answerable[::_BROAD_STEP]])
        close = fit_network([shortlisted(sample, broad) for sample in answerable])
    return Weights(broad, bearing={}, **close)


def every_row(sample: Sample) -> Example:
    comparison, (match,) = sample.comparison, sample.comparison.matches
    signals = broad_signals(match, comparison.parsed, comparison.scale)
    return Example(signals, sample.wanted(match.numbers))


def shortlisted(sample: Sample, broad: dict[str, float]) -> Example:
    shortlist = sample.comparison.shortlist(sample.comparison.matches[0], broad, SHORTLIST)
    return Example(shortlist.signals, sample.wanted(shortlist.rows))


def attaching(sample: Sample, ranking: Weights) -> list[Example]:
    """Model attaching as a choice of two, where not attaching has no signals."""
    best, evidence = candidates(sample.comparison, ranking, _RESULTS), sample.question.evidence
    if sample.comparison.parsed.small_talk or not has_a_lead(best, sample.comparison):
        return []
    if evidence and evidence.isdisjoint(found.ref.id for found in best):
        return []  # The ranking failed, which says nothing of whether recall was needed.
    weight = _PUBLIC_WEIGHT if evidence else _UNRELATED_WEIGHT
    if sample.set_name.startswith(CHATS) and (
        evidence or sample.question.purpose is Purpose.SMALL_TALK
    ):
        weight = _CHAT_WEIGHT
    wanted = np.array([bool(evidence), not evidence]) * weight
    signals = relevance_signals(best, sample.comparison)
    return [Example({name: [value, 0] for name, value in signals.items()}, wanted)]


def fit_embedder(samples: Sequence[Sample]) -> dict[str, dict[str, float]]:
    """Fit the embedder's signals beside the shipped score, for both passes."""
    plain, examples = Weights.shipped(embedded=False), []
    for sample in filter(lambda sample: sample.question.evidence, samples):
        signals, wanted = shortlisted(sample, plain.broad)
        table = np.array(list(signals.values()), np.float32)
        own = {name: signals[name] for name in signals if name.startswith("embedding")}
        examples.append(Example(own | {"plain": plain.close_scores(list(signals), table)}, wanted))
    fitted = fit_softmax(examples)
    of_plain = fitted.pop("plain")
    added = {name: round(weight / of_plain, 3) for name, weight in fitted.items()}
    shipped = json.loads(Weights.file(embedded=True).read_bytes())
    return shipped | {"broad": added, "close": added}


def as_json(weights: dict) -> str:
    """Write each list of numbers on one line."""
    text = json.dumps(weights, indent=2)
    return re.sub(r"\[[^]]*]", lambda numbers: json.dumps(json.loads(numbers[0])), text) + "\n"


async def run() -> None:
    arguments = parser_for(__doc__, embedder=True).parse_args()
    settings = settings_from(arguments).embedder
    embedder = Embedder(settings) if settings else None
    sets = with_variants(read_sets(arguments.data))
    samples = [sample async for sample in samples_from(sets, embedder)]
    if embedder:
        await embedder.close()
    file = Weights.file(embedded=embedder is not None)
    file.write_text(as_json(fit_embedder(samples) if embedder else asdict(fit(samples))))
    print(f"Wrote {file}")


if __name__ == "__main__":
    asyncio.run(run())
