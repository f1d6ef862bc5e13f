"""The pages of a Discord server or a Slack workspace."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from adapters.web.view import Id, Text, Viewing, done
from bot.operations.spaces import MODE_WORDS
from bot.records import Mode

router = APIRouter(prefix="/spaces/{space_id}")


@router.get("")
async def chips(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    page = await view.chips.page(space.id)
    return await view.page("spaces/chips.html", space, chips=page, chat_id=0)


@router.get("/personas")
async def personas(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    names = await view.personas.names(space.id)
    found = {name: await view.personas.get(space.id, name) for name in names}
    models = view.operations.host.models
    return await view.page("spaces/personas.html", space, personas=found, models=models)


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
    view: Viewing, space_id: Id, channel_id: Id, mode: Annotated[Mode, Form()], persona: Text = ""
) -> Response:
    space = await view.spaces.get(space_id)
    channel = await view.spaces.set_channel(space, channel_id, mode, persona)
    if channel.unannounced:
        return done("Saved. The bot will announce it there when somebody next writes.")
    return done("Saved.")


@router.get("/usage")
async def usage(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    report = await view.operations.host.usage(space.id)
    return await view.page("spaces/usage.html", space, usage=report)
