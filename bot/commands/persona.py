"""`/wellkept persona`."""

from collections.abc import Sequence

from bot.answers import FORM_TEXT_LIMIT, Answer, Field, Form
from bot.commands.declaration import Parameter, Permission, ValueType, command
from bot.commands.request import Request
from bot.config.personas import EXAMPLES_LIMIT, INSTRUCTIONS_LIMIT, PersonaSettings
from bot.memory.personas import NAME_LIMIT, examples_as_text, examples_from_text
from bot.memory.sharing import space_word
from bot.text.cleaning import counted, excerpt, one_line


async def persona_names(request: Request, _typed: str = "") -> Sequence[str]:
    return await request.operations.personas.names(request.scene.space.id)


async def known_persona(request: Request, name: str) -> str:
    return await request.operations.personas.require(request.scene.space.id, name)


@command(
    "/wellkept persona",
    "Edit my instructions and examples, or pick another persona.",
    Parameter(
        "name",
        "The persona. Default: the one used here.",
        positional=True,
        limit=NAME_LIMIT,
        suggest=persona_names,
    ),
    Parameter("instructions", "How I should behave.", limit=INSTRUCTIONS_LIMIT),
    Parameter("examples", 'Lines starting "User:" and "Bot:" in turn.', limit=EXAMPLES_LIMIT),
    Parameter("use", "Use it in this whole server, workspace or project.", ValueType.SWITCH),
    Parameter("reset", "Undo your edits, or delete it if it was made here.", ValueType.SWITCH),
    permission=Permission.ADMIN,
)
async def persona(request: Request) -> Answer:
    personas, space = request.operations.personas, request.scene.space
    name = one_line(request.text("name").replace('"', "")) or request.scene.persona
    current = await personas.get(space.id, name)
    if request.switch("reset"):
        await personas.reset(space.id, await known_persona(request, name))
        if name not in await persona_names(request):
            return Answer(f"Deleted the persona **{excerpt(name)}**.")
        return Answer(f"The persona **{excerpt(name)}** is back to the host's version.")
    lines = []
    if request.values.keys() & {"instructions", "examples"}:
        text = request.values.get("examples")
        examples = current.examples if text is None else examples_from_text(str(text))
        instructions = request.text("instructions", current.instructions)
        await personas.save(space.id, name, instructions, examples)
        lines.append(
            f"Saved the persona **{excerpt(name)}**, with {counted(len(examples), 'example')}. "
            "Examples take effect in new conversations."
        )
    if request.switch("use"):
        await request.operations.spaces.use_persona(space, name)
        lines.append(f"This {space_word(space)} now uses **{excerpt(name)}**.")
    return Answer(" ".join(lines)) if lines else _form(name, current)


def _form(name: str, current: PersonaSettings) -> Answer:
    fields = (
        Field("instructions", "Instructions", current.instructions, required=False, multiline=True),
        Field(
            "examples",
            'Examples: lines starting "User:" and "Bot:"',
            examples_as_text(current.examples),
            required=False,
            multiline=True,
        ),
    )
    fitting = tuple(field for field in fields if len(field.value) <= FORM_TEXT_LIMIT)
    line = f'/wellkept persona name="{name}"'
    text = (
        f"The persona **{excerpt(name)}** has {counted(len(current.examples), 'example')}, and "
        f"these instructions: {excerpt(current.instructions, 600) or 'none'}\n"
        f'To change them: `{line.replace("`", "")} instructions="…"`'
    )
    form = Form("Edit the persona", line, fitting)
    return Answer(text, form=form if fitting else None)
