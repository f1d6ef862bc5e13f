"""File names that every system accepts, and paths that stay inside their folder."""

import re
import unicodedata
from datetime import date
from itertools import count
from pathlib import Path

from bot.errors import InputError

TITLE_CHARACTERS = 10
FOLDER_CHARACTERS = 50

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]')
_INVISIBLE = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}
# Windows takes these for devices, whatever follows a dot.
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)", re.IGNORECASE)


class FileNames:
    """Makes file names unique within a folder, ignoring case."""

    def __init__(self, *taken: str) -> None:
        self._taken = set(map(comparable, taken))

    def for_folder(self, name: str) -> str:
        return self._unique(_safe(name, FOLDER_CHARACTERS), "")

    def for_note(self, title: str, day: date) -> str:
        return self._unique(f"{_safe(title, TITLE_CHARACTERS)}_{day}", ".txt")

    def _unique(self, stem: str, suffix: str) -> str:
        names = (f"{stem}{f'_{number}' if number > 1 else ''}{suffix}" for number in count(1))
        name = next(name for name in names if comparable(name) not in self._taken)
        self._taken.add(comparable(name))
        return name


def comparable(name: str) -> str:
    """Return the form in which Windows or macOS would find two names the same."""
    return unicodedata.normalize("NFC", name.upper().casefold())


def inside(folder: Path, path: str) -> Path:
    """Resolve a path, and reject one that leaves the folder, even through a symlink."""
    parts = path.split("/")
    if parts[0] and ".." not in parts and ":" not in path:
        file = folder.joinpath(*parts)
        if file.resolve().is_relative_to(folder.resolve()):
            return file
    raise InputError(
        f'The path "{path}" leads out of {folder}. '
        'Put the file in a chat\'s folder, and name it as in "chat/note.txt".'
    )


def _safe(text: str, length: int) -> str:
    start = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", text).strip()[:length])
    name = "".join("_" if unicodedata.category(char) in _INVISIBLE else char for char in start)
    name = re.sub(r"^[\s.]+|[\s.]+$", "", name) or "untitled"
    return f"_{name}" if _DEVICE.match(name) else name
