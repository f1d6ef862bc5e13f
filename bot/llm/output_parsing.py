"""Extracts the JSON from a model's output, ignoring prose and code fences."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from bot.llm.model import ModelCutOffError, ModelMalformedError, Shape

_TOKEN = re.compile(r'[{}\[\]]|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_START = re.compile(r"\{|\[(?=\s*[{\]])")
_SURE_START = re.compile(r'(?:\[\s*)?\{\s*(?:"|\Z)')


def read_json(text: str, shape: type[Shape]) -> Shape:
    """Return the longest top-level JSON value in `text` that matches `shape`."""
    for value in sorted(_outermost_values(text), key=len, reverse=True):
        for candidate in _readings(value, shape):
            with suppress(ValidationError):
                answer = shape.model_validate_json(candidate)
                # If every field has a default, any other object would pass for an empty answer.
                if answer.model_fields_set or '"' not in candidate:
                    return answer
    raise ModelMalformedError(
        "The model answered in the wrong format: if this keeps happening, try a stronger model."
    )


def _readings(value: str, shape: type[Shape]) -> Iterator[str]:
    """Allow for a model that leaves out the object around a list, or puts a list around it."""
    is_list = value.startswith("[")
    if not is_list:
        yield value
    if len(shape.model_fields) == 1:
        yield f'{{"{next(iter(shape.model_fields))}": {value if is_list else f"[{value}]"}}}'
    if is_list:
        yield value[1:-1]


def _outermost_values(text: str) -> Iterator[str]:
    found = _START.search(text)
    while found:
        if end := _end_of_value(text, found.start()):
            yield text[found.start() : end]
            found = _START.search(text, end)
        elif _SURE_START.match(text, found.start()):
            raise ModelCutOffError("The model's JSON was cut off: try again.")
        else:
            found = _SURE_START.search(text, found.end())


def _end_of_value(text: str, start: int) -> int | None:
    depth, steps = 0, {"{": 1, "}": -1} if text[start] == "{" else {"[": 1, "]": -1}
    for token in _TOKEN.finditer(text, start):
        depth += steps.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None
