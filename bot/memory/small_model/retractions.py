"""Detects retractions: "I no longer play chess", or a dislike of something that was liked."""

import re
from collections.abc import Sequence

from bot.memory.small_model.patterns import ABOUT, Statement, read_phrases
from bot.memory.small_model.word_lists import COUNT
from bot.text.terms import contains_terms, terms

_OPPOSITES = {"likes": "dislikes", "dislikes": "likes"}
_DENIAL = re.compile(r"(?i)^(I(?: am)?) (?:do not|no longer|not|used to) ")
_GIVING_UP = re.compile(
    r"(?i)I (?:have )?(?:quit|stopped|gave up|given up|sold|left) (?:my |the |being an? )?(.+)"
    r"|my (.+) (?:has )?(?:died|passed away)"
)
_TIRING = re.compile(
    r"(?i)I (?:went off|have gone off|am (?:over|done with|(?:sick|tired) of)) (.+)"
)
_COUNT = re.compile(rf"(?i)\b(?:{COUNT}|never|now)\b")
_CAN_BE_GIVEN_UP = (ABOUT, "plays", "diet", "job", "employer", "studies", "home")


def ends(clause: str, stated: Sequence[Statement], old: Statement) -> bool:
    """Tell whether a plain clause, which states `stated`, retracts the fact `old`."""
    if any(_OPPOSITES.get(new.key) == old.key and _same_value(new, old) for new in stated):
        return True
    if old.key == ABOUT and any(_revises(new, old) for new in stated):
        return True
    if _DENIAL.match(clause):
        denied = _DENIAL.sub(r"\1 ", clause)
        if old.key == ABOUT:
            return not _is_denial(old.value) and contains_terms(old.value, denied)
        return any(new.key == old.key and _same_value(new, old) for new in read_phrases(denied))
    if found := _TIRING.fullmatch(clause):
        return old.key == "likes" and contains_terms(old.value, found[1])
    if found := _GIVING_UP.fullmatch(clause):
        what = found[1] or found[2]
        return old.key in _CAN_BE_GIVEN_UP and contains_terms(f"{old.key} {old.value}", what)
    return False


def _revises(new: Statement, old: Statement) -> bool:
    """Detect an update, such as "I have three cats" after "I have two cats"."""
    new_terms, old_terms = (terms(_COUNT.sub("", value)) for value in (new.value, old.value))
    return new.key == ABOUT and new.value != old.value and new_terms == old_terms


def _is_denial(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:not|never)\b|n'?t\b", text))


def _same_value(new: Statement, old: Statement) -> bool:
    """Tell whether the new value equals the old one, or one side of its "and"."""
    return terms(new.value) in map(terms, (old.value, *old.value.split(" and ")))
