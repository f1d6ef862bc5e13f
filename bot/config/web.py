"""The `web` section."""

from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from bot.config.section import Section


def is_loopback(host: str) -> bool:
    """Tell whether an address can only be this machine's own."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _fit_for_a_header(secret: SecretStr | None) -> SecretStr | None:
    token = secret.get_secret_value().strip() if secret else ""
    if not all("!" <= character <= "~" for character in token):
        raise ValueError("use only ASCII letters, digits and punctuation, with no space")
    return SecretStr(token) if token else None


class WebSettings(Section):
    """The web interface and the HTTP API."""

    enabled: bool = True
    """Whether `wellkept run` serves them."""
    host: str = Field("127.0.0.1", pattern=r"^[A-Za-z0-9._:%-]{1,253}$")
    """The address to listen on. 0.0.0.0 lets other machines in."""
    port: int = Field(8124, ge=0, le=65_535)
    """The port to listen on. 0 takes any that is free."""
    token: Annotated[SecretStr | None, AfterValidator(_fit_for_a_header)] = None
    """The owner's token. Unset, one is made and kept in the data folder as `owner-token`."""
    allowed_hosts: tuple[str, ...] = ()
    """Names by which the server is reached, besides localhost and IP addresses. `*` matches any."""
    open_chatmemory: bool = False
    """Lets programs on this machine use the chatmemory routes without a token."""
    body_megabytes: int = Field(32, ge=1, le=1024)
    """The most that one request may hold."""
    requests_per_minute: int | None = Field(12_000, ge=1)
    """For each API token. The owner's token has no limit, and `null` lifts this one."""

    @model_validator(mode="after")
    def _open_only_on_loopback(self) -> Self:
        if self.open_chatmemory and not is_loopback(self.host):
            raise ValueError(
                "open_chatmemory works only on 127.0.0.1: turn it off, and use a token"
            )
        return self
