"""Reads attachments from disk, and saves files from the bot."""

import os
import re
from itertools import count
from pathlib import Path

from bot.answers import File
from bot.errors import InputError
from bot.events import Attachment


def attachment_at(typed: str) -> Attachment:
    """Return the file at a path that was typed, quoted, or dragged into the window."""
    bare = typed.strip().strip("\"'“”")
    spellings = (os.path.expanduser(text) for text in (bare, re.sub(r"\\(\W)", r"\1", bare)))  # noqa: PTH111
    path = next((Path(text) for text in spellings if os.path.isfile(text)), None)  # noqa: PTH113
    if path is None:
        raise InputError(f"There is no file at {bare[:300]}. Check the path.")

    async def fetch() -> bytes:
        try:
            return path.read_bytes()
        except OSError as error:
            raise InputError(f"{path} cannot be read ({error.strerror}).") from None

    return Attachment(path.name, path.stat().st_size, fetch)


def save(file: File, folder: Path) -> Path:
    """Write the file under an unused name, readable only by its owner."""
    name = Path(re.sub(r"[^\w.-]+", "_", file.name).strip(".")[-60:] or "wellkept")
    numbered = (f"{name.stem}-{number}{name.suffix}" if number > 1 else name for number in count(1))
    path = next(folder / free for free in numbered if not os.path.lexists(folder / free))
    try:
        path.touch(mode=0o600, exist_ok=False)
        path.write_bytes(file.data)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Start the chat in another folder."
        ) from None
    return path
