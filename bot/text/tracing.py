"""Recognises forgotten words in other text, and cuts them out.

`word_forms` lists every form in which a text has a word. The other functions pick the forms to
look for: a name must match as written, so "Reading" does not match "read", and other words match
in any inflection.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from itertools import product
from typing import NamedTuple
from zlib import crc32

import regex

from bot.text.lexicon import EVERYDAY_WORDS, PLEASANTRIES
from bot.text.terms import stems
from bot.text.words import fold, keywords, split

Words = frozenset[str]

CUT_MARK = "[forgotten]"

_CAPITALISED = regex.compile(r"\b\p{Lu}[\p{L}\p{M}\p{N}]*|\p{So}")
_SHORT_TERM = regex.compile(r"\b(?!OK)(?:\p{Lu}{2}|\p{Han})\b")
_KANA_PAIR = regex.compile(r"\p{Hiragana}+")
# It is tried once for each run of stops, and never after a list's number.
_FULL_STOP = r"(?=[.!?])(?<![.!?]|^\s*\d+)[.!?]++[\"'”’)*_]*+(?=\s)"
_SENTENCE = regex.compile(
    # A mark stands alone, so that the sentence after it keeps its fingerprint.
    rf"{regex.escape(CUT_MARK)}|\S.*?(?:{_FULL_STOP}|[。！？]+|$)",
    regex.MULTILINE,
)
_REPEATED_MARK = regex.compile(rf"({regex.escape(CUT_MARK)})(?:\s*\1)+")
_COMMON = EVERYDAY_WORDS | PLEASANTRIES | set(stems([*EVERYDAY_WORDS, *PLEASANTRIES]))
_MOST_PAIRS = 2500


def word_forms(text: str) -> Words:
    """Return a text's words folded and stemmed, and its names and symbols as written."""
    words = split(fold(text.replace(CUT_MARK, " ")))
    return frozenset([*words, *stems(words), *_CAPITALISED.findall(text)])


def notable_words(text: str) -> Words:
    """Return the words by which a repeat of a message is recognised. Small talk has none."""
    text = text.replace(CUT_MARK, " ")
    return frozenset(_SHORT_TERM.findall(text)).union(
        form
        for word, form in _forms(keywords(split(fold(text))), text).items()
        if len(word) > (2 if word.isalpha() and word.isascii() else 1)
        and form not in _COMMON
        and not _KANA_PAIR.fullmatch(word)
    )


def value_words(value: str) -> Words:
    """Return the words that say a fact's value, however short or common they are."""
    words = split(fold(value))
    forms = _forms(keywords(words), value)
    telling = {form for word, form in forms.items() if len(word) > 1 and form not in _COMMON}
    return frozenset(telling or forms.values() or _CAPITALISED.findall(value) or words)


class Edit(NamedTuple):
    """What an edit did to the words of a text."""

    removed: Words
    """Word forms that are gone, apart from misspellings."""
    mended: Words
    """The forms of misspellings that were corrected."""
    adds_words: bool
    moves_words: bool

    @classmethod
    def between(cls, old: str, new: str) -> "Edit":
        before, after = split(fold(old)), split(fold(new))
        removed, added = set(before) - set(after), set(after) - set(before)
        if "".join(before) == "".join(after):
            mends = list(product(removed, added))
        else:
            pairs = product(removed, added) if len(removed) * len(added) <= _MOST_PAIRS else ()
            mends = [(was, now) for was, now in pairs if _is_mend(was, now)]
            mends += [(was, was) for was in removed if _swaps(was) & set(after)]
        gone = word_forms(old) - word_forms(new)
        misspelt = word_forms(" ".join(was for was, _ in mends))
        mended = frozenset(form for form in gone if fold(form) in misspelt or fold(form) in after)
        adds_words = bool(added - {now for _, now in mends})
        return cls(gone - mended, mended, adds_words, _is_reordered(before, after))

    @property
    def changes_meaning(self) -> bool:
        return bool(self.removed) or self.adds_words or self.moves_words


def sentences(text: str) -> list[str]:
    return _SENTENCE.findall(text)


def cut_where(text: str, should_go: Callable[[str], object]) -> str:
    """Replace the sentences that should go with a mark."""
    marked = _SENTENCE.sub(lambda found: CUT_MARK if should_go(found[0]) else found[0], text)
    return text if marked == text else _REPEATED_MARK.sub(r"\1", marked)


def cut(text: str, words: Words) -> str:
    """Cut the sentences that have any of these words."""
    return cut_where(text, lambda sentence: words & word_forms(sentence))


def fingerprint(parts: Iterable[str]) -> str:
    """Return checksums by which sentences or words can be found again, without keeping them."""
    return " ".join(sorted({_checksum(part) for part in parts}))


def matching(fingerprinted: str, parts: Collection[str]) -> Words:
    """Return those sentences or words that are in a fingerprint."""
    checksums = set(fingerprinted.split())
    return frozenset(part for part in parts if _checksum(part) in checksums)


def _checksum(part: str) -> str:
    return f"{crc32(part.encode(errors='replace')):x}"


def _forms(words: list[str], text: str) -> dict[str, str]:
    names = set(split(fold(" ".join(_CAPITALISED.findall(text)))))
    stemmed = zip(words, stems(words), strict=True)
    return {word: word if word in names else stem for word, stem in stemmed}


def _is_reordered(before: list[str], after: list[str]) -> bool:
    """Compare the order of the words that each text has once."""
    first, second = ([w for w, n in Counter(words).items() if n == 1] for words in (before, after))
    shared = set(first) & set(second)
    return [word for word in first if word in shared] != [word for word in second if word in shared]


def _swaps(word: str) -> set[str]:
    """Return the word with each pair of neighbouring letters swapped."""
    places = range(len(word) - 1) if word.isalpha() else ()
    return {word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in places}


def _is_mend(was: str, now: str) -> bool:
    """One letter was wrong, or two in a long word. A changed digit is a changed value."""
    if not (was.isalpha() and now.isalpha()) or len(was) < 3:
        return False
    errors = 2 if len(was) > 8 else 1
    return now in _swaps(was) or bool(regex.fullmatch(f"(?:{was}){{e<={errors}}}", now))
