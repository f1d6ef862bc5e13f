"""Checks every request to the API and the web interface.

The Host check stops DNS rebinding, where another site points its own name at this machine.
That attack needs a name, so IP addresses are always allowed.
"""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.api.errors import failure, failure_from
from bot.config.web import WebSettings

UNKNOWN_HOST = "this host name is not allowed. To use it, add it to web.allowed_hosts."

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.*-]+))(?::\d*)?")


@dataclass(frozen=True, slots=True)
class Gate:
    """Checks the Host header and the size of the body."""

    app: ASGIApp
    settings: WebSettings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if not self._is_allowed_host(_hostname(headers.get("host", ""))):
            await failure(400, UNKNOWN_HOST, "Host")(scope, receive, send)
        elif int(headers.get("content-length", 0)) > self._limit:
            await failure_from(self._too_large())(scope, receive, send)
        else:
            await self.app(scope, self._counting(receive), send)

    @property
    def _limit(self) -> int:
        return self.settings.body_megabytes * 2**20

    def _is_allowed_host(self, name: str) -> bool:
        try:
            return bool(ip_address(name))
        except ValueError:
            known = ("localhost", self.settings.host, *self.settings.allowed_hosts)
            return bool(name) and any(fnmatchcase(name, _hostname(host)) for host in known)

    def _counting(self, receive: Receive) -> Receive:
        """Enforce the limit on a chunked body, which declares no length."""
        size = 0

        async def counted() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            if size > self._limit:
                raise self._too_large()
            return message

        return counted

    def _too_large(self) -> HTTPException:
        limit = self.settings.body_megabytes
        return HTTPException(413, f"a request can be at most {limit} MB. Send less at a time.")


def _hostname(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return (found[1] or found[2]).removesuffix(".") if found else ""
