"""Turns bytes into text. chardet names the encoding, unless the user does."""

import re
from typing import NamedTuple

from bot.errors import InputError
from bot.text.cleaning import listed, one_line, shortened

_UNMARKED = ["utf-16-le", "utf-16-be"]
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32", *_UNMARKED]
LEGACY = [
    *(f"cp{number}" for number in (874, 932, 949, *range(1250, 1259))),
    *("big5", "euc_jp", "gb18030", "iso8859-2", "koi8-r", "koi8-u"),
]
"""Those still in use. Given all that it knows, chardet takes short texts for rare code pages."""
SAMPLE_BYTES = 8192
CONTROLS = re.compile(r"[\x01-\x08\x0e-\x1a\x1c-\x1f]")


class Decoded(NamedTuple):
    """Text with no byte order mark, and with plain line ends."""

    text: str
    guessed: str = ""
    """The encoding, if it may be wrong. Tell the user, with `guess_warning`."""


def read_text(data: bytes, encoding: str = "") -> Decoded | None:
    """Decode a file, or return None if it is binary. Raise `InputError` for a wrong `encoding`."""
    used = checked_encoding(encoding) or encoding_of(data)
    try:
        # Almost any bytes can pass for UTF-16 with no byte order mark, so that must fit exactly.
        text = data.decode(used, "strict" if encoding or used in _UNMARKED else "replace")
    except UnicodeError:
        if not encoding:
            return None
        raise InputError(f"The file is not in {used}. Name another encoding, or none.") from None
    sample = text[:SAMPLE_BYTES]
    if "\0" in text or len(CONTROLS.findall(sample)) > 3 + len(sample) / 50:
        return None
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, "" if encoding or used in UNICODE else used)


def decode(data: bytes) -> str | None:
    """Return the text alone, for a caller that makes no report."""
    decoded = read_text(data)
    return decoded.text if decoded else None


def encoding_of(data: bytes) -> str:
    """Return the likeliest encoding. Bytes that suggest none count as UTF-8."""
    if data.isascii() and b"\0" not in data:  # Loading chardet would slow every start by 0.1 s.
        return "utf-8"
    import chardet

    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*UNICODE, *LEGACY, "ascii"],
        compat_names=False,
    )["encoding"]
    return "utf-8" if found is None or found == "ascii" else found


def wide_or_marked(head: bytes) -> str | None:
    """Return the encoding of a stream that is UTF-16, UTF-32 or has a byte order mark."""
    found = encoding_of(head)
    return found if found in UNICODE and found != "utf-8" else None


def checked_encoding(name: str) -> str:
    """Return the name that a user gave, if any. Raise `InputError` if it is not an encoding."""
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise InputError(
            f'"{shortened(one_line(name), 40)}" is not an encoding that I know. '
            "Try a name such as utf-8, cp1250 or shift_jis."
        ) from None
    return name


def guess_warning(*encodings: str, option: str = "--encoding NAME") -> str:
    """Return the line of a report that names the guessed encodings, or "" if there are none."""
    guessed = sorted(set(filter(None, encodings)))
    if not guessed:
        return ""
    return (
        f"The text is not UTF-8, so I guessed {listed([*guessed])}. "
        f"If letters look wrong, save it as UTF-8, or import it with {option}."
    )
