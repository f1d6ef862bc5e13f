"""Refuses values that would load, but not as what the host meant."""

import re
from collections.abc import Iterable

from pydantic import SecretStr

from bot.config.sources.entries import Entry
from bot.config.sources.keys import Key, deepest
from bot.errors import InputError

_THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}\.\d\d0")
_COMMENT = "a # starts a comment, so the rest of the line is ignored"


def refuse_misreadings(entries: Iterable[Entry]) -> None:
    """Raise an `InputError` for the first value that has two meanings, or has lost a part."""
    for entry in entries:
        key = deepest(entry.path)
        if problem := _number_problem(key, entry) or _comment_problem(key, entry):
            raise InputError(f"{entry.origin}: in {key}, {problem}.")


def _number_problem(key: Key, entry: Entry) -> str:
    text = entry.value.strip() if isinstance(entry.value, str) else ""
    if key.type not in (int, float) or not _THOUSANDS.fullmatch(text):
        return ""
    if key.type is float and not _could_be(key, float(text) * 1000):
        return ""
    return "the dot is read as a decimal point: write thousands without it, or drop the last zeros"


def _could_be(key: Key, number: float) -> bool:
    """Return whether so large a number makes sense for a setting."""
    limits = [rule.le for rule in (key.field.metadata if key.field else ()) if hasattr(rule, "le")]
    return number <= min(limits) if limits else key.path[0] == "limits"


def _comment_problem(key: Key, entry: Entry) -> str:
    # People put a space after the # of a real comment, and none in "#general".
    for kept, comment in entry.comments:
        if comment[:1].strip() and _is_part_of_value(key, kept, comment):
            fix = "use ids, not names" if key.path[0] == "access" else "put the value in quotes"
            return f"{_COMMENT}: {fix}, or put a space after the # if it is a comment"
    emptied = entry.value == [] and entry.comments
    if emptied and key.path[-1] == "allow":
        return f"{_COMMENT}, and an empty list allows everyone: add an id, or remove the line"
    return ""


def _is_part_of_value(key: Key, kept: str, comment: str) -> bool:
    if key.path[0] == "personas" and key.path[-1] in ("instructions", "examples"):
        return True
    if key.is_list:
        return not kept or kept.endswith(",")
    if key.path == ("chat", "name") and comment[0].isdecimal():
        return True
    return key.type in (str, SecretStr) and not kept and " " not in comment
