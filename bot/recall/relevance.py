"""Decides whether the best results are relevant enough to attach to a message."""

import math

from bot.recall.ranking import Comparison, Ranked, Weights

_MIN_ODDS = math.log(0.0005)
_LEADING = 6
_ATTACH_ODDS = math.log(1 / 2)  # Missing a needed result is worse than attaching a needless one.


def candidates(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the best rows, except those that are unrelated and no likelier than any other."""
    chance = -math.log(sum(match.segment.length for match in comparison.matches))
    return [
        found
        for found in comparison.ranked(weights, limit)
        if found.signals["odds"] > _MIN_ODDS
        and (found.signals["odds"] > chance or comparison.is_related(found, "words_so_far"))
    ]


def relevance_signals(best: list[Ranked], comparison: Comparison) -> dict[str, float]:
    """Return evidence that the message needs these rows, since something always ranks first."""
    scale, parsed = comparison.scale, comparison.parsed

    def highest(signal: str) -> float:
        return max(found.signals.get(signal, 0) for found in best)

    return {
        "constant": 1,
        "covered": highest("words") * scale.best,
        "rare_words_matched": math.log1p(highest("words") * scale.best * scale.telling),
        "meaning": highest("meaning"),
        "in_dates": highest("in_dates"),
        "looks_back_to_dates": highest("in_dates") * parsed.looks_back,
        "embedding": highest("embedding"),
        "asks": parsed.asks,
        "brief_remark": (not parsed.asks) / max(1, len(parsed.terms)),
        "personal": parsed.personal,
        "looks_back": parsed.looks_back,
    }


def relevant(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the best rows if they are likely to be needed, and otherwise none."""
    best = candidates(comparison, weights, limit)
    leading = [found for found in best[:_LEADING] if comparison.is_related(found, "words_so_far")]
    if not leading:
        return []
    signals = relevance_signals(leading, comparison)
    odds = sum(value * weights.bearing.get(name, 0) for name, value in signals.items())
    return best if odds > _ATTACH_ODDS else []
