"""Exact, whole-word matching in every script.

Text is cut into tokens, and a keyword matches where its tokens stand in a row. A word is a run of
letters, marks and digits, with any underscores inside it. Scripts that do not space their words,
or that join particles to them, have one token for each character. The text's runs of tokens are
looked up in a table of keywords, so the cost of a match does not grow with their number.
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
    """A keyword among a text's tokens, from `start` up to `end`, in whatever letter case."""

    chip: Chip
    keyword: str
    start: int
    end: int
    right_case: bool


class Matcher:
    """Finds the chips that a text fires. Chips come and go one at a time, with no rebuilding."""

    def __init__(self, chips: Iterable[Chip] = ()) -> None:
        self.chips: dict[int, Chip] = {}
        self._keywords: dict[Phrase, dict[tuple[int, str], Phrase]] = {}
        """By a keyword's folded tokens, then by its chip's id and its text: its own tokens."""
        self._lengths: dict[str, tuple[int, ...]] = {}
        """How many tokens a keyword may have that starts with this one."""
        for chip in chips:
            self.put(chip)

    def put(self, chip: Chip) -> None:
        """Add a chip, in the place of any with its id."""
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
            sharers = self._keywords.get(phrase, {})
            if sharers.pop((chip_id, keyword), None) and not sharers:
                del self._keywords[phrase]

    def match(self, text: str) -> list[tuple[Chip, str]]:
        """Return each chip once, with its first keyword, in the order of the text."""
        words = tokens(text)
        first: dict[int, tuple[Chip, str]] = {}
        for one in sorted(self.occurrences(words), key=lambda one: (one.start, one.chip.id)):
            if one.right_case:
                first.setdefault(one.chip.id, (one.chip, one.keyword))
        passage = Passage(words)
        return [(chip, keyword) for chip, keyword in first.values() if passage.suits(chip)]

    def occurrences(self, words: Sequence[str]) -> Iterator[Occurrence]:
        """Yield each place where a keyword stands."""
        caseless, lengths = any_case(words), self._lengths
        for start in [at for at, word in enumerate(caseless) if word in lengths]:
            for length in lengths[caseless[start]]:
                if (end := start + length) > len(words):
                    break
                for (chip_id, keyword), own in self._keywords.get(caseless[start:end], {}).items():
                    chip = self.chips[chip_id]
                    right_case = chip.ignore_case or own == tuple(words[start:end])
                    yield Occurrence(chip, keyword, start, end, right_case)

    def lengths(self, first_token: str) -> tuple[int, ...]:
        return self._lengths.get(first_token, ())

    def keyed(self, phrase: Phrase) -> list[tuple[Chip, str]]:
        """Return the chips that have a keyword of exactly these folded tokens."""
        return [(self.chips[one], keyword) for one, keyword in self._keywords.get(phrase, ())]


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
    """Cut text into words and single other characters, with one space for any run of them."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).translate(_APOSTROPHES)
    return _TOKEN.findall(" ".join(text.split()))


def any_case(words: Iterable[str]) -> Phrase:
    return tuple(map(str.casefold, words))


def _joined(words: Iterable[str]) -> str:
    """Put a line break, which no token holds, round each token."""
    return "\n".join(["", *words, ""])
