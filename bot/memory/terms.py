"""The words of a text, without case, accents or inflection."""

import Stemmer

from bot.recall.words import fold, keywords, split


def terms(text: str) -> list[str]:
    """Return the words that say what a text is about, or all its words if none does."""
    words = split(fold(text))
    return _stems(keywords(words) or words)


def all_terms(text: str) -> frozenset[str]:
    """Return every word, to look for the `terms` of another text in."""
    return frozenset(_stems(split(fold(text))))


def distinctive(text: str) -> frozenset[str]:
    """Return the words by which an echo of this text can be told."""
    found = terms(text)
    telling = [term for term in found if len(term) > (2 if term.isascii() else 1)]
    return frozenset(telling or found)


def holds(text: str, wanted: str) -> bool:
    """Tell whether a text has all the terms of `wanted`."""
    sought = terms(wanted)
    return bool(sought) and all_terms(text).issuperset(sought)


def _stems(words: list[str]) -> list[str]:
    # A stemmer is cheap to make, and neither it nor its cache of words may outlive the call.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems
