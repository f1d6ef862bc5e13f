"""The control room: connections, usage, failed jobs and API tokens."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from adapters.web.view import Id, Text, Viewing, done
from bot.operations.tokens import DEFAULT_SPACE

router = APIRouter(prefix="/host")


@router.get("")
async def show(view: Viewing) -> Response:
    return await view.page(
        "host.html",
        None,
        connections=view.site.wellkept.connections.all(),
        models=await view.operations.host.model_statuses(),
        usage=await view.operations.host.usage(None),
        jobs=await view.operations.host.troubled_jobs(),
        tokens=await view.operations.tokens.all(),
    )


@router.get("/jobs")
async def list_jobs(view: Viewing) -> Response:
    return view.part("host/jobs.html", jobs=await view.operations.host.troubled_jobs())


@router.post("/jobs/{job_id}/retry")
async def retry(view: Viewing, job_id: Id) -> Response:
    await view.operations.host.retry_job(job_id)
    return done("The job will run again now.", "host")


@router.post("/tokens")
async def create_token(
    view: Viewing, name: Text = "", space: Text = "", read_only: Annotated[bool, Form()] = False
) -> Response:
    space = space.strip() or DEFAULT_SPACE
    token, secret = await view.operations.tokens.create(space, name, read_only=read_only)
    return view.part("spaces/token_dialog.html", changed="host", token=token, secret=secret)


@router.delete("/tokens/{name}")
async def revoke_token(view: Viewing, name: str) -> Response:
    await view.operations.tokens.revoke(name)
    return done("Token revoked.", "host")
