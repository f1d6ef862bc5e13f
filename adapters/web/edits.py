"""Finds the fields of a form that the person changed.

A page can stay open while the same thing is changed in Slack or in another tab. So a form carries
a digest of each value that it showed, and a field that still has that value is not saved.
"""

from collections.abc import Mapping
from hashlib import sha256
from typing import TypeVar

from bot.text.cleaning import storable

Value = TypeVar("Value")


def digests(values: Mapping[str, object]) -> str:
    """Return the value of a form's hidden `shown` field."""
    return " ".join(_digest(name, value) for name, value in values.items())


def edited(shown: str, values: Mapping[str, Value]) -> dict[str, Value]:
    """Return the submitted values that differ from those shown. With none shown, that is all."""
    before = shown.split()
    return {name: value for name, value in values.items() if _digest(name, value) not in before}


def _digest(name: str, value: object) -> str:
    # A browser changes line breaks, and sends ticked boxes in the order of the page.
    parts = sorted(map(str, value)) if isinstance(value, list) else [str(value)]
    lines = [storable(part).splitlines() for part in parts]
    return sha256(ascii((name, lines)).encode()).hexdigest()[:16]
