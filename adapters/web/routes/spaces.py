"""The pages of a Discord server or a Slack workspace."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Response

from adapters.web.edits import edited
from adapters.web.routes.chips import panel_values
from adapters.web.view import Id, Text, Viewing, Words
from bot.operations.spaces import MODE_WORDS
from bot.records import Mode

router = APIRouter(prefix="/spaces/{space_id}")


@router.get("/chips")
async def chips(view: Viewing, space_id: Id, words: Words = "") -> Response:
    space = await view.spaces.get(space_id)
    values = await panel_values(view, space, words=words)
    return await view.page("spaces/chips.html", space, **values)


@router.get("/personas")
async def personas(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    names = await view.personas.names(space.id)
    found = {name: await view.personas.get(space.id, name) for name in names}
    models = view.operations.host.models
    configured = set(filter(view.personas.is_configured, names))
    return await view.page(
        "spaces/personas.html", space, personas=found, configured=configured, models=models
    )


@router.get("/channels")
async def channels(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    return await view.page(
        "spaces/channels.html",
        space,
        channels=await view.spaces.channels(space),
        personas=await view.personas.names(space.id),
        modes=MODE_WORDS,
    )


@router.post("/channels/{channel_id}")
async def set_channel(
    view: Viewing,
    space_id: Id,
    channel_id: Id,
    mode: Annotated[Mode, Form()],
    persona: Text = "",
    shown: Text = "",
) -> Response:
    space = await view.spaces.get(space_id)
    changes: dict[str, Any] = edited(shown, {"mode": mode, "persona": persona})
    channel = await view.spaces.set_channel(space, channel_id, **changes)
    notice = " The bot will announce it there when somebody next writes."
    return view.saved(
        f"Saved.{notice if channel.unannounced else ''}",
        "spaces/channel.html",
        space=space,
        channel=channel,
        personas=await view.personas.names(space.id),
        modes=MODE_WORDS,
    )


@router.get("/usage")
async def usage(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    report = await view.operations.host.usage(space.id)
    return await view.page("spaces/usage.html", space, usage=report)
