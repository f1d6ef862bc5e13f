"""Parses a file into a book. The format is detected from the content, never the file name."""

import re
from collections.abc import Callable
from dataclasses import replace

from bot.chips.validation import NAME_LIMIT
from bot.errors import InputError
from bot.lorebooks import foreign_formats, native_format
from bot.lorebooks.book import (
    BYTES_LIMIT,
    KEYWORDS_LIMIT,
    Book,
    Character,
    Entry,
    check_count,
    no_lorebook,
    too_large,
)
from bot.lorebooks.json_fields import Fields, parsed
from bot.lorebooks.normalize import tidy
from bot.lorebooks.tables import read_table
from bot.lorebooks.unpacking import unpacked
from bot.text.cleaning import one_line
from bot.text.decoding import read_text

Dialect = Callable[[Fields], foreign_formats.Reading]

_JSON = re.compile(r'\s*+(\{|\[\s*+([\[\]{"\d]|\Z))')


def read_book(data: bytes, bot_name: str, encoding: str = "") -> Book:
    """Parse a file, or raise an `InputError` that says what it is instead."""
    if len(data) > BYTES_LIMIT:
        raise too_large()
    decoded = read_text(unpacked(data), encoding)
    if decoded is None or not (text := decoded.text).strip():
        raise no_lorebook("it is not text" if decoded is None else "it is empty")
    book = _read_json(parsed(text)) if _JSON.match(text) else read_table(text)
    keys = sum(len(entry.chip.keywords) + len(entry.chip.secondary) for entry in book.entries)
    if keys > KEYWORDS_LIMIT:
        raise InputError(f"The file has more than {KEYWORDS_LIMIT:,} keys. Split it.")
    for entry in book.entries:
        if book.is_ours:
            native_format.validate_entry(entry)
        else:
            tidy(entry, book.character.name if book.character else "", bot_name)
    return replace(book, guessed_encoding=decoded.guessed)


def _read_json(document: object) -> Book:
    top = Fields.of({"entries": document} if isinstance(document, list) else document)
    if top.has(native_format.MARK):
        native_format.check_version(top)
        return replace(_book("Wellkept", top, native_format.read_chip, "chips"), is_ours=True)
    if top.text("spec").startswith("chara_card"):
        return _card(top.part("data"))
    if top.text("spec") == "lorebook_v3":
        return _book("character book", top.part("data"), foreign_formats.card)
    if top.has("lorebookVersion"):
        return _book("NovelAI", top, foreign_formats.novelai)
    if top.text("kind") == "memory":
        return _book("Agnai", top, foreign_formats.agnai)
    if top.text("type") == "risu":
        return _book("RisuAI", top, foreign_formats.risu, "data")
    if top.has("first_mes", "mes_example", "character_book"):
        return _card(top)
    return _read_unmarked(top)


def _read_unmarked(top: Fields) -> Book:
    """World Info and a bare character book can be recognised only by their entries' fields."""
    sample = [Fields.of(value) for value in _entries_in(top, "entries")[:100]]
    if any(entry.has("keys") and entry.has("content") for entry in sample):
        return _book("character book", top, foreign_formats.card)
    if any(entry.has("key", "uid") and entry.has("content") for entry in sample) or (
        top.has("entries") and not sample
    ):
        return _book("SillyTavern World Info", top, foreign_formats.world_info)
    raise no_lorebook("it is JSON of another kind")


def _card(card: Fields) -> Book:
    character = Character(
        name=one_line(card.text("name"))[:NAME_LIMIT],
        system_prompt=card.text("system_prompt"),
        description=card.text("description"),
        personality=card.text("personality"),
        scenario=card.text("scenario"),
        last_instructions=card.text("post_history_instructions"),
        dialogue=card.text("mes_example"),
        greeting=card.text("first_mes"),
    )
    book = _book("character card", card.part("character_book"), foreign_formats.card)
    return replace(book, name=book.name or character.name, character=character)


def _book(format_name: str, top: Fields, dialect: Dialect, key: str = "entries") -> Book:
    listed = _entries_in(top, key)
    check_count(len(listed))
    entries = []
    for number, value in enumerate(listed, 1):
        chip, changes = dialect(Fields.of(value))
        error = "" if isinstance(value, dict) else "it is not an entry"
        entries.append(Entry(chip, f"entry {number}", changes, error))
    return Book(format_name, entries, one_line(top.text("name")))


def _entries_in(top: Fields, key: str) -> list[object]:
    value = top.values.get(key)
    if isinstance(value, dict):
        return list(value.values())
    return value if isinstance(value, list) else []
