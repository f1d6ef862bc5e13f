"""The control room: connections, usage, failed jobs and API tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from adapters.web.view import Id, Text, Viewing, done
from bot.errors import NotFoundError
from bot.monitoring.usage import usage_of
from bot.operations.tokens import DEFAULT_SPACE

router = APIRouter(prefix="/host")


@router.get("")
async def show(view: Viewing) -> Response:
    return await view.page(
        "host.html",
        None,
        connections=view.core.connections.all(),
        models=view.core.models,
        usage=await usage_of(view.core, None),
        jobs=await view.core.worker.troubles(),
        tokens=await view.core.tokens.all(),
    )


@router.post("/jobs/{job_id}/retry")
async def retry(view: Viewing, job_id: Id) -> Response:
    job = next((one for one in await view.core.worker.troubles() if one.id == job_id), None)
    if job is None:
        raise NotFoundError("That job is no longer failing.")
    await view.core.worker.retry(job)
    return done("The job will run again now.", "host")


@router.post("/tokens")
async def create_token(
    view: Viewing, name: Text = "", space: Text = "", read_only: Annotated[bool, Form()] = False
) -> Response:
    space = space.strip() or DEFAULT_SPACE
    token, secret = await view.core.tokens.create(space, name, read_only=read_only)
    return view.part("spaces/token_dialog.html", changed="host", token=token, secret=secret)


@router.delete("/tokens/{name}")
async def revoke_token(view: Viewing, name: str) -> Response:
    await view.core.tokens.revoke(name)
    return done("Token revoked.", "host")
