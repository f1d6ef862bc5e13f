"""Reads a SillyTavern chat: a header line, then a message on each line."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, tzinfo
from hashlib import blake2b
from itertools import islice

from pydantic import TypeAdapter

from adapters.exports import json_files
from adapters.exports.fields import Record, Text, Time
from adapters.exports.files import ExportFile, damaged
from adapters.exports.personal import OWNER, assistant, in_order
from bot.events import Post
from bot.importing.contents import Entry, ExportedChannel, LeftOut

_LOCAL_FORMATS = ("%B%d,%Y%I:%M%p", "%Y-%m-%d@%Hh%Mm%Ss", "%Y-%m-%d@%Hh%Mm%Ss%fms")
_TIME: TypeAdapter[datetime] = TypeAdapter(Time)


class _Line(Record):
    name: Text = ""
    is_user: bool | None = None
    is_system: bool | None = None
    mes: str | None = None
    send_date: Text = ""
    create_date: Text = ""


def read_sillytavern(file: ExportFile, zone: tzinfo) -> Iterator[Entry | LeftOut]:
    """`zone` is for the times that the file gives without one."""
    first_two = map(_Line.model_validate, islice(json_files.lines(file), 2))
    key = _digest([(line.create_date, line.name, line.send_date) for line in first_two])
    chat = ExportedChannel(f"sillytavern:{key}", file.path.stem)
    yield from in_order(chat, _posts(file, zone))


def _posts(file: ExportFile, zone: tzinfo) -> Iterator[Post | LeftOut]:
    # There are no ids. One that ignores the text stays the same after an edit or a swipe.
    repeats: Counter[tuple[str, str]] = Counter()
    date = ""
    for number, line in enumerate(map(_Line.model_validate, json_files.lines(file)), 1):
        date = line.send_date or date or line.create_date
        repeats[line.name, date] += 1
        if line.mes is None:
            continue
        if line.is_system:
            yield LeftOut("hidden messages and notices")
            continue
        try:
            sent_at = _time_of(date, zone)
        except ValueError:
            raise damaged(file, f"line {number} has no date that can be read") from None
        author = (
            replace(OWNER, name=line.name or OWNER.name) if line.is_user else assistant(line.name)
        )
        yield Post(_digest([line.name, date, repeats[line.name, date]]), author, line.mes, sent_at)


def _time_of(date: str, zone: tzinfo) -> datetime:
    for pattern in _LOCAL_FORMATS:
        with suppress(ValueError):
            local = datetime.strptime(re.sub(r"\s", "", date), pattern).replace(tzinfo=zone)
            return _TIME.validate_python(local)
    return _TIME.validate_python(date)


def _digest(parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=12).hexdigest()
