"""Writes a space's chips as a file, in Wellkept's format or as SillyTavern's World Info."""

import asyncio
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bot.chips.catalog import Chips
from bot.lorebooks import native_format
from bot.lorebooks.foreign_formats import LOGICS
from bot.records import Chip
from bot.text.cleaning import counted


class Format(StrEnum):
    """A file format for exported chips."""

    WELLKEPT = "wellkept"
    SILLYTAVERN = "sillytavern"


@dataclass(frozen=True, slots=True)
class Export:
    """An exported file and its number of chips."""

    data: bytes
    count: int
    warning: str
    """What the format could not hold, if anything."""


async def export_chips(
    library: Chips, space_id: int, form: Format = Format.WELLKEPT, book: str = ""
) -> Export:
    """Export a space's chips, or one book's."""
    chips = await library.all(space_id)
    if book:
        book = await library.find_book(space_id, book)
        chips = [chip for chip in chips if chip.book == book]
    return await asyncio.to_thread(written, chips, form)


def written(chips: Sequence[Chip], form: Format) -> Export:
    document = native_format.document_of(chips) if form is Format.WELLKEPT else _world_info(chips)
    pieces = json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(document)
    limited = sum(bool(chip.channels) for chip in chips) if form is Format.SILLYTAVERN else 0
    warning = (
        f"World Info has no channels, so the file drops the limits of {counted(limited, 'chip')}."
    )
    return Export(f"{''.join(pieces)}\n".encode(), len(chips), warning if limited else "")


def _world_info(chips: Iterable[Chip]) -> dict[str, object]:
    return {"entries": {str(uid): _entry(uid, chip) for uid, chip in enumerate(chips)}}


def _entry(uid: int, chip: Chip) -> dict[str, object]:
    return {
        "uid": uid,
        "displayIndex": uid,
        "comment": chip.name,
        "addMemo": True,
        "content": chip.content,
        "key": chip.keywords,
        "keysecondary": chip.secondary,
        "selective": True,
        "selectiveLogic": LOGICS.index(chip.logic),
        "constant": chip.always_on,
        "disable": chip.disabled,
        "order": chip.order,
        "position": 0,
        "caseSensitive": not chip.ignore_case,
        "matchWholeWords": True,
        "probability": 100,
        "useProbability": True,
        # In Wellkept, one chip never fires another.
        "excludeRecursion": True,
    }
