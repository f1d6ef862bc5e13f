"""A chip, and the limits that it keeps."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from bot.errors import InputError

KEYWORDS_BY_HAND = 5
KEYWORDS_IMPORTED = 1000
KEYWORD_LIMIT = 100
NAME_LIMIT = 100
CONTENT_LIMIT = 8000
CONTENT_IMPORTED = 1_000_000
ORDER_LIMIT = 10**9
DEFAULT_ORDER = 100

_COMMAS = ",，、،\n"
_KEYWORD = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?=[{_COMMAS}]|\Z)|([^{_COMMAS}]+)')


class Logic(StrEnum):
    """How many of its secondary keywords the message must hold."""

    ANY = "any"
    ALL = "all"
    NONE = "none"
    NOT_ALL = "not_all"

    def holds(self, present: Sequence[bool]) -> bool:
        found = any(present) if self in (Logic.ANY, Logic.NONE) else all(present)
        return found is (self in (Logic.ANY, Logic.ALL))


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
    secondary: tuple[str, ...] = ()
    logic: Logic = Logic.ANY
    order: int = DEFAULT_ORDER
    """Of chips that fire together, a higher one comes later in the prompt, and is left out last."""
    priority: int | None = None
    """Takes the place of `order` in deciding which is left out."""
    is_global: bool = False
    """It also works in Discord's DMs."""
    book: str = ""
    """The lorebook that it came from."""
    entry: str = ""
    """Its name in that book, by which a later import finds it."""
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
    """Read keywords separated by line breaks or the commas of any script, which quotes protect."""
    found = (quoted.replace('""', '"') or bare for quoted, bare in _KEYWORD.findall(text))
    return tuple(dict.fromkeys(filter(None, (" ".join(word.split()) for word in found))))


def keywords_as_text(keywords: Iterable[str]) -> str:
    """Write keywords so that `keywords_in` gives them back."""
    return ", ".join(
        '"' + word.replace('"', '""') + '"' if set(word) & {'"', *_COMMAS} else word
        for word in keywords
    )


def check(chip: Chip) -> None:
    """Refuse a chip that could not work, or is past a limit. One from a book has wider limits."""
    longest = CONTENT_IMPORTED if chip.book else CONTENT_LIMIT
    count = max(len(chip.keywords), len(chip.secondary))
    if not 0 < len(chip.name) <= NAME_LIMIT:
        raise InputError(f"A chip needs a name of 1 to {NAME_LIMIT} characters.")
    if not 0 < len(chip.content) <= longest:
        raise InputError(f"A chip needs content of 1 to {longest:,} characters.")
    if not (chip.keywords or chip.always_on or (chip.book and chip.disabled)):
        raise InputError("A chip needs at least one keyword, unless it is always on.")
    if count > (KEYWORDS_IMPORTED if chip.book else KEYWORDS_BY_HAND):
        most = f"{KEYWORDS_IMPORTED:,}" if chip.book else "five"
        raise InputError(
            f"A chip takes at most {most} keywords and this has {count:,}, "
            "so remove some or make a second chip."
        )
    if any(len(keyword) > KEYWORD_LIMIT for keyword in (*chip.keywords, *chip.secondary)):
        raise InputError(f"A keyword may have {KEYWORD_LIMIT} characters: separate them by commas.")
