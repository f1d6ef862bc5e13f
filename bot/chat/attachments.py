"""Detects attachment types by content, converts them for the model, and reports failures."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.chat.images import read_image
from bot.errors import InputError, WellkeptError
from bot.events import Attachment
from bot.llm.model import Media, Traits
from bot.parsing.contents import UNSUPPORTED, ParseOptions
from bot.parsing.formats import is_office_file
from bot.parsing.process import parse
from bot.text.cleaning import excerpt, one_line, shortened, storable
from bot.text.decoding import decode
from bot.text.secrets import masked

FILES_LIMIT = 5
FILE_BYTES_LIMIT = 20 * 1024 * 1024
TEXT_LIMIT = 60_000
PARSE_SECONDS = 30
PDF_PAGES_LIMIT = 100
PDF_BYTES_LIMIT = 4 * 1024 * 1024
"""A larger PDF is sent as text: a request may have several files, and is limited to 32 MB."""
_TEXT_BYTES = 256 * 1024
"""Enough for `TEXT_LIMIT` characters in any encoding. The rest of a file is not decoded."""
_UNREADABLE = "It is empty, or is not an image, a PDF, a Word file, a spreadsheet or a text file."


@dataclass(slots=True)
class Files:
    """The usable content of a message's attachments."""

    documents: list[tuple[str, str]] = field(default_factory=list)
    media: list[Media] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """One sentence for each file that was skipped or cut short."""


async def read_files(attachments: Sequence[Attachment], traits: Traits) -> Files:
    files = Files()
    room = min(TEXT_LIMIT, traits.prompt_characters // 4)
    for number, attachment in enumerate(attachments):
        name = shortened(one_line(attachment.name), 100)
        try:
            if number >= FILES_LIMIT:
                raise InputError(f"I can read up to {FILES_LIMIT} files per message.")
            data = await fetch(attachment, FILE_BYTES_LIMIT)
            content = await _content(name, data, traits)
        except WellkeptError as error:
            files.remarks.append(f"I could not use {excerpt(name)}. {error}")
            continue
        if isinstance(content, Media):
            files.media.append(content)
            continue
        if len(content) > room:
            cut = f"For this reply I read only the first {room:,} characters of {excerpt(name)}."
            files.remarks.append(cut)
        files.documents.append((name, masked(storable(content[:room]))))
        room -= min(room, len(content))
    return files


async def fetch(attachment: Attachment, limit: int) -> bytes:
    """Download a file. Reject one that is too large, before downloading if possible."""
    if attachment.size <= limit and len(data := await attachment.fetch()) <= limit:
        return data
    raise InputError(f"It is larger than {limit // 1024**2} MB.")


async def _content(name: str, data: bytes, traits: Traits) -> Media | str:
    if data.startswith(b"%PDF-") or is_office_file(data):
        return await _parsed(name, data, traits)
    if image := await read_image(name, data):
        if not traits.images:
            raise InputError("My model cannot see images.")
        return image
    text = await asyncio.to_thread(decode, data[:_TEXT_BYTES])
    if not text or not text.strip():
        raise InputError(_UNREADABLE)
    return text


async def _parsed(name: str, data: bytes, traits: Traits) -> Media | str:
    """Read a PDF, a Word file or a workbook, as it would be read to be kept."""
    is_native = traits.pdfs and len(data) <= PDF_BYTES_LIMIT
    options = ParseOptions(
        enough=TEXT_LIMIT, native_pages=PDF_PAGES_LIMIT * is_native, seconds=PARSE_SECONDS
    )
    try:
        contents = await parse(name, data, options)
    except InputError as error:
        raise InputError(_UNREADABLE if str(error) == UNSUPPORTED else str(error)) from None
    return contents.text or Media(name, "application/pdf", data)
