"""Tells a file's format, by its content where that is possible, and reads it."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from bot.errors import InputError
from bot.parsing.contents import (
    CHARACTERS_LIMIT,
    DAMAGED,
    LOCKED,
    PAGES_LIMIT,
    UNSUPPORTED,
    Contents,
    ParseOptions,
    Section,
)
from bot.parsing.markup import html_sections, markdown_sections, word_sections
from bot.parsing.splitting import clean, line_sections, pieces
from bot.parsing.tables import delimited_sections, sheet_sections
from bot.text.decoding import read_text

_OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_PDF = re.compile(rb"(?:\xef\xbb\xbf)?\s*%PDF-")
_HTML = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE)
_SCAN = "It has no text that I can read. It may be a scan: run it through text recognition (OCR)."


def is_office_file(data: bytes) -> bool:
    """Tell whether a file starts as Word files and workbooks do, as does any zip."""
    return data.startswith((b"PK\x03\x04", _OLD_OFFICE))


def read_file(name: str, data: bytes, options: ParseOptions) -> Contents:
    """Return a file's text. This is slow and unbounded, so call `process.parse` instead."""
    suffix = PurePosixPath(name).suffix.lower()
    if _PDF.match(data) or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        return _read_pdf(data, options)
    guessed = ""
    if is_office_file(data):
        sections = _office_sections(suffix, data)
    elif (decoded := read_text(data, options.encoding)) and not data.startswith(rb"{\rtf"):
        sections, guessed = _text_sections(suffix, decoded.text), decoded.guessed
    else:
        raise InputError(UNSUPPORTED)
    if not (taken := _within_limit(sections, options)):
        raise InputError("It has no text that I can read.")
    return Contents(taken, guessed_encoding=guessed)


def _read_pdf(data: bytes, options: ParseOptions) -> Contents:
    from pypdf import PdfReader

    reader, blank_pages = PdfReader(io.BytesIO(data)), []
    # A PDF that only limits printing or copying opens with the empty password.
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError(LOCKED)
    if len(reader.pages) > PAGES_LIMIT:
        raise InputError(f"It has more than {PAGES_LIMIT:,} pages. Split it into parts.")

    if 0 < len(reader.pages) <= options.native_pages and not reader.is_encrypted:
        return Contents(())

    def sections() -> Iterator[Section]:
        for number, page in enumerate(reader.pages, 1):
            if not (text := clean(page.extract_text())):
                blank_pages.append(number)
            yield from (Section(f"page {number}", piece) for piece in pieces(text))

    if not (taken := _within_limit(sections(), options)):
        is_long = 0 < options.native_pages < len(reader.pages)
        too_long = f"It has more than {options.native_pages} pages, too many to look at. " * is_long
        raise InputError(too_long + _SCAN)
    return Contents(taken, pages_without_text=len(blank_pages))


def _office_sections(suffix: str, data: bytes) -> Iterable[Section]:
    if data.startswith(_OLD_OFFICE):
        streams = ("EncryptedPackage", "WordDocument", "Workbook")
        is_locked, is_word, is_workbook = (name.encode("utf-16-le") in data for name in streams)
        if is_locked:
            raise InputError(LOCKED)
        if is_workbook and not is_word:
            return sheet_sections(data)
        raise InputError(UNSUPPORTED)
    if not zipfile.is_zipfile(file := io.BytesIO(data)):
        raise InputError(DAMAGED if suffix in (".docx", ".xlsx", ".ods") else UNSUPPORTED)
    names = zipfile.ZipFile(file).namelist()
    if any(name.startswith("word/") for name in names):
        return word_sections(data)
    if any(name.startswith("xl/") for name in names) or b"opendocument.spreadsheet" in data[:200]:
        return sheet_sections(data)
    raise InputError(UNSUPPORTED)


def _text_sections(suffix: str, text: str) -> Iterable[Section]:
    if suffix in (".md", ".markdown", ".mdx"):
        return markdown_sections(text)
    if suffix in (".html", ".htm", ".xhtml") or _HTML.match(text):
        return html_sections(text)
    if suffix in (".csv", ".tsv"):
        return delimited_sections(text)
    return line_sections(text)


def _within_limit(sections: Iterable[Section], options: ParseOptions) -> list[Section]:
    taken, characters = [], 0
    for section in sections:
        taken.append(section)
        characters += len(section.text)
        if 0 < options.enough < characters:
            break
        if characters > CHARACTERS_LIMIT:
            raise InputError(
                f"It has more than {CHARACTERS_LIMIT:,} characters of text. Split it into parts."
            )
    return taken
