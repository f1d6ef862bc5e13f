"""The words that histories are made of, and how the judge finds them again."""

import re
from functools import lru_cache

SHORT_VALUES = ("HIV", "MS", "41", "猫", "green", "Reading")
"""Each is planted once in a history, as the unique words such as zq123x are."""
TOPICS = ("server", "curry", "lease", "pasta", "read", "bakery")
"""Ordinary words that unrelated messages share."""
REMARKS = (
    "Oops, wrong server.",
    "Is teh server up?",
    "How long does a curry keep?",
    "Please read teh lease.",
    "When does the lease end?",
    "Three names for a bakrey?",
    "The bakery has pasta.",
    "Forget the pasta, what else can I cook?",
    "Remove the typos from what I wrote.",
    "Delete key broke on the server.",
)
TYPOS = {"teh": "the", "bakrey": "bakery"}
CUT_MARK = "[forgotten]"

# A short value is not part of a time, a date or an id.
_PLANTED = re.compile(rf"(?<![\w:-])(?:zq\d+x|{'|'.join(SHORT_VALUES)})(?![\w:-])")
_TOPIC = re.compile(rf"\b(?:{'|'.join(TOPICS)})\b")


def planted(text):
    return set(_PLANTED.findall(text))


def topics(text):
    return set(_TOPIC.findall(text))


@lru_cache(maxsize=4096)
def tracked(text):
    return frozenset(planted(text) | topics(text))


def quotes(shown, text):
    """Tell whether a text is shown whole, and is not only the start of a longer one."""
    return bool(re.search(rf"{re.escape(text)}(?! \w)", shown)) if text in shown else False


def sentences(text):
    return [
        part.strip()
        for part in re.findall(r"[^.?]+[.?]?", text.replace(CUT_MARK, ""))
        if part.strip()
    ]
