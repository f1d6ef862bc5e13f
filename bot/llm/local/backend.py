"""Asking the local model, in ways that keep a small one on the rails."""

from collections.abc import AsyncGenerator
from typing import Any

from bot.llm.backend import ModelAnswer, ModelRequest
from bot.llm.chat_answer import read_chunks
from bot.llm.chat_request import chat_request
from bot.llm.local.engine import Engine
from bot.llm.selection import Choice

# Small models ramble when warm, and repeat themselves when cold.
_SMALL_REPLY_SAMPLING = {"temperature": 0.2, "repeat_penalty": 1.1}
# That penalty would turn them from a name that they have just been given.
_SMALL_COPYING_SAMPLING = {"temperature": 0.1}
# At temperature 0 a model that starts to repeat itself never stops, so the grammar stops it.
_BOUNDS = {"string": ("maxLength", 800), "array": ("maxItems", 12)}


class LocalBackend:
    """The `Backend` for one role on a loaded engine."""

    def __init__(self, choice: Choice, engine: Engine) -> None:
        self.choice = choice
        self._engine = engine

    def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        """Yield the text of one answer, and note all else about it in `answer`."""
        body = chat_request(request, self.choice)
        if "response_format" in body:
            _bound(body["response_format"])
        if self.choice.traits.small and not request.shape:
            body |= _SMALL_COPYING_SAMPLING if request.prompt.copying else _SMALL_REPLY_SAMPLING
        return read_chunks(self._engine.chunks(body), body, answer)

    async def check(self) -> None:
        """Do nothing more: loading the model was the proof."""

    async def close(self) -> None:
        """Leave the engine, which is shared, to whoever made it."""


def _bound(schema: Any) -> None:
    if isinstance(schema, dict):
        for kind, (keyword, most) in _BOUNDS.items():
            if schema.get("type") == kind:
                schema[keyword] = min(schema.get(keyword, most), most)
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            _bound(inner)
