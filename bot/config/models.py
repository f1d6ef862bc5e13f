"""The `models` and `anthropic` sections."""

import re
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from bot.config.section import Section, header_safe

REPLY_CLAUDE = "claude-sonnet-5-6"
BACKGROUND_CLAUDE = "claude-haiku-5-5"


def _http_url(text: str) -> str | None:
    if not text:
        return None
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not text.isprintable() or " " in text:
        raise ValueError("must be an http or https address, such as http://localhost:11434/v1")
    return text.rstrip("/")


def _workspace_id(text: str) -> str | None:
    if not re.fullmatch(r"[\w-]{0,100}", text.strip(), re.ASCII):
        raise ValueError("must be a workspace's id from the Claude Console, such as wrkspc_01AbCd")
    return text.strip() or None


BaseUrl = Annotated[str, AfterValidator(_http_url)]
ApiKey = Annotated[SecretStr, header_safe("holds a space or an invalid character; copy it again")]


class AnthropicSettings(Section):
    """The Anthropic account used for Claude."""

    api_key: ApiKey | None = None
    """Also ANTHROPIC_API_KEY. With a key, Claude is used."""
    base_url: BaseUrl | None = None
    """Also ANTHROPIC_BASE_URL. A proxy to use in place of Anthropic's own address."""
    workspace_id: Annotated[str, AfterValidator(_workspace_id)] | None = None
    """Also ANTHROPIC_WORKSPACE_ID. Needed only for a key that reaches several workspaces."""


class ModelSettings(Section):
    """One model, and the server that runs it."""

    provider: Literal["auto", "claude", "openai", "local"] = "auto"
    """`openai` is any OpenAI-compatible server, and `local` runs in this process. `auto` picks
    `openai` if `base_url` is set, `claude` if there is an Anthropic key, and otherwise `local`."""
    name: str | None = None
    """The server's name for the model. For `local`, the path of a GGUF file, or its name on
    Hugging Face as owner/repository or owner/repository/file.gguf."""
    base_url: BaseUrl | None = None
    """The server's address, such as http://localhost:11434/v1 for Ollama."""
    api_key: ApiKey | None = None
    """The API key. It is sent only to this server."""
    deadline_seconds: float | None = Field(None, gt=0, le=3600)
    """How long one answer may take, retries included. Unset: 120 for Claude, otherwise 300."""
    max_tokens: int | None = Field(None, ge=16, le=128_000)
    """The longest answer, thinking included. Unset: 8192 for Claude, 4096 for an
    OpenAI-compatible server, and 512 for a local model."""
    context_tokens: int | None = Field(None, ge=1024, le=2_000_000)
    """The model's context window, which prompts are trimmed to fit. Unset: 200000 for Claude,
    16384 for an OpenAI-compatible server, and 8192 for a local model."""
    effort: Literal["low", "medium", "high"] | None = None
    """How hard a reasoning model thinks. Unset: low for Claude, otherwise the server's choice."""
    threads: int | None = Field(None, ge=1, le=256)
    """Processor threads for a local model. Unset: half of the cores, and at most 8."""
    small: bool | None = None
    """Use short prompts and stricter checks on answers. Unset: on below 3 billion parameters."""
    tools: bool | None = None
    """Let the model use tools. Unset: on, except for local and small models."""
    images: bool | None = None
    """Show the model attached images. Unset: on for Claude only."""
    pdfs: bool | None = None
    """Show the model attached PDFs. Unset: on for Claude only."""


class Price(Section):
    """What a model costs, in dollars per million tokens."""

    input: float = Field(ge=0)
    """The price of prompt tokens."""
    output: float = Field(ge=0)
    """The price of answer tokens."""
    cache_read: float | None = Field(None, ge=0)
    """For tokens read from the provider's cache. Unset: a tenth of `input`."""
    cache_write: float | None = Field(None, ge=0)
    """For tokens put in the provider's cache. Unset: 1.25 times `input`."""


class ModelsSettings(Section):
    """Which models write the replies and do the background work."""

    reply: ModelSettings = ModelSettings()
    """The model that talks to people. Unset: Claude Sonnet with an Anthropic key, and otherwise
    a local model."""
    background: ModelSettings = ModelSettings()
    """The cheap model, for summaries, facts and keywords. Unset: Claude Haiku when Claude
    replies, and otherwise the reply model itself."""
    choices: dict[str, ModelSettings] = Field(default_factory=dict)
    """Other models that an admin may pick for replies, by a name of your choosing. Each takes the
    keys of `reply`, and uses its server unless it names another."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """Dollars per million tokens by model name, as `{input: 2, output: 10}`. Claude's models are
    known already. No spending cap applies to a model with no price."""
