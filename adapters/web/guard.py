"""Middleware, so that no route can skip the login, the CSRF check or the security headers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from adapters.web.sessions import Sessions
from adapters.web.view import View
from bot.operations.tokens import is_same_token

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True, slots=True)
class Guard:
    """Checks each request and adds headers to its response."""

    app: ASGIApp
    sessions: Sessions
    on_fault: Callable[[Request, Exception], Awaitable[Response]]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started = Request(scope), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started = True
                cacheable = _is_static(request) and message["status"] in (200, 304)
                caching = "max-age=31536000, immutable" if cacheable else "no-store"
                MutableHeaders(scope=message).update({**HEADERS, "Cache-Control": caching})
            await send(message)

        try:
            await (await self._refusal(request) or self.app)(scope, receive, send_with_headers)
        except Exception as error:  # The server would log its message, which may quote a user.
            response = await self.on_fault(request, error)
            if not started:
                await response(scope, receive, send_with_headers)

    async def _refusal(self, request: Request) -> Response | None:
        if _is_static(request) or request.scope["path"] == "/login":
            return None
        login = self.sessions.login_of(request)
        if login is None or await View(request).operations.logins.has_ended(login):
            return self._to_login(request)
        if request.method in ("GET", "HEAD") or self._has_csrf_token(request):
            return None
        return PlainTextResponse("This page is out of date. Reload it, and try again.", 403)

    def _to_login(self, request: Request) -> Response:
        response: Response
        if "text/html" in request.headers.get("accept", ""):
            response, page = RedirectResponse("/login", 303), str(request.url)
        else:
            headers = {"HX-Redirect": "/login"}
            response = PlainTextResponse("Log in first, at /login.", 401, headers)
            page = request.headers.get("hx-current-url", "")
        self.sessions.remember_page(page, response)
        return response

    def _has_csrf_token(self, request: Request) -> bool:
        presented = request.headers.get("x-csrf-token", "")
        return is_same_token(presented, self.sessions.csrf_token(request))


def _is_static(request: Request) -> bool:
    path: str = request.scope["path"]
    return path.startswith("/static/")
