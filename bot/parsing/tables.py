"""Cuts tables between their rows. Each piece starts with the names of the columns."""

import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time

from bot.errors import InputError
from bot.parsing.contents import DAMAGED, LOCKED, Section
from bot.parsing.splitting import PIECE_SIZE, clean, pieces, range_label
from bot.text.cleaning import one_line, shortened
from bot.text.passages import size

HEADER_ROWS = 3
"""A title or two often stand above the names of the columns."""
HEADER_SIZE = 500

_TOO_WIDE = "A sheet spans too many cells. Delete any stray ones far from its table, or split it."


def sheet_sections(data: bytes) -> Iterator[Section]:
    """Read the visible sheets of an Excel or OpenDocument workbook."""
    from python_calamine import (
        CalamineError,
        CalamineWorkbook,
        PasswordError,
        SheetTypeEnum,
        SheetVisibleEnum,
    )

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        raise InputError(LOCKED) from None
    for sheet in workbook.sheets_metadata:
        # Whoever shares a workbook may not know what its hidden sheets hold.
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet:
            try:
                rows = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
            except CalamineError as error:
                raise InputError(_TOO_WIDE if "Cell limit" in str(error) else DAMAGED) from None
            lines = (" | ".join(map(_cell, row)).rstrip(" |") for row in rows)
            yield from _sections(map(clean, lines), f"{clean(sheet.name)}, ", "row")


def delimited_sections(text: str) -> Iterator[Section]:
    """Read CSV as it is written, which a model understands whatever its delimiter."""
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    return _sections([""] * blank + clean(text).split("\n"), "", "line")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # The digits that Excel keeps.
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return one_line(str(value))


def _sections(lines: Iterable[str], prefix: str, unit: str) -> Iterator[Section]:
    rows = [(number, line) for number, line in enumerate(lines, 1) if line.strip(" \t,;|")]
    header = _header([line for _, line in rows[:HEADER_ROWS]])
    is_first = True
    for group in _groups(rows):
        label = prefix + range_label(unit, group[0][0], group[-1][0])
        for piece in pieces("\n".join(line for _, line in group)):
            yield Section(label, piece if is_first else f"{header}\n{piece}")
            is_first = False


def _header(first_lines: Sequence[str]) -> str:
    """Return the first row that has more than a title in it."""
    wide = (line for line in first_lines if set(line.strip(" \t,;|")) & set("\t,;|"))
    return shortened(next(wide, first_lines[0] if first_lines else ""), HEADER_SIZE)


def _groups(rows: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    group: list[tuple[int, str]] = []
    room = PIECE_SIZE
    for row in rows:
        if group and size(row[1]) >= room:
            yield group
            group, room = [], PIECE_SIZE
        group.append(row)
        room -= size(row[1]) + 1
    if group:
        yield group
