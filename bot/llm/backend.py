"""The interface between the shared model client and each provider's backend."""

import json
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import httpx2
from pydantic import BaseModel

from bot.llm.model import ModelUnavailableError, Prompt, Tool, Usage
from bot.llm.selection import Choice
from bot.llm.web import WebAccess

Json = dict[str, Any]
StopReason = Literal["done", "length", "refusal", "early", "paused"]
NO_TEXT = "(no text)"
"""Placeholder for servers that require a user message when there is none."""


@dataclass(slots=True)
class ToolCall:
    """A tool call requested by the model, and its result."""

    id: str = ""
    name: str = ""
    arguments: str = ""
    result: str = ""
    failed: bool = False
    echo: Json = field(default_factory=dict)
    """Fields to send back with the call, such as Gemini's thought signature."""

    @property
    def input(self) -> Json:
        """The parsed arguments, or `{}`. Servers reject invalid ones, even from their own model."""
        return parse_object(self.arguments) or {}


@dataclass(slots=True)
class ModelAnswer:
    """An answer, filled in as it streams so that a broken stream still reports usage."""

    text: str = ""
    calls: dict[int, ToolCall] = field(default_factory=dict)
    blocks: dict[int, Json] = field(default_factory=dict)
    """Claude's content blocks, which must be sent back unchanged with a tool's result."""
    echo: Json = field(default_factory=dict)
    """The reasoning that DeepSeek and OpenRouter need back with a tool's result."""
    stop_reason: StopReason = "early"
    usage: Usage | None = None
    has_reasoning_field: bool = False
    """The server sends reasoning apart from the text."""


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """A prompt, with the answers so far that called tools or were paused."""

    prompt: Prompt
    shape: type[BaseModel] | None = None
    tools: Sequence[Tool] = ()
    rounds: tuple[ModelAnswer, ...] = ()
    must_answer: bool = False
    """The model has used up its calls."""
    without: frozenset[str] = frozenset()
    """Features that this server has rejected."""
    web: WebAccess | None = None


class RejectedError(Exception):
    """A server's error. `words` may quote the prompt or the key: never show or log it."""

    def __init__(self, status: int, words: str, *, in_stream: bool = False) -> None:
        super().__init__(status)
        self.worth_retrying = in_stream and (status in (200, 429) or status >= 500)
        """The SDKs retry an overload themselves, but not one that comes inside a stream."""
        self.status = status
        self.words = words.lower()


class Backend(Protocol):
    """A connection to a model. Raises `RejectedError`, `ConnectionError` or a `ModelError`."""

    choice: Choice
    """The model in use, which for the local default may be the fallback."""

    def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        """Yield the answer's text, and record everything else in `answer`."""

    async def check(self) -> None:
        """Check that the model is available."""

    async def close(self) -> None:
        """Release connections and memory."""


@contextmanager
def well_formed() -> Iterator[None]:
    """Raise a `ModelError` if a response cannot be parsed. The SDKs do not validate it."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelUnavailableError(
            "The model server's answer could not be read: check that base_url points to its API."
        ) from None


def parse_object(text: str) -> Json | None:
    """Return the JSON object that `text` holds, or None if it holds anything else."""
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def estimate_tokens(characters: int) -> int:
    """Estimate the billed tokens when the server sent no count."""
    return -(-characters // 4)


TIMEOUT = httpx2.Timeout(None, connect=10)
"""The caller enforces the deadline for the whole answer."""
LIMITS = httpx2.Limits(max_connections=1000, keepalive_expiry=60)
"""With the default of five seconds, nearly every turn of a chat would wait for a TLS handshake."""
