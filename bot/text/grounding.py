"""Checks that what a model wrote is supported by the texts that it cites."""

import calendar
from collections.abc import Collection, Iterable

import regex

from bot.text.lexicon import EVERYDAY_WORDS, PLEASANTRIES
from bot.text.terms import all_terms, distinctive, stems, terms
from bot.text.words import UNSPACED, fold, keywords, split

ISO_DATE = regex.compile(r"\b\d{4}-\d\d(?:-\d\d)?\b")

_COMMON = frozenset(stems([*EVERYDAY_WORDS, *PLEASANTRIES]))
_NOT_NAMES = _COMMON | all_terms(" ".join([*calendar.day_name, *calendar.month_name, "true false"]))
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]"
_WORD = regex.compile(rf"{_LETTER}+", regex.VERSION1)
_UNSPACED = regex.compile(rf"[{UNSPACED}]")
_CAPITALISED = regex.compile(rf"(?<!{_LETTER})\p{{Lu}}{_LETTER}*", regex.VERSION1)
# Any word has a capital at the start of a sentence. Before these verbs, it is probably a name.
_FIRST_WORD = regex.compile(r"(?<=^|[.!?] )\p{Lu}\p{Ll}*(?= (?!(?:will|owns|takes|leads)\b))")
_REPEATED_GAP = regex.compile(r"…(?:\s*…)+")


def claimed_terms(text: str) -> frozenset[str]:
    """Return the terms that need a source. A date does not, since the model works it out."""
    return distinctive(ISO_DATE.sub(" ", text))


def notable_terms(text: str) -> frozenset[str]:
    """Return the claimed terms, without those that any two sentences may share by chance."""
    claimed = claimed_terms(text)
    return claimed - _COMMON | claimed & _capitalised_terms(_FIRST_WORD.sub("", text))


def content_terms(text: str) -> frozenset[str]:
    """Return every term that could be a value, however short or common it is."""
    return frozenset(terms(ISO_DATE.sub(" ", text)))


def invented_names(text: str, known: Collection[str], *, prose: bool = False) -> frozenset[str]:
    """Return the terms of the names in a text that are not `known`, with any ending."""
    names = _capitalised_terms(_FIRST_WORD.sub("", text) if prose else text) - _NOT_NAMES
    return frozenset(name for name in names if not _is_among(name, known))


def without_terms(text: str, unwanted: Collection[str]) -> str:
    """Replace each word that has one of these terms with an ellipsis."""
    if not unwanted:
        return text
    text = _WORD.sub(lambda word: word[0] if all_terms(word[0]).isdisjoint(unwanted) else "…", text)
    for run in sorted(filter(_UNSPACED.match, unwanted), key=len, reverse=True):
        text = text.replace(run, "…")
    return _REPEATED_GAP.sub("…", text)


def _capitalised_terms(text: str) -> frozenset[str]:
    return frozenset(stems(keywords(split(fold(" ".join(_CAPITALISED.findall(text)))))))


def _is_among(name: str, known: Iterable[str]) -> bool:
    """Many languages change a name's ending: "Москва" is "в Москве"."""
    root = name[: max(len(name) - 2, 4)]
    return any(term == name or (len(root) > 3 and term.startswith(root)) for term in known)
