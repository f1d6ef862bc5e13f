"""Cuts text into pieces that are short enough to be ranked and quoted."""

import re
from collections.abc import Iterator

from bot.parsing.contents import Section
from bot.text.cleaning import storable
from bot.text.passages import size
from bot.text.secrets import masked

PIECE_SIZE = 1200

_BREAKS = tuple(map(re.compile, (r"\n\s*\n", r"[.!?]\s|[。！？]", r"\n", r"\s")))
"""Where to cut, best first. Line breaks come late, since a PDF has them within sentences."""


def clean(text: str) -> str:
    """Make text fit to store. Do this before cutting, which could split a secret in two."""
    return masked(storable(text))


def pieces(text: str) -> Iterator[str]:
    """Cut at the end of a paragraph, sentence, line or word. Only white space is lost."""
    for start, end in spans(text):
        if piece := text[start:end].strip():
            yield piece


def spans(text: str, breaks: tuple[re.Pattern[str], ...] = _BREAKS) -> Iterator[tuple[int, int]]:
    """Return where each piece starts and ends."""
    start = 0
    while start < len(text):
        sample = text[start : start + PIECE_SIZE]
        longest = PIECE_SIZE * len(sample) // size(sample)
        # A last piece of a few words would lack the context that finds it.
        if len(text) - start <= longest * 1.25:
            end = len(text)
        else:
            low, high = start + longest // 2, start + longest
            ends = ([found.end() for found in mark.finditer(text, low, high)] for mark in breaks)
            end = next(filter(None, ends), [high])[-1]
        yield start, end
        start = end


def line_sections(text: str) -> Iterator[Section]:
    """Cut plain text or code, and label each piece by its lines."""
    line = 1 + text[: len(text) - len(text.lstrip())].count("\n")
    text = clean(text)
    for start, end in spans(text, (_BREAKS[0], _BREAKS[2], _BREAKS[1], _BREAKS[3])):
        if piece := text[start:end].rstrip():
            is_whole = end - start == len(text)
            label = range_label("line", line, line + piece.count("\n"))
            yield Section("" if is_whole else label, piece)
        line += text.count("\n", start, end)


def range_label(unit: str, first: int, last: int) -> str:
    return f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"
