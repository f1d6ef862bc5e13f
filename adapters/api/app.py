"""Builds the API app, and the server app that combines it with the web interface."""

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from adapters.api.access import ApiState
from adapters.api.errors import failure_from
from adapters.api.gate import Gate
from adapters.api.mcp_endpoint import MCP_PATHS, answer_mcp
from adapters.api.routes import (
    chat,
    chatmemory,
    directory,
    documents,
    history,
    host,
    lore,
    memories,
    set_aside,
)
from bot.config.web import WebSettings

DESCRIPTION = """\
Long-term memory for your own bot. Add what was said to a channel, and ask for the context of the
next message.

Press **Authorize**, and paste a token from `wellkept token create`. A token acts in one space, and
a channel is private unless you make it public. A read-only token may call `recall`, `context` and
the GET routes.
"""
ROUTERS = (
    history.router,
    chat.router,
    memories.router,
    documents.router,
    set_aside.router,
    lore.router,
    directory.router,
    chatmemory.router,
    host.for_anyone,
    host.for_the_owner,
)


def api_app(state: ApiState) -> FastAPI:
    """Return the routes, and their reference at /docs."""
    app = FastAPIOffline(
        title="Wellkept",
        version="1",
        description=DESCRIPTION,
        redoc_url=None,
        static_url="/docs/static",
        swagger_ui_parameters={"validatorUrl": None, "defaultModelsExpandDepth": 0},
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: _no_such_route},
    )
    app.state.backing = state
    for router in ROUTERS:
        app.include_router(router)
    return app


def server_app(api: FastAPI, pages: ASGIApp, settings: WebSettings) -> ASGIApp:
    """Return the API and MCP, with `pages` for every path that is not theirs."""
    paths = (getattr(route, "path", "") for router in ROUTERS for route in router.routes)
    own = {"docs", "openapi.json", *map(_first_segment, paths)}

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in MCP_PATHS:
            await answer_mcp(api.state.backing, scope, receive, send)
        else:
            await (api if _first_segment(scope["path"]) in own else pages)(scope, receive, send)

    return Gate(dispatch, settings)


def _first_segment(path: str) -> str:
    return path.removeprefix("/").partition("/")[0]


async def _no_such_route(_request: Request, error: HTTPException) -> Response:
    message = f"{error.detail}. See /docs for the routes and their methods."
    return failure_from(HTTPException(error.status_code, message, error.headers))
