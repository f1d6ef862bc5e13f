"""Exact, whole-word matching in every script.

Text is cut into tokens, and a keyword matches where its tokens stand in a row. A word is a run of
letters, marks and digits, with any underscores inside it. Scripts that do not space their words,
or that join particles to them, have one token for each character. The keywords form a tree of
tokens, so the cost of a match does not grow with their number.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from bot.chips.chip import Chip

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
_LETTERS = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*"
_TOKEN = regex.compile(rf"{_LETTERS}(?:_+{_LETTERS})*|.", regex.VERSION1 | regex.DOTALL)
_INVISIBLE = regex.compile(r"[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    ending: list[tuple[Chip, str]] = field(default_factory=list)


class Matcher:
    """Finds the chips that a text fires."""

    def __init__(self, chips: Iterable[Chip]) -> None:
        self._exact = _Node()
        self._any_case = _Node()
        for chip in chips:
            for keyword in chip.keywords:
                self._add(chip, keyword)

    def match(self, text: str) -> list[tuple[Chip, str]]:
        """Return each chip once, with its first keyword, in the order of the text."""
        words = tokens(text)
        found = list(_walk(self._exact, words))
        if self._any_case.following:
            found += _walk(self._any_case, [word.casefold() for word in words])
        first: dict[int, tuple[Chip, str]] = {}
        for _, chip, keyword in sorted(found, key=lambda hit: (hit[0], hit[1].id)):
            first.setdefault(chip.id, (chip, keyword))
        return list(first.values())

    def _add(self, chip: Chip, keyword: str) -> None:
        node = self._any_case if chip.ignore_case else self._exact
        for word in tokens(keyword):
            node = node.following.setdefault(word.casefold() if chip.ignore_case else word, _Node())
        node.ending.append((chip, keyword))


def tokens(text: str) -> list[str]:
    """Cut text into words and single other characters, with one space for any run of them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_APOSTROPHES)
    return _TOKEN.findall(" ".join(text.split()))


def _walk(root: _Node, words: Sequence[str]) -> Iterator[tuple[int, Chip, str]]:
    for start, word in enumerate(words):
        node, at = root.following.get(word), start + 1
        while node:
            yield from ((start, chip, keyword) for chip, keyword in node.ending)
            node = node.following.get(words[at]) if at < len(words) else None
            at += 1
