"""Reads a file of settings as text."""

from pathlib import Path

from bot.errors import InputError
from bot.text.decoding import decode

FILE_BYTES = 2**20


def read_text(path: Path) -> str:
    """Return the file's text, however it was saved."""
    try:
        with path.open("rb") as file:
            data = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}): check the path.") from None
    if len(data) > FILE_BYTES:
        raise InputError(f"{path} is over the limit of 1 MB: check that it is the right file.")
    if (text := decode(data)) is None:
        raise InputError(f"{path} is not text: save it as plain text, in UTF-8.")
    return text
