"""The provider-independent interface to a language model."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel

from bot.errors import WellkeptError
from bot.llm.web import WebAccess

Shape = TypeVar("Shape", bound=BaseModel)
Role = Literal["user", "assistant"]


@dataclass(frozen=True, slots=True)
class Media:
    """A JPEG, PNG, GIF, WebP or PDF, whose type was read from its bytes."""

    name: str
    media_type: str
    data: bytes = field(repr=False)


class Line(NamedTuple):
    """One message of a prompt. Consecutive messages may share a role."""

    role: Role
    text: str


@dataclass(frozen=True, slots=True)
class Prompt:
    """A request, with its most stable parts first so that the provider's cache hits."""

    system: tuple[str, ...]
    lines: tuple[Line, ...]
    """Append-only between turns, and ends with the user. The cache breakpoint follows it."""
    context: str = ""
    """Text for this turn only. It joins the last user message, after the breakpoint."""
    media: tuple[Media, ...] = ()
    """Files for this turn only, placed with the context."""
    copying: bool = False
    """The answer is in the prompt, so repeating its words must not be penalised."""


@dataclass(frozen=True, slots=True)
class Tool:
    """A function that the model may call while it replies."""

    name: str
    """At most 64 letters, digits, underscores and hyphens."""
    description: str
    arguments: type[BaseModel] | dict[str, Any]
    """With a class, `run` gets a validated instance. With a JSON Schema, an unchecked dict."""
    run: Callable[[Any], Awaitable[str]]


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens of one request. `input_tokens` leaves out those read from or put in the cache."""

    model: str
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    web_searches: int = 0


Meter = Callable[[Usage], None]
"""Called for every billed request, even one that then fails or is cancelled."""


@dataclass(frozen=True, slots=True)
class Traits:
    """What the core needs to know to shape a prompt for a model."""

    name: str
    provider: str
    """Who sees the prompts, as shown to members: "Anthropic", or "the bot's own computer"."""
    small: bool = False
    """The model needs shorter prompts and stricter checks on its answers."""
    tools: bool = True
    images: bool = True
    pdfs: bool = True
    prompt_characters: int = 120_000
    """How long a prompt may safely be."""
    web: bool = False
    """The provider has its own web search and fetch. Other models ignore a `WebAccess`."""
    paid: bool = False
    """Its server is given a key, so its requests are taken to cost money."""


class Model(Protocol):
    """A language model. Every call has a deadline, and fails only with a `ModelError`."""

    @property
    def traits(self) -> Traits: ...

    def stream(
        self, prompt: Prompt, meter: Meter, tools: Sequence[Tool] = (), web: WebAccess | None = None
    ) -> AsyncGenerator[str]:
        """Yield the reply in pieces, running tools as the model asks for them.

        With `web`, a statement that rests on a web page is followed by a Markdown link to it.
        """

    async def fill(self, prompt: Prompt, shape: type[Shape], meter: Meter) -> Shape:
        """Return the answer as a validated `shape`."""

    async def check(self) -> None:
        """Check the server, key and model name without using tokens."""

    async def close(self) -> None:
        """Release connections and memory."""


def stream_reply(
    model: Model, prompt: Prompt, meter: Meter, tools: Sequence[Tool], web: WebAccess | None
) -> AsyncGenerator[str]:
    """Pass `web` only when it is on, as a program's own model need not take that argument."""
    return model.stream(prompt, meter, tools, web) if web else model.stream(prompt, meter, tools)


@dataclass(frozen=True, slots=True)
class Models:
    """The configured models, by role."""

    reply: Model
    background: Model
    """The cheaper model, for summaries, facts and keywords."""
    choices: Mapping[str, Model] = field(default_factory=dict)
    """Others that an admin may pick for replies."""

    def replying(self, choice: str) -> Model:
        """Return the model that a space has picked, or the default."""
        return self.choices.get(choice, self.reply)


class ModelError(WellkeptError):
    """The model gave no usable answer. The message is for the host and has no prompt text."""


class ModelUnavailableError(ModelError):
    """Down, overloaded, rate-limited or too slow: worth trying again later."""


class ModelSetupError(ModelError):
    """The key, the model's name or the request was rejected: the host must act."""


class ModelRefusedError(ModelError):
    """The model declined to answer."""


class ModelCutOffError(ModelError):
    """The answer was cut off."""


class ModelMalformedError(ModelError):
    """The answer was empty, or not in the requested format."""
