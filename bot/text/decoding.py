"""Decodes files of unknown encoding."""

import codecs
import re

# UTF-32 comes first, as its little-endian mark begins with that of UTF-16.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
LEGACY = ["cp932", "gb18030", "cp949", "big5", "euc_jp", "cp1251", "cp1253", "cp1255", "cp1256"]
SAMPLE_BYTES = 8192
CONTROLS = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
NON_ASCII_WORD = re.compile(rb"[\x80-\xff]{3,}")
NON_ASCII = re.compile(rb"[\x80-\xff]")


def decode(data: bytes) -> str | None:
    """Return the text with no byte order mark and plain line ends, or None if it is binary."""
    text = data.decode(encoding_of(data), "replace")
    sample = text[:SAMPLE_BYTES]
    if "\0" in text or len(CONTROLS.findall(sample)) > 3 + len(sample) / 50:
        return None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def encoding_of(data: bytes) -> str:
    return wide_or_marked(data) or ("utf-8" if _mostly_utf8(data) else _legacy(data))


def wide_or_marked(head: bytes) -> str | None:
    """Detect the encoding from a byte order mark, or from the zero bytes of UTF-16."""
    for mark, name in MARKS:
        if head.startswith(mark):
            return name
    sample = head[:SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 8 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _mostly_utf8(data: bytes) -> bool:
    """Tolerate a few broken characters, as in a truncated file."""
    broken = len(data) - len(data.decode("utf-8", "ignore").encode())
    return not broken or broken < len(NON_ASCII.findall(data)) / 5


def _legacy(data: bytes) -> str:
    """Recognise Western text by its isolated accents, which detectors misjudge. Detect the rest."""
    unusual = b"\n".join(line for line in data.splitlines() if not line.isascii())[:SAMPLE_BYTES]
    in_words = sum(map(len, NON_ASCII_WORD.findall(unusual)))
    if in_words < len(NON_ASCII.findall(unusual)) / 5:
        return "cp1252"
    from charset_normalizer import from_bytes

    whole_lines = unusual.rpartition(b"\n")[0] if len(unusual) == SAMPLE_BYTES else unusual
    match = from_bytes(whole_lines or data, cp_isolation=LEGACY).best()
    return match.encoding if match else "cp1252"
