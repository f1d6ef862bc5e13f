"""What every request passes, be it for the API or the web interface.

A page on another site can point a name of its own at this machine, and so have a browser call the
server as if it were that site. Only names can be pointed, so IP addresses are always let in.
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

UNKNOWN_HOST = "this server does not go by that name. To use it, add it to web.allowed_hosts."

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.*-]+))(?::\d*)?")


@dataclass(frozen=True, slots=True)
class Gate:
    """Checks the Host header and the size of the body."""

    app: ASGIApp
    settings: WebSettings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if not self._goes_by(_name_in(headers.get("host", ""))):
            await failure(400, UNKNOWN_HOST, "Host")(scope, receive, send)
        elif int(headers.get("content-length", 0)) > self._limit:
            await failure_from(self._too_large())(scope, receive, send)
        else:
            await self.app(scope, self._counting(receive), send)

    @property
    def _limit(self) -> int:
        return self.settings.body_megabytes * 2**20

    def _goes_by(self, name: str) -> bool:
        try:
            return bool(ip_address(name))
        except ValueError:
            known = ("localhost", self.settings.host, *self.settings.allowed_hosts)
            return bool(name) and any(fnmatchcase(name, _name_in(one)) for one in known)

    def _counting(self, receive: Receive) -> Receive:
        """A body that comes in chunks declares no length."""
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
        return HTTPException(413, f"a request may hold {limit} MB. Send less at a time.")


def _name_in(host: str) -> str:
    found = _HOST.fullmatch(host.lower())
    return (found[1] or found[2]).removesuffix(".") if found else ""
