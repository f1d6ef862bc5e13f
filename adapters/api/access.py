"""Authentication and rate limits. The token is checked before the body is read."""

import time
from base64 import b64decode
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from adapters.api.errors import failure_from
from bot.chatmemory.encrypted import Seals
from bot.config.web import is_loopback
from bot.errors import NotAllowedError
from bot.operations.api_space import ApiSpace
from bot.operations.tokens import DEFAULT_SPACE, Grant
from bot.wellkept import Wellkept

ONLY_READS = {"x-read-only": True}
"""Marks a POST that changes nothing, so a read-only token may call it."""
NO_TOKEN = "Send a valid token as Authorization: Bearer TOKEN. To make one: wellkept token create"
NOT_FROM_HERE = frozenset({"origin", "sec-fetch-site", "forwarded", "x-forwarded-for", "x-real-ip"})
"""Headers that show a local request came from a web page or a proxy."""


@dataclass(slots=True)
class Rates:
    """Counts each token's requests in the current minute, within this process."""

    limit: int | None
    _minute_ends: float = 0
    _counts: Counter[str] = field(default_factory=Counter)

    def count(self, name: str) -> None:
        now = time.monotonic()
        if now >= self._minute_ends:
            self._minute_ends = now + 60
            self._counts.clear()
        self._counts[name] += 1
        if self.limit and self._counts[name] > self.limit:
            raise HTTPException(
                429,
                f"A token may make {self.limit:,} requests a minute. Wait, and then try again.",
                {"Retry-After": str(int(self._minute_ends - now) + 1)},
            )


class ApiState:
    """State shared by an app's routes."""

    def __init__(self, wellkept: Wellkept, owner_token: str) -> None:
        self.wellkept = wellkept
        self.health = wellkept.operations.host.health
        self.seals = Seals()
        self._owner_token = owner_token
        self._rates = Rates(wellkept.settings.web.requests_per_minute)

    async def grant_of(self, secret: str) -> Grant:
        tokens = self.wellkept.operations.tokens
        return self._counted(await tokens.grant_of(secret, self._owner_token))

    async def mcp_grant_for(self, request: Request) -> Grant:
        tokens, secret = self.wellkept.operations.tokens, _credentials(request, "bearer")
        return self._counted(await tokens.any_grant_of(secret, self._owner_token))

    def _counted(self, grant: Grant | None) -> Grant:
        if grant is None:
            raise HTTPException(401, NO_TOKEN, {"WWW-Authenticate": "Bearer"})
        if grant.token_name:
            self._rates.count(grant.token_name)
        return grant


class OpenRoute(APIRoute):
    """A public route that turns every exception into an error response."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                await self.admit(request)
                return await handle(request)
            except ClientDisconnect:
                return Response(status_code=400)
            except Exception as error:
                return failure_from(error)

        return guarded

    async def admit(self, request: Request) -> None:
        """Raise if the request is not allowed."""


class TokenRoute(OpenRoute):
    """A route that acts in the token's space."""

    async def admit(self, request: Request) -> None:
        grant = await self.grant_for(request)
        if grant.read_only and request.method != "GET" and self.openapi_extra != ONLY_READS:
            raise NotAllowedError("This token is read-only. Use one that may write.")
        request.state.tenant = await state_of(request).wellkept.operations.api_space(grant.space)

    async def grant_for(self, request: Request) -> Grant:
        return await state_of(request).grant_of(_credentials(request, "bearer"))


class OwnerRoute(TokenRoute):
    """A route that needs the owner's token."""

    async def admit(self, request: Request) -> None:
        if (await self.grant_for(request)).token_name:
            raise NotAllowedError("Only the owner's token may read this.")


class ChatmemoryRoute(TokenRoute):
    """Chatmemory's client sends no header, so its URL carries the token as a Basic password."""

    async def grant_for(self, request: Request) -> Grant:
        state = state_of(request)
        if state.wellkept.settings.web.open_chatmemory and _is_local_and_tokenless(request):
            return Grant(DEFAULT_SPACE)
        return await state.grant_of(_credentials(request, "bearer") or _password(request))


def state_of(request: Request) -> ApiState:
    state: ApiState = request.app.state.backing
    return state


async def _tenant_of(request: Request) -> ApiSpace:
    tenant: ApiSpace = request.state.tenant
    return tenant


InApiSpace = Annotated[ApiSpace, Depends(_tenant_of)]


def _credentials(request: Request, scheme: str) -> str:
    given, _, credentials = request.headers.get("authorization", "").partition(" ")
    return credentials.strip() if given.lower() == scheme else ""


def _password(request: Request) -> str:
    try:
        user, _, password = b64decode(_credentials(request, "basic")).decode().partition(":")
    except ValueError:
        return ""
    return password or user


def _is_local_and_tokenless(request: Request) -> bool:
    direct = {"authorization", *NOT_FROM_HERE}.isdisjoint(request.headers)
    return direct and request.client is not None and is_loopback(request.client.host)
