"""Health and metrics."""

from fastapi import APIRouter, Request, Response
from pydantic import Field

from adapters.api.access import OpenRoute, OwnerRoute, state_of
from adapters.api.errors import documented
from adapters.api.shapes import BEARER, Result
from bot.monitoring.metrics import CONTENT_TYPE

for_anyone = APIRouter(tags=["Host"], route_class=OpenRoute, responses=documented(400))
for_the_owner = APIRouter(
    tags=["Host"],
    route_class=OwnerRoute,
    dependencies=[BEARER],
    responses=documented(400, 401, 403, 429),
)


class State(Result):
    """The server's health."""

    ok: bool
    parts: dict[str, bool] = Field(examples=[{"Database": True, "Jobs": True}])
    """Whether each part is healthy. `wellkept doctor` says why one is not."""


@for_anyone.get("/healthz", responses={503: {"model": State, "description": "A part is down"}})
async def health(request: Request, response: Response) -> State:
    """Check the bot's health. Needs no token."""
    report = await state_of(request).health.report()
    response.status_code = 200 if report.ok else 503
    return State(ok=report.ok, parts={part.subject: part.ok for part in report.findings})


@for_the_owner.get(
    "/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}}
)
async def metrics(request: Request) -> Response:
    """Return Prometheus metrics. Needs the owner's token."""
    host = state_of(request).wellkept.operations.host
    return Response(await host.metrics(), media_type=CONTENT_TYPE)
