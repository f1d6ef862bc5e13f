"""Extracts the features of a message that do not depend on a query."""

import re
from collections.abc import Container
from typing import NamedTuple

from bot.text.lexicon import NUMBER_WORDS, OTHER, SELF, TIME_WORDS
from bot.text.passages import LONGEST_TEXT
from bot.text.words import fold, keywords, split

IN_QUESTION = 1
"""The bit that marks a word that appears only in a text's questions."""

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CAPITALISED_WITHIN = re.compile(r"[a-z,] [\"“]?([A-Z][a-z]+)")
_DIGIT = re.compile(r"\d")


class Features(NamedTuple):
    """A text's keywords, each with its `IN_QUESTION` bit, and the kind of thing it says."""

    words: dict[str, int]
    about_self: float
    has_time: bool
    has_number: bool
    has_name: bool


def sentences(text: str) -> list[str]:
    """Split text after each full stop, question mark, exclamation mark and line break."""
    return _SENTENCE_END.split(text)


def features_of(text: str, speakers: Container[str]) -> Features:
    """Extract features. `speakers` has the first three letters of each speaker's names."""
    text = text[:LONGEST_TEXT]
    all_words: list[str] = []
    words: dict[str, int] = {}
    folded = fold(text)
    for sentence in sentences(folded) if "?" in folded else [folded]:
        tokens = split(sentence)
        all_words += tokens
        if sentence.endswith("?"):
            for word in keywords(tokens):
                words.setdefault(word, IN_QUESTION)
        else:
            words |= dict.fromkeys(keywords(tokens), 0)
    selves, others = sum(map(SELF.__contains__, all_words)), sum(map(OTHER.__contains__, all_words))
    names = _CAPITALISED_WITHIN.findall(text)
    return Features(
        words,
        about_self=selves / (1 + selves + others),
        has_time=not TIME_WORDS.isdisjoint(all_words),
        has_number=bool(_DIGIT.search(text)) or not NUMBER_WORDS.isdisjoint(all_words),
        has_name=any(name[:3].lower() not in speakers for name in names),
    )
