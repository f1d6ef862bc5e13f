"""Shortens a long text to the parts that are relevant to a message."""

import re
from unicodedata import east_asian_width

from bot.text.terms import all_terms, terms

LONGEST_TEXT = 40_000
"""Characters searched of one text: the most that any platform lets a message hold."""

_WIDE_SIZE = 3
_LONGEST_PIECE = 300
_GAP = " … "


def size(text: str) -> int:
    """Measure text in characters. A CJK one takes about as many tokens as three letters."""
    if text.isascii():
        return len(text)
    return sum(_WIDE_SIZE if east_asian_width(character) == "W" else 1 for character in text)


def passage(text: str, message: str, room: int) -> str:
    """Return what fits of a text: the sentences most like the message, then those near the best."""
    if len(text) <= room and size(text) <= room:
        return text
    pieces = _pieces(text[:LONGEST_TEXT], min(_LONGEST_PIECE, max(room // (_WIDE_SIZE + 1), 1)))
    asked = set(terms(message))
    shared = [len(asked & all_terms(piece)) for piece in pieces]
    best = shared.index(max(shared)) if pieces else 0
    chosen: set[int] = set()
    room -= len(_GAP)
    for i in sorted(range(len(pieces)), key=lambda i: (-shared[i], abs(i - best), -i)):
        joins = bool({i - 1, i + 1} & chosen)
        needed = size(pieces[i]) + (0 if joins else len(_GAP))
        if needed <= room and (shared[i] or joins or not chosen):
            room -= needed
            chosen.add(i)
    after_last = max(chosen, default=-2) + 1
    marked = (
        pieces[i] if i in chosen else _GAP
        for i in range(len(pieces))
        if {i, i + 1} & chosen or i == after_last
    )
    return "".join(marked).strip()


def _pieces(text: str, longest: int) -> list[str]:
    """Cut after each sentence or, within a long one, at a space. No character is lost."""
    some = f".{{0,{longest - 1}}}"
    return re.findall(rf"(?s){some}?(?:(?<=[.!?])\s|[。！？\n]|.\Z)|{some}\s|{some}.", text)
