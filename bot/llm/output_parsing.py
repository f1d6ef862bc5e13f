"""Extracts the answer from a model's output, ignoring reasoning, prose and code fences."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from bot.llm.model import ModelCutOffError, ModelMalformedError, Shape

_OPEN, _CLOSE = "<think>", "</think>"
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*(?:"|\Z)')


class ThoughtFilter:
    """Drops `<think>` blocks from a stream, even if a tag spans chunks."""

    def __init__(self) -> None:
        self._buffer = ""
        self._has_text = False

    def feed(self, chunk: str) -> str:
        """Return the text that is now known to be outside a `<think>` block."""
        self._buffer += chunk
        text = ""
        while _OPEN in self._buffer:
            before, _, thought = self._buffer.partition(_OPEN)
            text += before
            _, closed, after = thought.partition(_CLOSE)
            self._buffer = after if closed else _OPEN + thought
            if not closed:
                break
        else:
            start = self._buffer.rfind("<")
            cut = (
                start
                if start >= 0 and _OPEN.startswith(self._buffer[start:])
                else len(self._buffer)
            )
            text, self._buffer = text + self._buffer[:cut], self._buffer[cut:]
        self._has_text = self._has_text or bool(text.strip())
        return text

    def finish(self) -> str:
        """Return the rest. A tag left open in mid-answer is treated as ordinary text."""
        return self._buffer if self._has_text or not self._buffer.startswith(_OPEN) else ""


def read_json(text: str, shape: type[Shape]) -> Shape:
    """Return the longest top-level JSON object in `text` that matches `shape`."""
    for candidate in sorted(_outermost_objects(text), key=len, reverse=True):
        with suppress(ValidationError):
            return shape.model_validate_json(candidate)
    raise ModelMalformedError(
        "The model answered in the wrong format: if this keeps happening, try a stronger model."
    )


def _outermost_objects(text: str) -> Iterator[str]:
    start = text.find("{")
    while start >= 0:
        if end := _end_of_object(text, start):
            yield text[start:end]
            start = text.find("{", end)
        elif _OBJECT_START.match(text, start):
            raise ModelCutOffError("The model's JSON was cut off: try again.")
        else:
            following = _OBJECT_START.search(text, start)
            start = following.start() if following else -1


def _end_of_object(text: str, start: int) -> int | None:
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None
