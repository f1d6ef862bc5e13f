"""Which of the best rows clearly bear on a message, and how much of each fits in a prompt."""

import math
from collections.abc import Mapping
from unicodedata import east_asian_width

from bot.recall.query import Reading
from bot.recall.ranking import Comparison, Ranked, Weights
from bot.recall.traits import LONGEST_TEXT, sentences
from bot.recall.words import fold

# Missing what was needed is about ten times worse than attaching a line that was not.
_LEAST_ODDS = math.log(1 / 10)
_WIDE_COST = 3
_STEM_LETTERS = 4


def bearing_signals(found: Ranked, comparison: Comparison) -> dict[str, float]:
    """Return evidence that holds on any history. A rank does not: something always comes first."""
    signals, scale, reading = found.signals, comparison.scale, comparison.reading
    covered = signals["words"] * scale.best
    return {
        "constant": 1,
        "odds": signals["odds"],
        "covered": covered,
        "covered_in_context": signals["words_so_far"] * scale.best,
        "rare_words_matched": math.log1p(covered * scale.telling),
        "meaning": signals["meaning_in_context"],
        "in_dates": signals.get("in_dates", 0),
        "embedding": signals.get("embedding", 0),
        "asks": reading.asks,
        "personal": reading.personal,
    }


def bearing(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return those of the best rows that are likely enough to be wanted."""
    return [
        found
        for found in comparison.ranked(weights, limit)
        if _weighed(bearing_signals(found, comparison), weights.bearing) > _LEAST_ODDS
    ]


def cost(text: str) -> int:
    """Measure text in characters. A CJK one takes about as many tokens as three letters."""
    if text.isascii():
        return len(text)
    return sum(_WIDE_COST if east_asian_width(character) == "W" else 1 for character in text)


def excerpt(text: str, reading: Reading, room: int) -> str:
    """Shorten text to fit, from the sentence that holds most of the query."""
    if len(text) <= room and cost(text) <= room:
        return text
    starts = [term[:_STEM_LETTERS] for term in reading.terms]
    best = max(
        sentences(text[:LONGEST_TEXT]), key=lambda one: sum(map(fold(one).__contains__, starts))
    )
    start = text.find(best)
    if cost(best) > room:
        found = [at for stem in starts if (at := best.lower().find(stem)) >= 0]
        start += max(0, min(found, default=0) - room // (2 * _WIDE_COST))
    piece = text[start : start + room - 2]
    while (excess := cost(piece) + 2 - room) > 0:
        piece = piece[: -math.ceil(excess / _WIDE_COST)]
    return "…" * (start > 0) + piece + "…" * (start + len(piece) < len(text))


def _weighed(signals: Mapping[str, float], weights: Mapping[str, float]) -> float:
    return sum(value * weights.get(name, 0) for name, value in signals.items())
