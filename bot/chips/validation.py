"""Chip limits, and the parsing and formatting of keyword lists."""

import re
from collections.abc import Iterable

from bot.errors import InputError
from bot.records import Chip

KEYWORDS_BY_HAND = 5
KEYWORDS_IMPORTED = 1000
KEYWORD_LIMIT = 100
NAME_LIMIT = 100
CONTENT_LIMIT = 8000
CONTENT_IMPORTED = 1_000_000
ORDER_LIMIT = 10**9

_COMMAS = ",，、،\n"
_KEYWORD = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?=[{_COMMAS}]|\Z)|([^{_COMMAS}]+)')


def keywords_in(text: str) -> tuple[str, ...]:
    """Split keywords at line breaks and the commas of any script, except inside quotes."""
    found = (quoted.replace('""', '"') or bare for quoted, bare in _KEYWORD.findall(text))
    return tuple(dict.fromkeys(filter(None, (" ".join(word.split()) for word in found))))


def keywords_as_text(keywords: Iterable[str]) -> str:
    """The inverse of `keywords_in`."""
    return ", ".join(
        '"' + word.replace('"', '""') + '"' if set(word) & {'"', *_COMMAS} else word
        for word in keywords
    )


def check(chip: Chip) -> None:
    """Reject a chip that cannot work or exceeds a limit. Imported chips have higher limits."""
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
            f"A chip takes at most {most} keywords and this has {count:,}. "
            "Remove some or make a second chip."
        )
    if any(len(keyword) > KEYWORD_LIMIT for keyword in (*chip.keywords, *chip.secondary)):
        raise InputError(
            f"A keyword can have up to {KEYWORD_LIMIT} characters. Put commas between keywords."
        )
