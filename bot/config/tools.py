"""The `tools` section."""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, field_validator, model_validator

from bot.config.models import ApiKey, BaseUrl
from bot.config.section import Section

NAME_LIMIT = 64
"""The longest name of a tool that providers accept."""

_SERVER_NAME = re.compile(r"[a-z][a-z0-9_-]{0,19}")
_TOOL_NAME = re.compile(r"[\w./-]+", re.ASCII)
_DOMAIN = re.compile(r"[a-z0-9-]+(?:\.[a-z0-9-]+)+(?:/[!-~]*)?", re.IGNORECASE)


def name_for_model(server: str, tool: str) -> str:
    """Return a name that providers accept. None of Wellkept's own tools has two underscores."""
    return f"{server}__{re.sub('[./]', '_', tool)}"


def _tool_name(name: str) -> str:
    if not _TOOL_NAME.fullmatch(name):
        raise ValueError("must list tools by their exact names, such as get_current_time")
    return name


def _domain(text: str) -> str:
    if not _DOMAIN.fullmatch(text):
        raise ValueError("must list domains without https://, such as docs.python.org")
    return text


ToolName = Annotated[str, AfterValidator(_tool_name)]
Domain = Annotated[str, AfterValidator(_domain)]


class ToolServerSettings(Section):
    """One MCP server. Give it either a `command` or a `url`."""

    command: str | None = None
    """The program to start, which speaks MCP on standard input and output. No shell is used."""
    args: tuple[str, ...] = ()
    """The program's arguments."""
    env: dict[str, SecretStr] = Field(default_factory=dict)
    """Environment variables for the program. Their names are put in capitals. It inherits only
    a few, such as PATH and HOME, and none of Wellkept's keys."""
    url: BaseUrl | None = None
    """The address of a server that speaks streamable HTTP."""
    token: ApiKey | None = None
    """Sent to `url` as a bearer token."""
    tools: tuple[ToolName, ...] = Field((), max_length=50)
    """The tools that admins may turn on. `wellkept doctor` lists the server's others."""
    read_only: tuple[ToolName, ...] = ()
    """Those of `tools` that change nothing. Every call to another one waits for a press."""
    timeout_seconds: float = Field(20, gt=0, le=100)
    """How long connecting, or one call, may take."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("needs either a command or a url, and not both")
        if (self.url and (self.args or self.env)) or (self.command and self.token):
            raise ValueError("takes args and env only with a command, and a token only with a url")
        if unlisted := [name for name in self.read_only if name not in self.tools]:
            raise ValueError(f"has {unlisted[0]} under read_only, so list it under tools too")
        return self


class ToolSettings(Section):
    """Outside tools. Each stays off until an admin turns it on with `/wellkept tools`."""

    web_search: bool = False
    """Let admins turn on Claude's web search."""
    web_fetch: bool = False
    """Let admins turn on Claude's reading of web pages. Anthropic fetches them."""
    allowed_domains: tuple[Domain, ...] = ()
    """If there are any, Claude searches and reads only these."""
    blocked_domains: tuple[Domain, ...] = ()
    """Domains that Claude may not search or read. Not together with `allowed_domains`."""
    servers: dict[str, ToolServerSettings] = Field(default_factory=dict, max_length=20)
    """MCP servers, by a short name of your choosing."""
    members_in_dms: bool = False
    """Let any member turn tools on in their own DM. Otherwise only admins can, in theirs."""
    result_characters: int = Field(8000, ge=200, le=100_000)
    """The most of one MCP result that the model is shown. A small context window lowers it."""

    @property
    def any_configured(self) -> bool:
        return self.web_search or self.web_fetch or bool(self.servers)

    @field_validator("servers")
    @classmethod
    def _check_names(cls, servers: dict[str, ToolServerSettings]) -> dict[str, ToolServerSettings]:
        if not all(map(_SERVER_NAME.fullmatch, servers)):
            raise ValueError("needs names of up to 20 lower-case letters, digits, - and _")
        names = [name_for_model(key, tool) for key in servers for tool in servers[key].tools]
        for name in names:
            if len(name) > NAME_LIMIT:
                raise ValueError(f"makes the name {name}, over the limit of {NAME_LIMIT} letters")
            if names.count(name) > 1:
                raise ValueError(f"makes the name {name} twice: remove one of those tools")
        return servers

    @model_validator(mode="after")
    def _check_domains(self) -> Self:
        if self.allowed_domains and self.blocked_domains:
            raise ValueError("takes allowed_domains or blocked_domains, and not both")
        return self
