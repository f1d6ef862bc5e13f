"""Importing an export file: its upload, a preview, progress and the report."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from adapters.web.view import Offset, Switch, Text, View, Viewing, go_to
from bot.errors import InputError, NotFoundError
from bot.importing.running import ImportOptions
from bot.importing.uploaded import GIGABYTES_LIMIT, UploadedExport

PART_MEGABYTES = 4
"""A file is sent in parts, since `web.body_megabytes` and any proxy limit one request."""
STOPPED = "/import?stopped=true"

router = APIRouter(prefix="/import")


@router.get("")
async def choose(view: Viewing, project: Offset = 0, stopped: bool = False) -> Response:
    return await view.page(
        "import.html",
        None,
        unfinished=view.site.wellkept.uploaded_exports.unfinished(),
        gigabytes=GIGABYTES_LIMIT,
        part_bytes=min(PART_MEGABYTES, view.settings.web.body_megabytes) * 2**20,
        project_id=project,
        stopped=stopped,
    )


@router.post("")
async def begin(view: Viewing, name: Text = "", size: Annotated[int, Form()] = 0) -> Response:
    if view.site.open_export is None:
        raise InputError("This server cannot read exports. Use `wellkept import`.")
    upload = view.site.wellkept.uploaded_exports.begin(name, size, view.site.open_export)
    return Response(status_code=201, headers={"Location": f"/import/{upload.id}"})


@router.put("/{upload_id}")
async def add_part(view: Viewing, upload_id: str, start: Offset = 0) -> Response:
    uploads = view.site.wellkept.uploaded_exports
    await uploads.add_part(uploads.get(upload_id), start, await view.request.body())
    return Response(status_code=204)


@router.get("/{upload_id}")
async def show(view: Viewing, upload_id: str, project: Offset = 0) -> Response:
    try:
        upload = _upload(view, upload_id)
    except NotFoundError:  # A page that shows progress would otherwise keep asking.
        return go_to(STOPPED) if "hx-request" in view.request.headers else RedirectResponse(STOPPED)
    return await view.page("import/upload.html", None, upload=upload, project_id=project)


@router.post("/{upload_id}/check")
async def check(view: Viewing, upload_id: str, encoding: Text = "", account: Text = "") -> Response:
    view.site.wellkept.uploaded_exports.check(_upload(view, upload_id), encoding, account)
    return go_to(f"/import/{upload_id}")


@router.post("/{upload_id}/start")
async def start(
    view: Viewing,
    upload_id: str,
    into: Text = "",
    project: Text = "",
    chosen: Text = "",
    public: Text = "",
    summarise: Switch = False,
) -> Response:
    """`into` is "project", a server's or workspace's key, or empty for the one in the file."""
    options = ImportOptions(
        project=project if into == "project" else None,
        space=None if into in ("", "project") else into,
        summarise=summarise,
    )
    uploads = view.site.wellkept.uploaded_exports
    uploads.start(uploads.get(upload_id), options, _positions(chosen), _positions(public))
    return go_to(f"/import/{upload_id}")


@router.delete("/{upload_id}")
async def discard(view: Viewing, upload_id: str) -> Response:
    upload = _upload(view, upload_id)
    await view.site.wellkept.uploaded_exports.discard(upload)
    return go_to(STOPPED if upload.is_busy else "/import")


def _upload(view: View, upload_id: str) -> UploadedExport:
    return view.site.wellkept.uploaded_exports.get(upload_id)


def _positions(text: str) -> set[int]:
    return {int(word) for word in text.split() if word.isdecimal() and len(word) < 10}
