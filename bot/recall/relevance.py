"""Which of the best rows clearly bear on a message."""

import math
from collections.abc import Mapping

from bot.recall.ranking import Comparison, Ranked, Weights

_LEAST_ODDS = math.log(0.02)
_WORTH_ATTACHING = math.log(1 / 2)  # Missing what was needed is worse than attaching what was not.


def candidates(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the best rows, without the long shots and those that only their speaker recommends."""
    return [
        found
        for found in comparison.ranked(weights, limit)
        if found.signals["odds"] > _LEAST_ODDS and comparison.is_related(found, "words_so_far")
    ]


def relevance_signals(best: list[Ranked], comparison: Comparison) -> dict[str, float]:
    """Return the evidence that a message calls for these. Something always ranks first."""
    scale, reading = comparison.scale, comparison.reading

    def most(signal: str) -> float:
        return max(found.signals.get(signal, 0) for found in best)

    return {
        "constant": 1,
        "covered": most("words") * scale.best,
        "rare_words_matched": math.log1p(most("words") * scale.best * scale.telling),
        "meaning": most("meaning"),
        "in_dates": most("in_dates"),
        "looks_back_to_dates": most("in_dates") * reading.looks_back,
        "embedding": most("embedding"),
        "asks": reading.asks,
        "brief_remark": (not reading.asks) / max(1, len(reading.terms)),
        "personal": reading.personal,
        "looks_back": reading.looks_back,
    }


def relevant(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the few best rows if they are likely enough to be wanted, and otherwise none."""
    if not (best := candidates(comparison, weights, limit)):
        return []
    odds = _weighed(relevance_signals(best, comparison), weights.bearing)
    return best if odds > _WORTH_ATTACHING else []


def _weighed(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(value * weights.get(name, 0) for name, value in signals.items())
