"""The words of a text, without case, accents or inflection."""

from functools import cache

import Stemmer

from bot.text.lexicon import EVERYDAY_WORDS
from bot.text.words import fold, keywords, split


def terms(text: str) -> list[str]:
    """Return the words that say what a text is about, or all its words if none does."""
    words = split(fold(text))
    return stems(keywords(words) or words)


def all_terms(text: str) -> frozenset[str]:
    """Return every word, to look for the `terms` of another text in."""
    return frozenset(stems(split(fold(text))))


def distinctive(text: str) -> frozenset[str]:
    """Return the words that would show that another text repeats this one."""
    found = terms(text)
    longer = [term for term in found if len(term) > (2 if term.isascii() else 1)]
    return frozenset(longer or found)


def uncommon(words: frozenset[str]) -> frozenset[str]:
    """Leave out words that any two sentences may share by chance, unless there are no others."""
    return words - _everyday() or words


@cache
def _everyday() -> frozenset[str]:
    return frozenset(stems(list(EVERYDAY_WORDS)))


def contains_terms(text: str, wanted: str) -> bool:
    """Tell whether a text has all the terms of `wanted`."""
    sought = terms(wanted)
    return bool(sought) and all_terms(text).issuperset(sought)


def stems(words: list[str]) -> list[str]:
    # A stemmer is cheap to make, and neither it nor its cache of words may outlive the call.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems
