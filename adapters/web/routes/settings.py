"""The Chat Settings dialog, and what it saves for a space: a persona and a model."""

from fastapi import APIRouter, Response

from adapters.web.edits import edited
from adapters.web.routes.chips import panel_values
from adapters.web.view import FormId, Id, Text, Viewing, done, go_to
from bot.memory.personas import examples_from_text
from bot.text.cleaning import one_line

router = APIRouter()


@router.get("/chats/{chat_id}/settings")
async def dialog(view: Viewing, chat_id: Id) -> Response:
    scene = await view.projects.chat(chat_id)
    return view.part(
        "chat/settings.html",
        space=scene.space,
        persona_name=scene.persona,
        persona=await view.personas.get(scene.space.id, scene.persona),
        stale_chat=chat_id if await view.spaces.uses_older_examples(scene) else 0,
        models=view.operations.host.models,
        **await panel_values(view, scene.space, chat_id),
    )


@router.post("/spaces/{space_id}/instructions")
async def save_instructions(
    view: Viewing, space_id: Id, persona: Text, instructions: Text = "", shown: Text = ""
) -> Response:
    space = await view.spaces.get(space_id)
    if edited(shown, values := {"instructions": instructions}):
        examples = (await view.personas.get(space.id, persona)).examples
        await view.personas.save(space.id, persona, instructions, examples)
    return view.saved("Instructions saved.", "parts/shown.html", values=values)


@router.post("/spaces/{space_id}/examples")
async def save_examples(
    view: Viewing,
    space_id: Id,
    persona: Text,
    examples: Text = "",
    shown: Text = "",
    chat: FormId = 0,
) -> Response:
    space = await view.spaces.get(space_id)
    if edited(shown, values := {"examples": examples}):
        instructions = (await view.personas.get(space.id, persona)).instructions
        await view.personas.save(space.id, persona, instructions, examples_from_text(examples))
    is_behind = chat and await view.spaces.uses_older_examples(await view.projects.chat(chat))
    return view.saved(
        "Examples saved. They apply to new conversations.",
        "spaces/examples_state.html",
        values=values,
        stale_chat=chat if is_behind else 0,
    )


@router.post("/spaces/{space_id}/model")
async def use_model(view: Viewing, space_id: Id, model: Text = "") -> Response:
    await view.spaces.use_model(await view.spaces.get(space_id), model)
    return done("Model chosen.")


@router.post("/spaces/{space_id}/persona")
async def use_persona(view: Viewing, space_id: Id, persona: Text) -> Response:
    await view.spaces.use_persona(await view.spaces.get(space_id), persona)
    return done("Persona chosen.")


@router.post("/spaces/{space_id}/personas")
async def add_persona(view: Viewing, space_id: Id, name: Text = "") -> Response:
    space, name = await view.spaces.get(space_id), one_line(name)
    if name not in await view.personas.names(space.id):
        await view.personas.save(space.id, name, "", ())
    return go_to(f"/spaces/{space.id}/personas")


@router.post("/spaces/{space_id}/personas/reset")
async def reset_persona(view: Viewing, space_id: Id, persona: Text) -> Response:
    await view.personas.reset((await view.spaces.get(space_id)).id, persona)
    return go_to(f"/spaces/{space_id}/personas")
