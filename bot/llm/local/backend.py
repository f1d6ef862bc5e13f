"""The local model's backend, with sampling and length limits suited to small models."""

from collections.abc import AsyncGenerator
from typing import Any

from bot.llm.backend import ModelAnswer, ModelRequest
from bot.llm.chat_answer import read_chunks
from bot.llm.chat_request import chat_request
from bot.llm.local.engine import Engine
from bot.llm.selection import Choice
from bot.llm.thoughts import ThoughtHider

# Small models ramble at a high temperature, and repeat themselves at a low one.
_SMALL_REPLY_SAMPLING = {"temperature": 0.2, "repeat_penalty": 1.1}
# The repeat penalty would stop them from copying a name out of the prompt.
_SMALL_COPYING_SAMPLING = {"temperature": 0.1}
# At temperature 0 a model that starts to repeat itself never stops, so the grammar stops it.
_SCHEMA_LIMITS = {"string": ("maxLength", 800), "array": ("maxItems", 12)}


class LocalBackend:
    """The `Backend` for one role on a loaded engine."""

    def __init__(self, choice: Choice, engine: Engine) -> None:
        self.choice = choice
        self._engine = engine
        self._thoughts = ThoughtHider(choice.name)

    def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        body = chat_request(request, self.choice)
        if "response_format" in body:
            _add_limits(body["response_format"])
        if self.choice.traits.small and not request.shape:
            body |= _SMALL_COPYING_SAMPLING if request.prompt.copying else _SMALL_REPLY_SAMPLING
        return self._thoughts.filtered(read_chunks(self._engine.chunks(body), body, answer), answer)

    async def check(self) -> None:
        """Do nothing: loading the model was the check."""

    async def close(self) -> None:
        """Do nothing: the engine is shared, and its creator closes it."""


def _add_limits(schema: Any) -> None:
    if isinstance(schema, dict):
        for kind, (keyword, limit) in _SCHEMA_LIMITS.items():
            if schema.get("type") == kind:
                schema[keyword] = min(schema.get(keyword, limit), limit)
        schema = list(schema.values())
    if isinstance(schema, list):
        for inner in schema:
            _add_limits(inner)
