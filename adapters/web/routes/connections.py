"""What a space connects to: outside tools, and tokens for MCP."""

from fastapi import APIRouter, Response

from adapters.web.view import FormId, Id, Switch, Text, Viewing, done

router = APIRouter(prefix="/spaces/{space_id}")


@router.get("/tools")
async def tools(view: Viewing, space_id: Id) -> Response:
    memory = await view.space_memory(space_id)
    return await view.page(
        "spaces/tools.html",
        memory.space,
        states=await view.operations.outside_tools.listed(memory.actor),
        channels=await memory.channels(),
        on_in=await memory.channels_with_tools(),
    )


@router.post("/tools")
async def switch_tool(
    view: Viewing,
    space_id: Id,
    name: Text = "",
    on: Switch = False,
    channel: FormId = 0,
) -> Response:
    actor = await (await view.space_memory(space_id)).actor_in(channel)
    await view.operations.outside_tools.switch(actor, name, on=on)
    return done(f"Turned {name} {'on' if on else 'off'}.", "tools")


@router.get("/tokens")
async def tokens(view: Viewing, space_id: Id) -> Response:
    space = await view.spaces.get(space_id)
    found = await view.operations.tokens.reaching(space)
    return await view.page("spaces/tokens.html", space, tokens=found)


@router.post("/tokens")
async def create_token(
    view: Viewing, space_id: Id, name: Text = "", read_only: Switch = False
) -> Response:
    space = await view.spaces.get(space_id)
    token, secret = await view.operations.tokens.create_for(space, name, read_only=read_only)
    address = f"{view.request.base_url}mcp"
    return view.part(
        "spaces/mcp_token_dialog.html", changed="host", token=token, secret=secret, address=address
    )
