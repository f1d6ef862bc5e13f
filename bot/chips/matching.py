"""Exact, whole-word keyword matching in every script.

Text is split into tokens, and a keyword matches where its tokens appear in a row. A word is a run
of letters, marks and digits, with any inner underscores. Scripts that do not space their words, or
that join particles to them, have one token per character. Token sequences are looked up in a hash
table, so the cost of a match does not grow with the number of keywords.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from bot.records import Chip
from bot.text.words import UNSPACED

# Tibetan joins particles too, but marks its syllables, which is enough for recall.
_UNSPACED = rf"{UNSPACED}\p{{Tibetan}}"
_LETTERS = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]*"
_TOKEN = regex.compile(rf"{_LETTERS}(?:_+{_LETTERS})*|.", regex.VERSION1 | regex.DOTALL)
_INVISIBLE = regex.compile(r"[\u00ad\u200b-\u200f\u2060\ufe0e\ufe0f\ufeff]")
_APOSTROPHES = str.maketrans("’‘ʼ", "'''")


Phrase = tuple[str, ...]


class Occurrence(NamedTuple):
    """A case-insensitive match of a keyword, from token `start` up to `end`."""

    chip: Chip
    keyword: str
    start: int
    end: int
    right_case: bool


class Matcher:
    """Finds the chips that a text fires. Adding or removing a chip needs no rebuild."""

    def __init__(self, chips: Iterable[Chip] = ()) -> None:
        self.chips: dict[int, Chip] = {}
        self._keywords: dict[Phrase, dict[tuple[int, str], Phrase]] = {}
        """Maps casefolded tokens to {(chip id, keyword): the keyword's exact tokens}."""
        self._lengths: dict[str, tuple[int, ...]] = {}
        """Maps a first token to the lengths of the keywords that start with it."""
        for chip in chips:
            self.put(chip)

    def put(self, chip: Chip) -> None:
        """Add or replace a chip."""
        self.remove(chip.id)
        self.chips[chip.id] = chip
        for keyword in chip.keywords:
            if words := tuple(tokens(keyword)):
                phrase = any_case(words)
                self._keywords.setdefault(phrase, {})[chip.id, keyword] = words
                self._lengths[phrase[0]] = tuple(sorted({len(phrase), *self.lengths(phrase[0])}))

    def remove(self, chip_id: int) -> None:
        chip = self.chips.pop(chip_id, None)
        for keyword in chip.keywords if chip else ():
            phrase = any_case(tokens(keyword))
            entries = self._keywords.get(phrase, {})
            if entries.pop((chip_id, keyword), None) and not entries:
                del self._keywords[phrase]

    def match(self, text: str) -> list[tuple[Chip, str]]:
        """Return each chip once, with its first keyword, in the order of the text."""
        words = tokens(text)
        first: dict[int, tuple[Chip, str]] = {}
        for hit in sorted(self.occurrences(words), key=lambda hit: (hit.start, hit.chip.id)):
            if hit.right_case:
                first.setdefault(hit.chip.id, (hit.chip, hit.keyword))
        passage = Passage(words)
        return [(chip, keyword) for chip, keyword in first.values() if passage.suits(chip)]

    def occurrences(self, words: Sequence[str]) -> Iterator[Occurrence]:
        caseless, lengths = any_case(words), self._lengths
        for start in [index for index, word in enumerate(caseless) if word in lengths]:
            for length in lengths[caseless[start]]:
                if (end := start + length) > len(words):
                    break
                for (chip_id, keyword), exact in self._keywords.get(
                    caseless[start:end], {}
                ).items():
                    chip = self.chips[chip_id]
                    right_case = chip.ignore_case or exact == tuple(words[start:end])
                    yield Occurrence(chip, keyword, start, end, right_case)

    def lengths(self, first_token: str) -> tuple[int, ...]:
        return self._lengths.get(first_token, ())

    def keyed(self, phrase: Phrase) -> list[tuple[Chip, str]]:
        """Return the chips that have a keyword of exactly these folded tokens."""
        return [
            (self.chips[chip_id], keyword) for chip_id, keyword in self._keywords.get(phrase, ())
        ]


class Passage:
    """A text in which to look for secondary keywords."""

    def __init__(self, words: Sequence[str]) -> None:
        self._exact = _joined(words)
        self._caseless = self._exact.casefold()

    def holds(self, chip: Chip, keyword: str) -> bool:
        wanted = _joined(tokens(keyword))
        return wanted.casefold() in self._caseless if chip.ignore_case else wanted in self._exact

    def suits(self, chip: Chip) -> bool:
        """Tell whether the chip's secondary keywords, if it has any, let it fire."""
        present = [self.holds(chip, keyword) for keyword in chip.secondary]
        return not present or chip.logic.holds(present)


def tokens(text: str) -> list[str]:
    """Split text into words and single other characters, collapsing whitespace."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_APOSTROPHES)
    return _TOKEN.findall(" ".join(text.split()))


def any_case(words: Iterable[str]) -> Phrase:
    return tuple(map(str.casefold, words))


def _joined(words: Iterable[str]) -> str:
    """Surround each token with line breaks, which no token contains."""
    return "\n".join(["", *words, ""])
