"""Parses JSON within limits, and reads its values leniently, as many tools' exports require."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from bot.chips.validation import ORDER_LIMIT, keywords_in
from bot.errors import InputError
from bot.lorebooks.book import cut_short

DEPTH_LIMIT = 64
CONTAINERS_LIMIT = 500_000
VALUES_LIMIT = 3_000_000

_SWITCHES = {
    **dict.fromkeys(["true", "yes", "y", "on", "1", "x"], True),
    **dict.fromkeys(["false", "no", "n", "off", "0"], False),
}


def parsed(text: str) -> object:
    if text.count("{") + text.count("[") > CONTAINERS_LIMIT or text.count(",") > VALUES_LIMIT:
        raise InputError("The file has too many values for a lorebook. Split it.")
    try:
        # Without a Python hook, the C parser would keep the GIL for the whole file.
        document = json.loads(text, strict=False, object_hook=lambda found: found)
    except json.JSONDecodeError as error:
        raise _input_error(error) from None
    except ValueError:
        raise InputError("The file holds a number of thousands of digits. Correct it.") from None
    except RecursionError:
        raise _too_deep() from None
    _check_depth(document)
    return document


@dataclass(frozen=True, slots=True)
class Fields:
    """An object's values. One that is missing, null or of no usable type reads as the default."""

    values: Mapping[str, object]

    @classmethod
    def of(cls, value: object) -> "Fields":
        return cls(value if isinstance(value, dict) else {})

    def has(self, *names: str) -> bool:
        return any(name in self.values for name in names)

    def part(self, name: str) -> "Fields":
        return Fields.of(self.values.get(name))

    def text(self, name: str) -> str:
        return _text(self.values.get(name))

    def texts(self, name: str) -> tuple[str, ...]:
        """Read a list of texts, or one text with commas."""
        value = self.values.get(name)
        return tuple(map(_text, value)) if isinstance(value, list) else keywords_in(_text(value))

    def switch(self, name: str, default: bool = False) -> bool:
        value = self.values.get(name)
        if isinstance(value, bool):
            return value
        return _SWITCHES.get(_text(value).strip().lower(), default)

    def number(self, name: str) -> int | None:
        if text := self.text(name):
            with suppress(ValueError, OverflowError):
                return max(-ORDER_LIMIT, min(round(float(text)), ORDER_LIMIT))
        return None


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return str(value) if type(value) in (int, float) else ""


def _input_error(error: json.JSONDecodeError) -> InputError:
    rest = error.doc[error.pos :]
    stops_early = "}" not in rest and "]" not in rest and error.msg != "Extra data"
    if stops_early or error.msg.startswith("Unterminated"):
        return cut_short()
    return InputError(
        f"The file is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
        "Correct that, or export it again."
    )


def _check_depth(document: object) -> None:
    level = [document] if isinstance(document, dict | list) else []
    for _ in range(DEPTH_LIMIT):
        level = [
            value
            for container in level
            for value in (container.values() if isinstance(container, dict) else container)
            if isinstance(value, (dict, list))
        ]
    if level:
        raise _too_deep()


def _too_deep() -> InputError:
    return InputError(
        f"The file is nested more than {DEPTH_LIMIT} levels deep, so it is not a lorebook."
    )
