"""Reads JSON files of any size, one item at a time. Call these inside `refusing_damage`."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import ijson

from adapters.exports.files import ExportFile
from bot.errors import InputError
from bot.text.cleaning import one_line

WHOLE_BYTES = 2**20
"""A file up to this size is parsed in one go, which is several times faster."""
ITEM_CHARACTERS = 50_000_000
DEPTH_LIMIT = 200
_DEPTH_CHANGE = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE)


def items(file: ExportFile, key: str = "") -> Iterator[Any]:
    """Yield the items of the file's list, or of the list under one key of its object."""
    if file.size <= WHOLE_BYTES:
        with file.open() as small:
            data = small.read()
        whole = json.loads(data.decode(file.encodings.of(data)))
        found = whole[key] if key else whole
        if not isinstance(found, list):
            raise TypeError(file.name)
        yield from found
        return
    with _text(file) as text:
        stream = _Stream(file, text)
        for item in ijson.items(ijson.parse(stream.events()), f"{key}.item" if key else "item"):
            stream.unparsed = 0
            yield item


def value(file: ExportFile, key: str = "") -> Any:
    """Return the whole file, or what is under one key of its object."""
    with _text(file) as text:
        found = ijson.items(ijson.parse(_Stream(file, text).events()), key)
        if key:
            return next(iter(found), None)
        (whole,) = found
        return whole


def records(file: ExportFile) -> Iterator[Any]:
    """Yield the objects of the file's list, or its only object."""
    is_list, _ = opening(file, bool)
    yield from items(file) if is_list else [value(file)]


def lines(file: ExportFile) -> Iterator[Any]:
    """Yield the value on each line of a JSON Lines file."""
    with _text(file) as text:
        while line := text.readline(ITEM_CHARACTERS):
            if line.strip():
                yield json.loads(line)


def opening(file: ExportFile, is_enough: Callable[[set[str]], object]) -> tuple[bool, set[str]]:
    """Return whether the file is a list, and enough keys of its first object, if it is JSON."""
    is_list, keys, depth = False, set(), 0
    with suppress(ijson.JSONError, ValueError, InputError), _text(file) as text:
        for event, found in _Stream(file, text).events():
            is_list = is_list or (event == "start_array" and depth == 0)
            depth += _DEPTH_CHANGE.get(event, 0)
            if event == "map_key" and depth == 1 + is_list:
                keys.add(found)
                if is_enough(keys):
                    break
            if depth <= is_list and event != "start_array":
                break
    return is_list, keys


@contextmanager
def _text(file: ExportFile) -> Iterator[TextIO]:
    with file.open() as stream:
        start = stream.read(WHOLE_BYTES)
        stream.seek(0)
        yield io.TextIOWrapper(stream, file.encodings.of(start))


class _Stream:
    """Feeds ijson, which takes only UTF-8 and sets no limit on an item's size or depth."""

    def __init__(self, file: ExportFile, text: TextIO) -> None:
        self._file = file
        self._text = text
        self.unparsed = 0

    def events(self) -> Iterator[tuple[str, Any]]:
        depth = 0
        for event in ijson.basic_parse(self):
            depth += _DEPTH_CHANGE.get(event[0], 0)
            if depth > DEPTH_LIMIT:
                raise RecursionError
            yield event

    def read(self, size: int) -> bytes:
        parts = [self._text.read(size)]
        # End the chunk outside any escape, so that a pair is seen whole.
        while "\\" in parts[-1][-12:] and len(parts) * 12 < ITEM_CHARACTERS:
            parts.append(self._text.read(12))
        chunk = "".join(parts)
        self.unparsed += len(chunk)
        if self.unparsed > ITEM_CHARACTERS:
            raise InputError(
                f"{one_line(self._file.name)} has an entry of more than {ITEM_CHARACTERS:,} "
                "characters, so nothing was imported. Remove that entry."
            )
        # Half of an emoji is legal JSON, which ijson rejects.
        return _ESCAPES.sub(r"\1", chunk).encode()
