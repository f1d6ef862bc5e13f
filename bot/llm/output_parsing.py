"""Finding the answer among what else a model writes: its thoughts, prose and code fences."""

import re
from collections.abc import Iterator
from contextlib import suppress

from pydantic import ValidationError

from bot.llm.model import ModelCutOffError, ModelMalformedError, Shape

_OPEN, _CLOSE = "<think>", "</think>"
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*(?:"|\Z)')


class ThoughtFilter:
    """Drops `<think>` blocks from a stream, wherever its chunks are cut."""

    def __init__(self) -> None:
        self._held = ""
        self._spoken = False

    def feed(self, chunk: str) -> str:
        """Return as much as is now known not to be a thought."""
        self._held += chunk
        said = ""
        while _OPEN in self._held:
            before, _, thought = self._held.partition(_OPEN)
            said += before
            _, closed, after = thought.partition(_CLOSE)
            self._held = after if closed else _OPEN + thought
            if not closed:
                break
        else:
            start = self._held.rfind("<")
            cut = start if start >= 0 and _OPEN.startswith(self._held[start:]) else len(self._held)
            said, self._held = said + self._held[:cut], self._held[cut:]
        self._spoken = self._spoken or bool(said.strip())
        return said

    def finish(self) -> str:
        """Return the rest. A tag left open in mid-answer was only a mention of the tag."""
        return self._held if self._spoken or not self._held.startswith(_OPEN) else ""


def read_json(text: str, shape: type[Shape]) -> Shape:
    """Return the longest JSON object in `text` that fits `shape`, and never a part of one."""
    for candidate in sorted(_outermost_objects(text), key=len, reverse=True):
        with suppress(ValidationError):
            return shape.model_validate_json(candidate)
    raise ModelMalformedError(
        "The model did not answer in the shape asked for: if this goes on, try a stronger one."
    )


def _outermost_objects(text: str) -> Iterator[str]:
    start = text.find("{")
    while start >= 0:
        if end := _end_of_object(text, start):
            yield text[start:end]
            start = text.find("{", end)
        elif _OBJECT_START.match(text, start):
            raise ModelCutOffError("The model's JSON stopped before its end: try again.")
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
