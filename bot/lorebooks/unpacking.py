"""Extracts the document from a PNG card or a CHARX archive. Images are never decoded."""

import base64
import io
import struct
import zipfile
import zlib
from collections.abc import Iterator

from bot.errors import InputError
from bot.lorebooks.book import BYTES_LIMIT, cut_short, no_lorebook, too_large

PNG = b"\x89PNG\r\n\x1a\n"
PARTS_LIMIT = 20_000
"""Chunks of a PNG, or files of an archive."""
END_RECORD_BYTES = 22
TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
KEYWORDS = (b"ccv3", b"chara", b"naidata")


def unpacked(data: bytes) -> bytes:
    """Return a card's document, or the data itself if it is not packed."""
    if data.startswith(PNG):
        return _from_png(data)
    # RisuAI also writes a CHARX behind a JPEG of the character.
    if data.startswith(b"PK\3\4") or (data.startswith(b"\xff\xd8") and b"card.json" in data):
        return _from_archive(data)
    return data


def _from_png(data: bytes) -> bytes:
    texts = {}
    for kind, body in _text_chunks(data):
        keyword, _, text = body.partition(b"\0")
        texts[keyword.lower()] = kind, text
    keyword = next((name for name in KEYWORDS if name in texts), b"")
    if not keyword:
        raise InputError(
            "The file is not a lorebook: it is a picture with no character card in it. Image "
            "editors and some sites strip the card, so use the original file, or its JSON."
        )
    try:
        # Spare padding is ignored, and some writers leave it out.
        return base64.b64decode(_text_of(*texts[keyword]) + b"==")
    except (ValueError, zlib.error):
        raise InputError("The card inside the picture is damaged. Export it again.") from None


def _text_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    offset = len(PNG)
    for _ in range(PARTS_LIMIT):
        if offset + 12 > len(data):
            raise cut_short()
        length, kind = struct.unpack_from(">I4s", data, offset)
        if kind == b"IEND":
            return
        if kind in TEXT_CHUNKS:
            yield kind, data[offset + 8 : offset + 8 + length]
        offset += 12 + length
    raise InputError(f"The picture has more than {PARTS_LIMIT:,} chunks. Use the card's JSON.")


def _text_of(kind: bytes, body: bytes) -> bytes:
    if kind == b"tEXt":
        return body
    if kind == b"zTXt":
        return _inflated(body[1:])
    _language, _translation, text = body[2:].split(b"\0", 2)
    return _inflated(text) if body[0] else text


def _inflated(packed: bytes) -> bytes:
    return _within_limit(zlib.decompressobj().decompress(packed, BYTES_LIMIT + 1))


def _from_archive(data: bytes) -> bytes:
    if data.count(b"PK\1\2") > PARTS_LIMIT:
        raise InputError(f"The archive holds more than {PARTS_LIMIT:,} files. Use its card.json.")
    if not 0 <= data.rfind(b"PK\5\6") <= len(data) - END_RECORD_BYTES:
        raise cut_short()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open(_card_in(archive)) as card:
            return _within_limit(card.read(BYTES_LIMIT + 1))
    except (zipfile.BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, ValueError):
        raise InputError("The archive is damaged or locked. Export it again.") from None


def _card_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    names = archive.namelist()
    if "xl/workbook.xml" in names or "content.xml" in names:
        raise InputError("I cannot read a workbook. Save its sheet as CSV, and import that.")
    if "card.json" not in names:
        raise no_lorebook("it is an archive with no card.json")
    card = archive.getinfo("card.json")
    # The other methods unpack without a bound, whatever size is asked for.
    if card.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The archive is packed in an unusual way. Import its card.json instead.")
    if card.file_size > BYTES_LIMIT:
        raise too_large("Unpacked, the card")
    return card


def _within_limit(document: bytes) -> bytes:
    if len(document) > BYTES_LIMIT:
        raise too_large("Unpacked, the card")
    return document
