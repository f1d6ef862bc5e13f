"""Decides whether a message needs anything recalled, and which results go with it."""

import math

from bot.recall.follow_ups import with_follow_ups
from bot.recall.ranking import SHORTLIST, Comparison, Ranked, Weights

_MIN_ODDS = math.log(0.0003)
_LEADING = 6  # The results that decide whether anything is attached.
# Missing a needed result is worse than attaching a needless one, and far worse for a question.
_REMARK_ODDS = math.log(1 / 2)
_QUESTION_ODDS = math.log(1 / 7)


def candidates(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the best rows, except those that are unrelated and no likelier than any other."""
    ranked = comparison.ranked(weights, SHORTLIST if comparison.parsed.parts else limit)
    chance = -math.log(sum(match.segment.kept for match in comparison.matches) or 1)

    def is_worth_room(found: Ranked) -> bool:
        odds, is_related = found.signals["odds"], comparison.is_related(found, "words_so_far")
        return odds > _MIN_ODDS and (odds > chance or is_related)

    # The best for each part comes first, so that one part cannot take all of the room.
    leaders = {*comparison.part_leaders}
    first = [found for found in ranked if found.ref in leaders]
    rest = [found for found in ranked if found.ref not in leaders and is_worth_room(found)]
    return [*first, *rest][:limit]


def relevance_signals(best: list[Ranked], comparison: Comparison) -> dict[str, float]:
    """Return evidence that the message needs these rows, since something always ranks first."""
    scale, parsed = comparison.scale, comparison.parsed

    def highest(signal: str) -> float:
        return max(found.signals.get(signal, 0) for found in best[:_LEADING])

    return {
        "constant": 1,
        "covered": highest("words") * scale.best,
        "covered_in_context": highest("words_around") * scale.best,
        "rare_words_matched": highest("rare_words"),
        "words_together": min(highest("words_together"), 1),
        "used_words": float((scale.in_messages * scale.used).sum()),
        "meaning": highest("meaning"),
        "in_dates": highest("in_dates"),
        "looks_back_to_dates": highest("in_dates") * parsed.looks_back,
        "embedding": highest("embedding"),
        "asks": parsed.asks,
        "asks_of_someone": parsed.asks and bool(parsed.names),
        "asks_of_the_past": parsed.asks and parsed.past_tense and parsed.personal,
        "brief_remark": (not parsed.asks) / max(1, len(parsed.terms)),
        "personal": parsed.personal,
        "looks_back": parsed.looks_back,
        "requests": parsed.requests,
        "pleasant_remark": parsed.pleasantries * (not parsed.asks),
    }


def relevant(comparison: Comparison, weights: Weights, limit: int) -> list[Ranked]:
    """Return the best rows and their follow-ups if they are likely to be needed, or else none."""
    best = candidates(comparison, weights, limit)
    if not has_a_lead(best, comparison):
        return []
    signals = relevance_signals(best, comparison)
    odds = sum(value * weights.bearing.get(name, 0) for name, value in signals.items())
    needed = _QUESTION_ODDS if comparison.parsed.asks else _REMARK_ODDS
    return with_follow_ups(best, comparison)[:limit] if odds > needed else []


def has_a_lead(best: list[Ranked], comparison: Comparison) -> bool:
    """Return whether a leading row shares something with the query, or it asks about someone."""
    parsed = comparison.parsed
    named = parsed.asks and bool(parsed.names or (parsed.subjects and parsed.past_tense))
    return any(named or comparison.is_related(found, "words_so_far") for found in best[:_LEADING])
