"""Chooses the model for each role from the settings.

Text goes only to a server that the host named, and a key only to the server it was given for.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import SecretStr

from bot.config.models import BACKGROUND_CLAUDE, REPLY_CLAUDE, AnthropicSettings, ModelSettings
from bot.llm.model import ModelSetupError, Traits

ANTHROPIC_URL = "https://api.anthropic.com"
OPENAI_URL = "https://api.openai.com/v1"
DEFAULT_LOCAL = "Qwen/Qwen2.5-1.5B-Instruct-GGUF/qwen2.5-1.5b-instruct-q4_k_m.gguf"

_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)([bm])(?![a-z\d])", re.IGNORECASE)
_SMALL_PARAMETERS = 3e9
_SMALL_FILE_BYTES = 1.8e9  # Three billion parameters, at the usual four or five bits each.
_CHARACTERS_PER_TOKEN = 2  # English has about four, Japanese about one.
_MAX_PROMPT_CHARACTERS = 120_000


class _Limits(NamedTuple):
    deadline_seconds: float
    max_tokens: int
    context_tokens: int


_LIMITS = {
    "claude": _Limits(120, 8192, 200_000),
    "openai": _Limits(300, 4096, 16_384),
    "local": _Limits(300, 512, 8192),
}


@dataclass(frozen=True, slots=True)
class Server:
    """Where a model runs."""

    provider: Literal["claude", "openai", "local"]
    url: str = ""
    key: SecretStr | None = None
    key_setting: str = ""
    """The name of the setting for the key."""
    is_anthropic: bool = False
    workspace_id: str | None = None

    @property
    def host(self) -> str:
        """The address without its path or password, safe to show."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def secret(self) -> str:
        """The key, or a placeholder that stops an SDK from reading one from the environment."""
        return self.key.get_secret_value() if self.key else "none"


@dataclass(frozen=True, slots=True)
class Choice:
    """A model with every default filled in."""

    section: str
    """Its place in the settings, such as `models.reply`."""
    server: Server
    name: str
    named: bool
    """The host chose this model by name, so there is no fallback."""
    traits: Traits
    deadline_seconds: float
    max_tokens: int
    context_tokens: int
    effort: str | None
    threads: int | None


def choose(
    section: str, settings: ModelSettings, anthropic: AnthropicSettings, reply: Choice | None = None
) -> Choice:
    """Resolve a role's settings. Unset values are inherited from `reply`."""
    server = _server(section, settings, anthropic, reply)
    name = settings.name or _default_name(section, server, reply)
    if reply and (server, name) == (reply.server, reply.name):
        settings = _inherit(reply, settings)
    limits = _LIMITS[server.provider]
    context_tokens = settings.context_tokens or limits.context_tokens
    max_tokens = settings.max_tokens or min(limits.max_tokens, context_tokens // 4)
    if max_tokens >= context_tokens:
        raise ModelSetupError(
            f"{section}.max_tokens leaves no room for a prompt: "
            f"keep it below {section}.context_tokens, which is {context_tokens}."
        )
    return Choice(
        section=section,
        server=server,
        name=name,
        named=bool(settings.name),
        traits=_traits(server, name, settings, context_tokens - max_tokens),
        deadline_seconds=settings.deadline_seconds or limits.deadline_seconds,
        max_tokens=max_tokens,
        context_tokens=context_tokens,
        effort=settings.effort or ("low" if server.provider == "claude" else None),
        threads=settings.threads,
    )


def _server(
    section: str, settings: ModelSettings, anthropic: AnthropicSettings, reply: Choice | None
) -> Server:
    provider = _provider(settings, anthropic, reply)
    if provider == "local":
        if settings.base_url or settings.api_key:
            raise ModelSetupError(
                f"{section} would run in this process, which uses no base_url or api_key: "
                "set its provider to openai or claude."
            )
        return Server("local")
    if reply and provider == reply.server.provider:
        same_url = settings.base_url in (None, reply.server.url)
        if same_url and settings.api_key in (None, reply.server.key):
            return reply.server
    key_setting = f"{section}.api_key"
    if provider == "claude":
        return _claude_server(key_setting, settings, anthropic)
    if not settings.base_url and (not settings.api_key or _is_anthropic_key(settings.api_key)):
        raise ModelSetupError(
            f"Set {section}.base_url to the server's address, or {key_setting} to an OpenAI key."
        )
    return Server("openai", settings.base_url or OPENAI_URL, settings.api_key, key_setting)


def _is_anthropic_key(key: SecretStr) -> bool:
    return key.get_secret_value().startswith("sk-ant-")


def _provider(settings: ModelSettings, anthropic: AnthropicSettings, reply: Choice | None) -> str:
    name = settings.name or ""
    if settings.provider != "auto":
        return settings.provider
    if settings.base_url:
        return "openai"
    # A server that hosts many models may have one by any name.
    on_server = reply is not None and reply.server.provider == "openai"
    if reply and name == reply.name:
        return reply.server.provider
    if name.startswith("claude-") and (anthropic.api_key or not on_server):
        return "claude"
    if name.lower().endswith(".gguf") or ("/" in name and not on_server):
        return "local"
    if settings.api_key:  # Do not guess the provider, or the key could go to the wrong one.
        return "claude" if _is_anthropic_key(settings.api_key) else "local"
    if reply:
        return reply.server.provider
    return "claude" if anthropic.api_key else "local"


def _claude_server(
    key_setting: str, settings: ModelSettings, anthropic: AnthropicSettings
) -> Server:
    default_url = anthropic.base_url or ANTHROPIC_URL
    if settings.base_url not in (None, default_url):
        return Server("claude", settings.base_url or "", settings.api_key, key_setting)
    if not (key := settings.api_key or anthropic.api_key):
        raise ModelSetupError("Claude needs a key: set ANTHROPIC_API_KEY.")
    key_setting = key_setting if settings.api_key else "ANTHROPIC_API_KEY"
    return Server(
        "claude",
        default_url,
        key,
        key_setting,
        is_anthropic=True,
        workspace_id=anthropic.workspace_id,
    )


def _default_name(section: str, server: Server, reply: Choice | None) -> str:
    if reply and server == reply.server and not server.is_anthropic:
        return reply.name
    match server.provider:
        case "claude":
            return BACKGROUND_CLAUDE if section == "models.background" else REPLY_CLAUDE
        case "local":
            return DEFAULT_LOCAL
    raise ModelSetupError(f"Set {section}.name to one of the models at {server.host}.")


def _inherit(reply: Choice, settings: ModelSettings) -> ModelSettings:
    """Inherit unset limits from `reply`, which is the same model on the same server."""
    limits = ("deadline_seconds", "max_tokens", "context_tokens", "effort", "threads")
    inherited = {key: getattr(reply, key) for key in limits}
    inherited |= {key: getattr(reply.traits, key) for key in ("small", "tools", "images", "pdfs")}
    return ModelSettings(**inherited | settings.model_dump(exclude_none=True))


def _traits(server: Server, name: str, settings: ModelSettings, prompt_tokens: int) -> Traits:
    claude, local = server.provider == "claude", server.provider == "local"
    small = _is_small(name, local) if settings.small is None else settings.small
    tools = not (local or small) if settings.tools is None else settings.tools
    return Traits(
        name=Path(name).name.removesuffix(".gguf") if local else name,
        provider=_provider_label(server),
        small=small,
        tools=tools,
        images=claude if settings.images is None else settings.images and not local,
        pdfs=claude if settings.pdfs is None else settings.pdfs and not local,
        prompt_characters=min(prompt_tokens * _CHARACTERS_PER_TOKEN, _MAX_PROMPT_CHARACTERS),
        web=tools and server.is_anthropic,
        paid=server.key is not None,
    )


def _is_small(name: str, local: bool) -> bool:
    if size := _SIZE_IN_NAME.search(Path(name).name):
        return float(size[1]) * (1e9 if size[2] in "bB" else 1e6) < _SMALL_PARAMETERS
    try:
        return local and Path(name).expanduser().stat().st_size < _SMALL_FILE_BYTES
    except (OSError, RuntimeError, ValueError):
        return True


def _provider_label(server: Server) -> str:
    if server.is_anthropic:
        return "Anthropic"
    if server.provider == "local":
        return "the bot's own computer"
    host = urlsplit(server.url).hostname
    loopback = host in ("localhost", "127.0.0.1", "::1")
    return "a model server on the bot's own computer" if loopback else str(host)
