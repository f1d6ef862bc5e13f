"""What can be told of a message on its own, before anybody asks for it."""

import re
from collections.abc import Container
from typing import NamedTuple

from bot.text.lexicon import NUMBER_WORDS, OTHER, SELF, TIME_WORDS
from bot.text.passages import LONGEST_TEXT
from bot.text.words import fold, keywords, split

IN_QUESTION = 1
"""The bit that marks a word which a text holds only inside questions."""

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
    """Cut text after each full stop, question mark, exclamation mark and line."""
    return _SENTENCE_END.split(text)


def features_of(text: str, speakers: Container[str]) -> Features:
    """Read a text. `speakers` holds the first three letters of those who may be greeted in it."""
    text = text[:LONGEST_TEXT]
    every: list[str] = []
    words: dict[str, int] = {}
    for sentence in sentences(fold(text)):
        said = split(sentence)
        every += said
        asked = IN_QUESTION if sentence.endswith("?") else 0
        for word in keywords(said):
            words[word] = asked & words.get(word, IN_QUESTION)
    selves, others = sum(map(SELF.__contains__, every)), sum(map(OTHER.__contains__, every))
    names = _CAPITALISED_WITHIN.findall(text)
    return Features(
        words,
        about_self=selves / (1 + selves + others),
        has_time=not TIME_WORDS.isdisjoint(every),
        has_number=bool(_DIGIT.search(text)) or not NUMBER_WORDS.isdisjoint(every),
        has_name=any(name[:3].lower() not in speakers for name in names),
    )
