"""Reads a CSV or TSV glossary: a row of headings near the top, then one entry per row."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from bot.chips.validation import keywords_in
from bot.errors import InputError
from bot.lorebooks.book import Book, Entry, check_count, no_lorebook
from bot.lorebooks.json_fields import Fields
from bot.records import DEFAULT_ORDER, Chip
from bot.text.cleaning import folded

DELIMITERS = ",\t;|"
HEADING_LINES = 50
LINES_LIMIT = 1_100_000
"""A little over the rows of a whole sheet, which some programs save even when they are empty."""
HEADINGS = {
    "name": ("name", "term", "title"),
    "keywords": ("keywords", "keyword", "keys", "key", "triggers", "aliases"),
    "content": ("content", "definition", "description", "meaning", "text"),
    "secondary": ("secondary", "secondarykeywords", "secondarykeys"),
    "case_sensitive": ("casesensitive",),
    "always_on": ("alwayson",),
    "disabled": ("disabled",),
    "order": ("order",),
}

# "1.200" is one number in English and another in German, so it is not guessed at.
_INTEGER = re.compile(r"([-+]?[0-9]{1,9})(?:[.,]00?)?")


@dataclass(frozen=True, slots=True)
class Layout:
    """A table's delimiter, headings and column positions."""

    delimiter: str
    line: int
    """The number of the line of headings, from 1."""
    headings: list[str]
    columns: dict[str, int]


def read_table(text: str) -> Book:
    layout = _layout(text)
    if text.count("\n") > LINES_LIMIT:
        raise InputError(f"The file has more than {LINES_LIMIT:,} lines. Remove the empty ones.")
    try:
        entries = _entries(text, layout, quoted=True)
    except InputError:
        if layout.delimiter != "\t" or not re.search(r'(^|\t)"[^"\t\n]*"[^"\t\n]', text):
            raise
        # Many programs write TSV without quoting, so a cell may start with a quotation mark.
        entries = _entries(text, layout, quoted=False)
    return Book("TSV" if layout.delimiter == "\t" else "CSV", entries)


def _layout(text: str) -> Layout:
    for number, line in enumerate(text[:100_000].split("\n")[:HEADING_LINES], 1):
        for delimiter in DELIMITERS:
            headings = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            columns = _columns(headings)
            if "content" in columns and columns.keys() & {"name", "keywords"}:
                return Layout(delimiter, number, headings, columns)
    raise no_lorebook("it is neither JSON nor a table with the headings name, keywords and content")


def _columns(headings: list[str]) -> dict[str, int]:
    plain = [re.sub(r"[\W_]", "", folded(heading)) for heading in headings]
    return {
        column: plain.index(found[0])
        for column, spellings in HEADINGS.items()
        if (found := [spelling for spelling in spellings if spelling in plain])
    }


def _entries(text: str, layout: Layout, *, quoted: bool) -> list[Entry]:
    entries = []
    for line, cells in _rows(text, layout, quoted=quoted):
        if any(map(str.strip, cells)) and cells != layout.headings:
            entries.append(_entry(cells, layout, line))
            check_count(len(entries))
    return entries


def _rows(text: str, layout: Layout, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    lines = islice(io.StringIO(text), layout.line, None)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(
        lines, delimiter=layout.delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    line = layout.line + 1
    try:
        for cells in rows:
            yield line, cells
            line = layout.line + rows.line_num + 1
    except csv.Error as error:
        raise _input_error(error, line) from None


def _input_error(error: csv.Error, line: int) -> InputError:
    if "end of data" in str(error):
        return InputError(f"The file is cut short, or a quote in line {line} is never closed.")
    if "field limit" in str(error):
        limit = csv.field_size_limit()
        return InputError(f"A cell in line {line} has more than {limit:,} characters. Shorten it.")
    return InputError(
        f"Line {line} has text after a closing quote. Within a quoted cell, double each quote."
    )


def _entry(cells: list[str], layout: Layout, line: int) -> Entry:
    row = Fields(
        {name: cells[index] for name, index in layout.columns.items() if index < len(cells)}
    )
    name, keywords = row.text("name").strip(), _keywords(row, "keywords")
    order = _INTEGER.fullmatch(row.text("order").strip())
    always_on, changes = row.switch("always_on"), []
    if name and not keywords and not always_on:
        keywords = (name,)
        changes = ["it has no keywords, so its name is one"] if "keywords" in layout.columns else []
    chip = Chip(
        0,
        name,
        row.text("content"),
        keywords,
        ignore_case=not row.switch("case_sensitive"),
        always_on=always_on,
        disabled=row.switch("disabled"),
        secondary=_keywords(row, "secondary"),
        order=int(order[1]) if order else DEFAULT_ORDER,
    )
    entry = Entry(chip, f"line {line}", changes + _invalid_cells(row))
    if any(map(str.strip, cells[len(layout.headings) :])):
        entry.skip_reason = "it has more cells than there are headings, so a cell lacks its quotes"
    return entry


def _keywords(row: Fields, column: str) -> tuple[str, ...]:
    return keywords_in(row.text(column).replace(";", ","))


def _invalid_cells(row: Fields) -> list[str]:
    changes = [
        f"its {column} is neither yes nor no, and is taken as no"
        for column in ("case_sensitive", "always_on", "disabled")
        if row.text(column).strip() and row.switch(column, True) != row.switch(column, False)
    ]
    if (order := row.text("order").strip()) and not _INTEGER.fullmatch(order):
        changes.append("its order is not a number in plain digits, and is ignored")
    return changes
