"""File uploads and downloads."""

from urllib.parse import quote

from starlette.datastructures import FormData, UploadFile
from starlette.responses import Response

from bot.events import Attachment


async def attachments_in(form: FormData) -> list[Attachment]:
    """Read a form's files now, since they are closed with the request and a reply outlives it."""
    files = (field for field in form.getlist("files") if isinstance(field, UploadFile))
    return [_attachment(file.filename, await file.read()) for file in files if file.filename]


def download(name: str, data: bytes, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(data, 200, {"Content-Disposition": disposition}, media_type)


def _attachment(name: str, data: bytes) -> Attachment:
    async def fetch() -> bytes:
        return data

    return Attachment(name, len(data), fetch)
