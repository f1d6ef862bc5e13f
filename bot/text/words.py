"""Splits text into words, the same way for messages and queries, in every script.

Chinese, Japanese and Thai put no spaces between words, and Korean joins particles to them, so
those scripts are split into overlapping pairs of characters.
"""

import re
import unicodedata
from collections.abc import Iterator

import regex

from bot.text.lexicon import FUNCTION_WORDS

_LONGEST_WORD = 40
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_CONTRACTION = re.compile(r"n't\b|'(?:s|d|m|ll|re|ve)\b")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е])\p{Mn}+")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""For a character class: the scripts that do not space their words, or join particles to them."""
_RUN = regex.compile(
    r"(?P<han>\p{Han}+)|(?P<hangul>\p{Hangul}+)"
    r"|(?P<unspaced>\p{Hiragana}+|[\p{Katakana}ー]+|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+)"
    rf"|[[\p{{L}}\p{{N}}]--[{UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]*",
    regex.VERSION1,
)
_PAIR = regex.compile(rf"[{UNSPACED}]{{2}}")
_PLAIN_LETTERS = str.maketrans({"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "œ": "oe"})


def fold(text: str) -> str:
    """Drop the differences of case, width and accent that people do not type reliably."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def split(folded: str) -> list[str]:
    if "'" in folded:
        folded = _CONTRACTION.sub(" ", folded)
    return _ASCII_WORD.findall(folded) if folded.isascii() else list(_split_scripts(folded))


def keywords(words: list[str]) -> list[str]:
    """Keep the words that say what a text is about."""
    return [word for word in words if word not in FUNCTION_WORDS and len(word) <= _LONGEST_WORD]


def is_pair(word: str) -> bool:
    """Tell whether this is a character pair from a run, which may not be a word."""
    return _PAIR.fullmatch(word) is not None


def _split_scripts(folded: str) -> Iterator[str]:
    for match in _RUN.finditer(folded):
        run = match.group()
        if match.lastgroup is None:
            yield run
            continue
        yield from (run[at : at + 2] for at in range(len(run) - 1))
        if match.lastgroup == "han":
            yield from run
        elif match.lastgroup == "hangul":
            yield run[0]  # A noun of one syllable, before its particle.
