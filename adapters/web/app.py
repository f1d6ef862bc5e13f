"""Builds the web interface."""

import mimetypes
from hashlib import sha256
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from adapters.web.exchanges import Exchanges
from adapters.web.guard import Guard
from adapters.web.routes import (
    chats,
    chips,
    connections,
    host,
    imports,
    knowledge,
    login,
    memory,
    overview,
    projects,
    settings,
    spaces,
)
from adapters.web.sessions import Sessions
from adapters.web.templating import build_templates
from adapters.web.view import Site, View
from bot.errors import InputError, NotFoundError, WellkeptError, report_error
from bot.importing.uploaded import OpenExport
from bot.wellkept import Wellkept

ROUTES = (
    *(login, projects, chats, memory, settings, chips, spaces, host),
    *(overview, knowledge, connections, imports),
)


def web_app(wellkept: Wellkept, owner_token: str, open_export: OpenExport | None = None) -> FastAPI:
    """Return the interface, which requires the owner's token. `open_export` reads uploads."""
    app, sessions = FastAPI(openapi_url=None), Sessions(owner_token, wellkept.operations.clock)
    files = Path(__file__).parent / "static"
    static = f"/static/{_fingerprint(files)}"
    app.state.site = Site(
        wellkept, sessions, Exchanges(wellkept), build_templates(static), open_export
    )
    for part in ROUTES:
        app.include_router(part.router)
    # The Windows registry can map .js to another type, which browsers refuse for modules.
    mimetypes.add_type("text/javascript", ".js")
    app.mount(static, StaticFiles(directory=files))
    app.add_middleware(Guard, sessions=sessions, on_fault=_error_response)
    for expected in (WellkeptError, HTTPException, RequestValidationError):
        app.add_exception_handler(expected, _error_response)
    return app


def _fingerprint(folder: Path) -> str:
    """Hash the files, so that browsers can cache them until they change."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


async def _error_response(request: Request, error: Exception) -> Response:
    view = View(request)
    if isinstance(error, HTTPException):
        message = "There is no such page." if error.status_code == 404 else f"{error.detail}."
        return view.refusal(message, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return view.refusal(f'The value of "{first["loc"][1]}" was refused. {first["msg"]}.', 422)
    status = 422 if isinstance(error, InputError) else 500
    if isinstance(error, NotFoundError):
        status = 404
    return view.refusal(report_error(error, "serving a page"), status)
