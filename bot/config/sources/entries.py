"""Raw values from files and variables, and how they merge into settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.config.sources.keys import KeyPath, deepest
from bot.errors import InputError
from bot.text.decoding import decode

FILE_BYTES = 2**20


@dataclass(frozen=True, slots=True)
class Entry:
    """One value, and where it was written."""

    path: KeyPath
    value: object = field(repr=False)
    origin: str
    """Such as "config.yaml, line 3" or "DISCORD_TOKEN"."""
    folder: Path
    """The base for relative paths."""
    variable: bool = False
    comments: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Each unquoted value or list item that a # follows, with the rest of that line."""


def merge(entries: Iterable[Entry]) -> dict[str, Any]:
    """Merge entries into a nested dict. Later ones win, and an empty value counts as unset."""
    tree: dict[str, Any] = {}
    for entry in entries:
        if entry.value == "" or (entry.value is None and not deepest(entry.path).takes_null):
            continue
        branch = tree
        for name in entry.path[:-1]:
            name = _matching_name(branch, name) if entry.variable else name
            if not isinstance(branch.get(name), dict):
                branch[name] = {}
            branch = branch[name]
        branch[entry.path[-1]] = _converted(entry)
    return tree


def _matching_name(branch: dict[str, Any], name: str) -> str:
    """Match a name in the file, whose case and hyphens a variable cannot express."""
    return next((known for known in branch if known.lower().replace("-", "_") == name), name)


def _converted(entry: Entry) -> object:
    key, value = deepest(entry.path), entry.value
    if not isinstance(value, str):
        return value
    if key.type is Path:
        return located(value, entry.folder)
    if key.is_list:
        items = [item.strip() for item in value.split(",") if item.strip()]
        no_ids = value.strip() and not items and key.path[-1] == "allow"
        return [value] if no_ids or any(" " in item for item in items) else items
    return value


def located(path: str, folder: Path) -> Path:
    """Expand `~` and resolve a path against `folder`."""
    try:
        return folder / Path(path.strip()).expanduser()
    except RuntimeError:
        return folder / path.strip()


def read_text(path: Path) -> str:
    """Return the file's text, detecting its encoding."""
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
