"""A chip, and the rules for one that is written by hand."""

import unicodedata
from dataclasses import dataclass, field
from datetime import datetime

import regex

from bot.errors import InputError

KEYWORDS_BY_HAND = 5
KEYWORD_LIMIT = 100
NAME_LIMIT = 100
CONTENT_LIMIT = 8000


@dataclass(frozen=True, slots=True)
class Chip:
    space_id: int
    name: str
    content: str = field(repr=False)
    keywords: tuple[str, ...]
    channels: tuple[str, ...] = ()
    """The keys of the only channels in which it works."""
    ignore_case: bool = False
    always_on: bool = False
    disabled: bool = False
    id: int = 0


@dataclass(frozen=True, slots=True)
class Firing:
    """A chip that is active. One that is always on has no keyword and no time."""

    chip: Chip
    keyword: str = ""
    at: datetime | None = None


def folded(name: str) -> str:
    """Return the form in which two names are the same."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def keywords_in(text: str) -> tuple[str, ...]:
    """Read a list of keywords, separated by the commas of any script or by line breaks."""
    words = (" ".join(word.split()) for word in regex.split(r"[,，、،\n]", text))
    return tuple(dict.fromkeys(filter(None, words)))


def check_by_hand(chip: Chip) -> None:
    """Refuse a chip that could not work, or is past a limit."""
    if not 0 < len(chip.name) <= NAME_LIMIT:
        raise InputError(f"A chip needs a name of 1 to {NAME_LIMIT} characters.")
    if not 0 < len(chip.content) <= CONTENT_LIMIT:
        raise InputError(f"A chip needs content of 1 to {CONTENT_LIMIT:,} characters.")
    if not chip.keywords and not chip.always_on:
        raise InputError("A chip needs at least one keyword, unless it is always on.")
    if len(chip.keywords) > KEYWORDS_BY_HAND:
        raise InputError(
            f"A chip takes at most five keywords and this has {len(chip.keywords)}, "
            "so remove some or make a second chip."
        )
    if any(len(keyword) > KEYWORD_LIMIT for keyword in chip.keywords):
        raise InputError(f"A keyword may have {KEYWORD_LIMIT} characters: separate them by commas.")
