"""Wellkept's own format, which holds everything about a chip and is read back unchanged."""

from collections.abc import Iterable
from dataclasses import fields, replace

from bot.chips.validation import NAME_LIMIT, check
from bot.errors import InputError
from bot.lorebooks.book import BOOK_NAME_LIMIT, Entry
from bot.lorebooks.foreign_formats import order_in
from bot.lorebooks.json_fields import Fields
from bot.records import Chip, Logic
from bot.text.cleaning import one_line, storable

MARK = "wellkept_chips"
VERSION = 1
FIELDS = tuple(field.name for field in fields(Chip) if field.name not in ("space_id", "id"))


def document_of(chips: Iterable[Chip]) -> dict[str, object]:
    entries = [{name: getattr(chip, name) for name in FIELDS} for chip in chips]
    return {MARK: VERSION, "chips": entries}


def check_version(document: Fields) -> None:
    if (document.number(MARK) or 0) > VERSION:
        raise InputError("The file comes from a newer Wellkept. Upgrade this one to import it.")


def read_chip(entry: Fields) -> tuple[Chip, list[str]]:
    chip = Chip(
        0,
        storable(entry.text("name")),
        storable(entry.text("content")),
        _texts(entry, "keywords"),
        _texts(entry, "channels"),
        ignore_case=entry.switch("ignore_case"),
        always_on=entry.switch("always_on"),
        disabled=entry.switch("disabled"),
        secondary=_texts(entry, "secondary"),
        logic=next((logic for logic in Logic if logic == entry.text("logic")), Logic.ANY),
        order=order_in(entry, "order"),
        priority=entry.number("priority"),
        is_global=entry.switch("is_global"),
        book=one_line(entry.text("book"))[:BOOK_NAME_LIMIT],
        entry=one_line(entry.text("entry"))[:NAME_LIMIT],
    )
    return chip, []


def validate_entry(entry: Entry) -> None:
    """Mark an entry as skipped if it was edited into an invalid chip."""
    try:
        check(entry.chip)
    except InputError as error:
        entry.skip_reason = entry.skip_reason or f"a{str(error)[1:-1]}"
        entry.chip = replace(entry.chip, name=entry.chip.name[:NAME_LIMIT])


def _texts(entry: Fields, name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(storable, entry.texts(name))))
