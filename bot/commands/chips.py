"""`/chips add`, `list`, `show`, `edit`, `delete` and `test`."""

from collections.abc import Sequence
from dataclasses import replace

from bot.answers import FORM_TEXT_LIMIT, Action, Answer, Field, Form, Item
from bot.chips.chip import CONTENT_LIMIT, NAME_LIMIT, Chip, keywords_in
from bot.commands.declaration import Parameter, Permission, ValueType, command
from bot.commands.request import PAGE, Request
from bot.text.cleaning import counted, excerpt, literal, one_line

EDITOR = Permission.CHIP_EDITOR


async def chip_names(request: Request, _typed: str) -> Sequence[str]:
    return [chip.name for chip in await request.core.chips.all(request.scene.space.id)]


NAME = Parameter("name", "The chip's name.", required=True, positional=True, suggest=chip_names)
OPTIONS = (
    Parameter("ignore_case", "Match keywords in any letter case.", ValueType.SWITCH),
    Parameter("always_on", "Use it without any keyword.", ValueType.SWITCH),
    Parameter("disabled", "Keep it, but never use it.", ValueType.SWITCH),
    Parameter("channels", "The only channels in which it works.", limit=2000),
)


@command(
    "/chips add",
    "Add a chip: text that joins the prompt when a keyword comes up.",
    Parameter("name", "A name for it.", positional=True, limit=NAME_LIMIT),
    Parameter("keywords", "One to five, separated by commas.", positional=True, limit=1000),
    Parameter("content", "What I should know.", positional=True, limit=CONTENT_LIMIT),
    *OPTIONS,
    permission=EDITOR,
)
async def add(request: Request) -> Answer:
    chip = _with_values(Chip(request.scene.space.id, "", "", ()), request)
    if not request.values:
        usage = 'Use `/chips add name="…" keywords="a, b" content="…"`.'
        return Answer(usage, form=Form("Add a chip", "/chips add", _fields(chip, "name")))
    chip = await request.core.chips.save(chip)
    return Answer(f"Added {_summary(chip)}.")


@command("/chips list", "List the chips.", PAGE, permission=EDITOR, default=True)
async def list_chips(request: Request) -> Answer:
    chips = await request.core.chips.all(request.scene.space.id)
    text = f"{counted(len(chips), 'chip')}." if chips else "There are no chips yet."
    return request.paged(text, chips, _item, "/chips list", (Action("Add a chip", "/chips add"),))


@command("/chips show", "Show a chip in full.", NAME, permission=EDITOR)
async def show(request: Request) -> Answer:
    chip = await _named(request)
    return Answer(f"{_summary(chip)}\n\n{literal(chip.content)}", actions=_item(chip).actions)


@command(
    "/chips edit",
    "Change a chip.",
    NAME,
    Parameter("rename", "Its new name.", limit=NAME_LIMIT),
    Parameter("keywords", "One to five, separated by commas.", limit=1000),
    Parameter("content", "What I should know.", limit=CONTENT_LIMIT),
    *OPTIONS,
    permission=EDITOR,
)
async def edit(request: Request) -> Answer:
    chip = await _named(request)
    if len(request.values) == 1:
        line = f"/chips edit c{chip.id}"
        usage = f'Use `{line} keywords="…" content="…"`.'
        return Answer(usage, form=Form("Edit a chip", line, _fields(chip, "rename")))
    changed = replace(
        _with_values(chip, request), name=one_line(request.text("rename") or chip.name)
    )
    return Answer(f"Saved {_summary(await request.core.chips.save(changed))}.")


@command("/chips delete", "Delete a chip.", NAME, permission=EDITOR)
async def delete(request: Request) -> Answer:
    chip = await _named(request)
    await request.core.chips.delete(chip)
    return Answer(f"Deleted the chip **{excerpt(chip.name)}**.")


@command(
    "/chips test",
    "Name the chips that a text would fire here.",
    Parameter("text", "A message to try.", required=True, positional=True, limit=4000),
    permission=EDITOR,
)
async def test(request: Request) -> Answer:
    matches = await request.core.activation.match(request.scene, request.text("text"))
    lines = [f'- **{excerpt(chip.name)}**, on "{excerpt(word)}"' for chip, word in matches]
    return Answer("\n".join(["That would fire:", *lines]) if lines else "That would fire no chip.")


async def _named(request: Request) -> Chip:
    return await request.core.chips.find(request.scene.space.id, request.text("name"))


def _with_values(chip: Chip, request: Request) -> Chip:
    given = request.values
    return replace(
        chip,
        name=one_line(request.text("name")),
        content=request.text("content", chip.content),
        keywords=keywords_in(request.text("keywords")) if "keywords" in given else chip.keywords,
        channels=tuple(request.ids("channels")) if "channels" in given else chip.channels,
        ignore_case=request.switch("ignore_case", chip.ignore_case),
        always_on=request.switch("always_on", chip.always_on),
        disabled=request.switch("disabled", chip.disabled),
    )


def _fields(chip: Chip, name_parameter: str) -> tuple[Field, ...]:
    fields = (
        Field(name_parameter, "Name", chip.name),
        Field("keywords", "Up to five keywords, separated by commas", ", ".join(chip.keywords)),
        Field("content", "Content", chip.content, multiline=True),
    )
    return tuple(field for field in fields if len(field.value) <= FORM_TEXT_LIMIT)


def _summary(chip: Chip) -> str:
    options = {"any case": chip.ignore_case, "always on": chip.always_on, "disabled": chip.disabled}
    notes = [excerpt(", ".join(chip.keywords)), *(name for name, on in options.items() if on)]
    if chip.channels:
        notes.append(f"in {counted(len(chip.channels), 'channel')}")
    return f"**{excerpt(chip.name)}** ({'; '.join(filter(None, notes))})"


def _item(chip: Chip) -> Item:
    actions = (
        Action("Edit", f"/chips edit c{chip.id}"),
        Action("Delete", f"/chips delete c{chip.id}", danger=True),
    )
    return Item(chip.name[:60], f"{_summary(chip)}: {excerpt(chip.content, 80)}", actions)


COMMANDS = (add, list_chips, show, edit, delete, test)
