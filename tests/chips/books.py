"""Lorebook files, as each tool writes them."""

import base64
import io
import json
import struct
import zipfile
import zlib

from bot.events import Attachment


def as_file(document):
    return document if isinstance(document, bytes) else json.dumps(document).encode()


def attached(document, name="Harbour.json"):
    data = as_file(document)

    async def fetch():
        return data

    return Attachment(name, len(data), fetch)


def entry(name, keys, content="Some lore.", **more):
    return {"comment": name, "key": keys, "content": content, **more}


def world_info(*entries):
    return {"entries": {str(uid): {"uid": uid, **one} for uid, one in enumerate(entries)}}


def card(*entries, version=2, **character):
    book = {"character_book": {"name": "Harbour", "entries": list(entries)}} if entries else {}
    return {"spec": f"chara_card_v{version}", "data": {"name": "Mira", **book, **character}}


def chunk(kind, body=b""):
    return struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(kind + body))


def text_chunk(keyword, document):
    return chunk(b"tEXt", keyword + b"\0" + base64.b64encode(as_file(document)))


def png(*chunks):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
    pixel = chunk(b"IDAT", zlib.compress(b"\0\0"))
    return b"".join([b"\x89PNG\r\n\x1a\n", header, pixel, *chunks, chunk(b"IEND")])


def archive(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(output := io.BytesIO(), "w", method) as made:
        for name, document in files.items():
            made.writestr(zipfile.ZipInfo(name), as_file(document), method)
    return output.getvalue()
