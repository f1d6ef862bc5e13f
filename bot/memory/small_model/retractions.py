"""What a statement brings to an end: "I no longer play chess", or a dislike of what was liked."""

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
    """Tell whether a plain clause, which states `stated`, ends something known before."""
    if any(_OPPOSITES.get(new.key) == old.key and _alike(new, old) for new in stated):
        return True
    if old.key == ABOUT and any(_revises(new, old) for new in stated):
        return True
    if _DENIAL.match(clause):
        denied = _DENIAL.sub(r"\1 ", clause)
        if old.key == ABOUT:
            return not _is_denial(old.value) and contains_terms(old.value, denied)
        return any(new.key == old.key and _alike(new, old) for new in read_phrases(denied))
    if found := _TIRING.fullmatch(clause):
        return old.key == "likes" and contains_terms(old.value, found[1])
    if found := _GIVING_UP.fullmatch(clause):
        what = found[1] or found[2]
        return old.key in _CAN_BE_GIVEN_UP and contains_terms(f"{old.key} {old.value}", what)
    return False


def _revises(new: Statement, old: Statement) -> bool:
    """Tell "I have three cats" for a later word on "I have two cats"."""
    one, other = (terms(_COUNT.sub("", each.value)) for each in (new, old))
    return new.key == ABOUT and new.value != old.value and one == other


def _is_denial(text: str) -> bool:
    return bool(re.search(r"(?i)\b(?:not|never)\b|n'?t\b", text))


def _alike(one: Statement, other: Statement) -> bool:
    """Tell whether a value is the other, or one of the two that the other joins."""
    return terms(one.value) in map(terms, (other.value, *other.value.split(" and ")))
