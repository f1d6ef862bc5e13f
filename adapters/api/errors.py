"""The API's error format. No error repeats a value that was sent."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from bot.chatmemory.encrypted import WrongKeyError
from bot.errors import (
    CapReachedError,
    FieldError,
    InputError,
    NotAllowedError,
    NotFoundError,
    StorageError,
    report_error,
)
from bot.llm.model import ModelError
from bot.text.cleaning import one_line, shortened

CODES = {
    400: "bad_request",
    401: "unauthorised",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    422: "invalid",
    429: "limit_reached",
    500: "internal",
    502: "model_failed",
    503: "storage_failed",
}
_STATUSES = (
    (NotFoundError, 404),
    (NotAllowedError, 403),
    (InputError, 422),
    (ModelError, 502),
    (StorageError, 503),
)


class Problem(BaseModel):
    """What went wrong, and in which field."""

    code: str = Field(examples=["invalid"])
    message: str = Field(examples=["messages.3.time: write it as 2023-05-08T13:56:00Z"])
    field: str | None = Field(None, examples=["messages.3.time"])


class Failure(BaseModel):
    """An error response."""

    error: Problem


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Declare error responses for OpenAPI."""
    return {code: {"model": Failure, "description": HTTPStatus(code).phrase} for code in statuses}


def failure(
    status: int, message: str, field: str | None = None, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = one_line(f"{field}: {message}" if field else message)
    problem = Problem(code=CODES[status], message=message, field=field)
    return JSONResponse(Failure(error=problem).model_dump(), status, headers)


def failure_from(error: Exception) -> JSONResponse:
    """Convert any exception to an error response."""
    match error:
        case RequestValidationError():
            return _invalid(error.errors()[0])
        case HTTPException(status_code=400):
            return failure(400, "this is not JSON in UTF-8, or is nested too deeply", "body")
        case HTTPException():
            field = "body" if error.status_code == 413 else None
            return failure(error.status_code, error.detail, field, error.headers)
        case WrongKeyError():
            return JSONResponse(str(error), 400)  # A bare string, as chatmemory's clients expect.
        case FieldError():
            return failure(422, str(error), error.field)
        case CapReachedError():
            return failure(429, str(error), headers={"Retry-After": str(error.wait_seconds)})
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    return failure(status, report_error(error, "answering an API request"))


def _invalid(error: Mapping[str, Any]) -> JSONResponse:
    source, *path = error["loc"]
    if error["type"] == "json_invalid":
        return failure(422, f"this is not valid JSON, from character {path[0]}", source)
    if source == "body" and not path:
        return failure(422, "send a JSON object, with Content-Type: application/json", source)
    field = shortened(one_line(".".join(map(str, path))), 200)
    return failure(422, error["msg"].removeprefix("Value error, "), field)
