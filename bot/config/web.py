"""The `web` section."""

from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import Field, SecretStr, model_validator

from bot.config.section import Section, header_safe

_ASCII = header_safe("use only ASCII letters, digits and punctuation, with no space")


def is_loopback(host: str) -> bool:
    """Return whether an address is reachable only from this machine."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class WebSettings(Section):
    """The web interface and the HTTP API."""

    enabled: bool = True
    """Whether `wellkept run` serves them."""
    host: str = Field("127.0.0.1", pattern=r"^[A-Za-z0-9._:%-]{1,253}$")
    """The address to listen on. 0.0.0.0 accepts connections from other machines."""
    port: int = Field(8124, ge=0, le=65_535)
    """The port to listen on. 0 picks a free port."""
    token: Annotated[SecretStr | None, _ASCII] = None
    """The owner's token. If unset, one is generated in the data folder, as `owner-token`."""
    allowed_hosts: tuple[str, ...] = ()
    """Host names that the server accepts, besides localhost and IP addresses. `*` matches any."""
    open_chatmemory: bool = False
    """Lets programs on this machine use the chatmemory routes without a token."""
    body_megabytes: int = Field(32, ge=1, le=1024)
    """The maximum size of a request body."""
    requests_per_minute: int | None = Field(12_000, ge=1)
    """The rate limit for each API token, or `null` for none. The owner's token has no limit."""

    @model_validator(mode="after")
    def _open_only_on_loopback(self) -> Self:
        if self.open_chatmemory and not is_loopback(self.host):
            raise ValueError("open_chatmemory works only on 127.0.0.1: turn it off and use a token")
        return self
