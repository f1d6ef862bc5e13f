"""Logging in and out."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from adapters.web.view import View, Viewing, go_to

router = APIRouter()


@router.get("/login")
async def follow_link(view: Viewing, token: str | None = None) -> Response:
    return view.part("login.html", refused=False) if token is None else _log_in(view, token)


@router.post("/login")
async def submit_token(view: Viewing) -> Response:
    form = await view.request.form(max_files=0, max_fields=5)
    return _log_in(view, str(form.get("token", "")))


@router.post("/logout")
async def log_out(view: Viewing) -> Response:
    if login := view.site.sessions.login_of(view.request):
        await view.operations.logins.end(login)
    response = go_to("/login")
    view.site.sessions.end(response)
    return response


def _log_in(view: View, token: str) -> Response:
    if not view.site.sessions.is_owners(token):
        return HTMLResponse(view.render("login.html", refused=True), 401)
    response = view.site.sessions.return_to_page(view.request)
    view.site.sessions.start(view.request, response)
    return response
