"""Formats each settings error as one sentence that gives its location but never its value."""

import re
from collections.abc import Iterable, Sequence

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from bot.config.sources.entries import Entry
from bot.config.sources.keys import Key, KeyPath, deepest, nearest
from bot.config.sources.variables import variable_for
from bot.errors import InputError

MOST_FAULTS = 10
LIKE_A_KEY = re.compile(r"[A-Za-z_. -]{1,32}")
"""Anything else may be a secret that was pasted in the wrong place."""
WORDING = {
    "bool_parsing": "must be true or false",
    "bool_type": "must be true or false",
    "dict_type": "must hold names, each on an indented line as `name: value`",
    "float_parsing": "must be a number",
    "float_type": "must be a number",
    "int_parsing": "must be a whole number",
    "int_type": "must be a whole number",
    "missing": "must be set too",
    "model_type": "must hold keys, each on an indented line as `key: value`",
    "string_type": "must be text, in quotes if it holds a colon or brackets",
    "tuple_type": "must be a list, such as [one, two]",
}


def refuse_unknown_keys(entries: Iterable[Entry]) -> None:
    """Raise an `InputError` if an entry names no setting."""
    unknown: dict[KeyPath, str] = {}
    for entry in entries:
        parent = deepest(entry.path)
        if parent.path != entry.path:
            wrong = entry.path[: len(parent.path) + 1]
            unknown.setdefault(wrong, f"{entry.origin}: {_unknown(entry, parent)}")
    if unknown:
        raise _listed(unknown.values())


def explained(error: ValidationError, entries: Sequence[Entry]) -> InputError:
    """Convert a validation error into a message for the host."""
    sentences: dict[KeyPath, str] = {}
    for details in error.errors(include_input=False, include_url=False):
        key = deepest(tuple(map(str, details["loc"])))
        sentence = f"{_origin(key.path, entries)}: {_describe(key, details).rstrip('.')}."
        sentences.setdefault(key.path, sentence)
    return _listed(sentences.values())


def _listed(sentences: Iterable[str]) -> InputError:
    return InputError("\n".join(list(sentences)[:MOST_FAULTS]))


def _unknown(entry: Entry, parent: Key) -> str:
    if not parent.is_group:
        return f"{parent} takes a {'list' if parent.is_list else 'single value'}, not keys."
    name = entry.path[len(parent.path)]
    wrong = ".".join((*parent.path, name)) if LIKE_A_KEY.fullmatch(name) else "this key"
    if (closest := nearest(entry.path)) is None:
        known = ", ".join(key.path[-1] for key in parent.children())
        return f"{wrong} is not a setting, so use one of {known}."
    if entry.variable:
        rest = entry.path[len(parent.path) + 1 :]
        return f"there is no such setting: did you mean {variable_for(closest.path + rest)}?"
    if closest.path[:-1] == parent.path:
        return f"{wrong} is not a setting: did you mean {closest}?"
    place = f"indented under {'.'.join(closest.path[:-1])}" if closest.path[1:] else "not indented"
    return f"{wrong} is not a setting: did you mean {closest.path[-1]}, {place}?"


def _origin(path: KeyPath, entries: Sequence[Entry]) -> str:
    """Return the origin of the entry closest to the error. On a tie the last applies."""

    def shared(entry: Entry) -> int:
        pairs = enumerate(zip(path, entry.path, strict=False))
        differing = (depth for depth, (ours, its) in pairs if ours.lower() != its.lower())
        return next(differing, min(len(path), len(entry.path)))

    given = [entry for entry in reversed(entries) if entry.value != ""]
    return max(given, key=shared).origin


def _describe(key: Key, details: ErrorDetails) -> str:
    if details["type"] in WORDING:
        return f"{key} {WORDING[details['type']]}"
    if details["type"] == "string_pattern_mismatch":
        return f"{key} must match the pattern {details['ctx']['pattern']}"
    message = re.sub(r"^\w+ should", "must", details["msg"].removeprefix("Value error, "))
    return f"{key} {message}" if re.match(r"(must|holds|is)\b", message) else f"in {key}, {message}"
