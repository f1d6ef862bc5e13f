"""Values on their way from a file or a variable into the settings."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.config.sources.keys import KeyPath, deepest
from bot.errors import InputError
from bot.text.decoding import decode


@dataclass(frozen=True, slots=True)
class Entry:
    """One value, and where it was written."""

    path: KeyPath
    value: object = field(repr=False)
    origin: str
    """Such as "config.yaml, line 3" or "DISCORD_TOKEN"."""
    folder: Path
    """What a relative path starts from."""
    variable: bool = False


def merge(entries: Iterable[Entry]) -> dict[str, Any]:
    """Nest the entries' values, of which the later wins. An empty value counts as unset."""
    tree: dict[str, Any] = {}
    for entry in entries:
        if entry.value == "" or (entry.value is None and not deepest(entry.path).takes_null):
            continue
        branch = tree
        for name in entry.path[:-1]:
            name = _as_spelt_in(branch, name) if entry.variable else name
            if not isinstance(branch.get(name), dict):
                branch[name] = {}
            branch = branch[name]
        branch[entry.path[-1]] = _shaped(entry)
    return tree


def _as_spelt_in(branch: dict[str, Any], name: str) -> str:
    """A variable cannot spell the case or the hyphens of a name in the file."""
    return next((known for known in branch if known.lower().replace("-", "_") == name), name)


def _shaped(entry: Entry) -> object:
    key, value = deepest(entry.path), entry.value
    if not isinstance(value, str):
        return value
    if key.type is Path:
        return located(value, entry.folder)
    if key.is_list:
        items = [item.strip() for item in value.split(",") if item.strip()]
        return [value] if any(" " in item for item in items) else items
    return value


def located(path: str, folder: Path) -> Path:
    """Return a path as typed, with `~` expanded and `folder` as its starting point."""
    try:
        return folder / Path(path.strip()).expanduser()
    except RuntimeError:
        return folder / path.strip()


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
