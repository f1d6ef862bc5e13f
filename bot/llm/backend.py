"""One request and its answer: the seam between what all models share and how each is reached."""

import json
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import httpx2
from pydantic import BaseModel

from bot.llm.model import ModelUnavailableError, Prompt, Tool, Usage
from bot.llm.selection import Choice

Json = dict[str, Any]
StopReason = Literal["done", "length", "refusal", "early"]
NO_TEXT = "(no text)"
"""Stands where a server demands words from the user and there are none."""


@dataclass(slots=True)
class ToolCall:
    """The model's wish to run a tool, and then what came of it."""

    id: str = ""
    name: str = ""
    arguments: str = ""
    result: str = ""
    failed: bool = False
    echo: Json = field(default_factory=dict)
    """What the server wants back with the call. Gemini signs its thoughts there."""

    @property
    def input(self) -> Json:
        """The arguments as an object. A server rejects broken ones, even from its own model."""
        try:
            parsed = json.loads(self.arguments)
        except ValueError:
            return {}
        return parsed if isinstance(parsed, dict) else {}


@dataclass(slots=True)
class ModelAnswer:
    """Filled in as the stream arrives, so that a broken one still shows what was billed."""

    text: str = ""
    calls: dict[int, ToolCall] = field(default_factory=dict)
    blocks: dict[int, Json] = field(default_factory=dict)
    """Claude's own form of the answer, which must go back untouched with a tool's result."""
    echo: Json = field(default_factory=dict)
    """The thoughts that DeepSeek and OpenRouter want back with a tool's result."""
    stop_reason: StopReason = "early"
    usage: Usage | None = None


@dataclass(frozen=True, slots=True)
class ModelRequest:
    """A prompt, with the answers so far that called tools."""

    prompt: Prompt
    shape: type[BaseModel] | None = None
    tools: Sequence[Tool] = ()
    rounds: tuple[ModelAnswer, ...] = ()
    must_answer: bool = False
    """The model has used up its calls."""
    without: frozenset[str] = frozenset()
    """Features that this server has rejected."""


class RejectedError(Exception):
    """A server's error. Its words may quote the prompt or the key: never show or log them."""

    def __init__(self, status: int, words: str, *, in_stream: bool = False) -> None:
        super().__init__(status)
        self.worth_retrying = in_stream and (status in (200, 429) or status >= 500)
        """The SDKs retry an overload themselves, but not one that comes inside a stream."""
        self.status = status
        self.words = words.lower()


class Backend(Protocol):
    """A way to reach a model. It raises `RejectedError`, `ConnectionError` or a `ModelError`."""

    choice: Choice
    """The model that really answers, which for the local default may be its stand-in."""

    def ask(self, request: ModelRequest, answer: ModelAnswer) -> AsyncGenerator[str]:
        """Yield the text of one answer, and note all else about it in `answer`."""

    async def check(self) -> None:
        """Prove that the model is there."""

    async def close(self) -> None:
        """Release connections and memory."""


@contextmanager
def well_formed() -> Iterator[None]:
    """Turn a failure to read a server's answer, which the SDKs do not validate, into an error."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ModelUnavailableError(
            "The model server's answer could not be read: check that base_url is that of its API."
        ) from None


def estimate_tokens(characters: int) -> int:
    """Guess at what was billed, for an answer whose count never came."""
    return -(-characters // 4)


TIMEOUT = httpx2.Timeout(None, connect=10)
"""The caller keeps the deadline of the whole answer."""
LIMITS = httpx2.Limits(max_connections=1000, keepalive_expiry=60)
"""With the default of five seconds, nearly every turn of a chat would wait for a TLS handshake."""
