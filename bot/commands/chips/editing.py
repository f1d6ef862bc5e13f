"""`/chips add`, `edit` and `delete`."""

from dataclasses import replace

from bot.answers import FORM_TEXT_LIMIT, Answer, Field, Form
from bot.chips.validation import (
    CONTENT_LIMIT,
    NAME_LIMIT,
    ORDER_LIMIT,
    keywords_as_text,
    keywords_in,
)
from bot.commands.chips.lookup import EDITOR, NAME, budget_here, named_channels, named_chip, summary
from bot.commands.declaration import Parameter, ValueType, command
from bot.commands.request import Request
from bot.records import Chip, Logic
from bot.text.cleaning import excerpt, one_line

KEYWORDS_TEXT_LIMIT = 6000
NO_KEYWORDS = "-"

OPTIONS = (
    Parameter("ignore_case", "Ignore upper and lower case in keywords.", ValueType.SWITCH),
    Parameter("always_on", "Use it without any keyword.", ValueType.SWITCH),
    Parameter("disabled", "Keep it, but never use it.", ValueType.SWITCH),
    Parameter("channels", 'Use it only in these channels, or "all".', limit=2000),
    Parameter(
        "secondary", f'Extra keywords it needs, or "{NO_KEYWORDS}".', limit=KEYWORDS_TEXT_LIMIT
    ),
    Parameter("logic", "How many of the extra keywords must appear.", choices=tuple(Logic)),
    Parameter(
        "order",
        "If not all chips fit, higher numbers are used first. Default: 100.",
        ValueType.INTEGER,
        limit=ORDER_LIMIT - 1,
    ),
)


@command(
    "/chips add",
    "Add a chip: text that I read when someone says a keyword.",
    Parameter("name", "A name for it.", positional=True, limit=NAME_LIMIT),
    Parameter("keywords", "One to five, separated by commas.", positional=True, limit=1000),
    Parameter("content", "What I should know.", positional=True, limit=CONTENT_LIMIT),
    *OPTIONS,
    permission=EDITOR,
)
async def add(request: Request) -> Answer:
    chip = Chip(request.scene.space.id, one_line(request.text("name")), "", ())
    if not request.values:
        usage = 'Use `/chips add name="…" keywords="a, b" content="…"`.'
        return Answer(usage, form=Form("Add a chip", "/chips add", _fields(chip, "name")))
    chip = await request.operations.chips.save(await _with_values(chip, request))
    return Answer(f"Added {summary(chip)}.{_size_warning(chip, request)}")


@command(
    "/chips edit",
    "Change a chip.",
    NAME,
    Parameter("rename", "Its new name.", limit=NAME_LIMIT),
    Parameter("keywords", "Its keywords, separated by commas.", limit=KEYWORDS_TEXT_LIMIT),
    Parameter("content", "What I should know.", limit=CONTENT_LIMIT),
    *OPTIONS,
    permission=EDITOR,
)
async def edit(request: Request) -> Answer:
    before = await named_chip(request)
    if len(request.values) == 1:
        line = f"/chips edit c{before.id}"
        usage = f'Use `{line} keywords="…" content="…"`.'
        return Answer(usage, form=Form("Edit a chip", line, _fields(before, "rename")))
    renamed = replace(before, name=one_line(request.text("rename")) or before.name)
    chip = await request.operations.chips.save(await _with_values(renamed, request))
    text = f"Saved {summary(chip)}.{_size_warning(chip, request)}"
    if before.is_global and not chip.is_global:
        text += " It is no longer global. The host can make it global again."
    return Answer(text)


@command("/chips delete", "Delete a chip.", NAME, permission=EDITOR)
async def delete(request: Request) -> Answer:
    chip = await named_chip(request)
    await request.operations.chips.delete(chip)
    return Answer(f"Deleted the chip **{excerpt(chip.name)}**.")


async def _with_values(chip: Chip, request: Request) -> Chip:
    given = request.values
    return replace(
        chip,
        content=request.text("content", chip.content),
        keywords=_keywords(request, "keywords", chip.keywords),
        secondary=_keywords(request, "secondary", chip.secondary),
        logic=Logic(request.text("logic", chip.logic)),
        order=request.number("order", chip.order),
        priority=None if "order" in given else chip.priority,
        channels=await named_channels(request, chip) if "channels" in given else chip.channels,
        ignore_case=request.switch("ignore_case", chip.ignore_case),
        always_on=request.switch("always_on", chip.always_on),
        disabled=request.switch("disabled", chip.disabled),
    )


def _keywords(request: Request, parameter: str, current: tuple[str, ...]) -> tuple[str, ...]:
    """Discord cannot send an empty option, so a dash clears the list."""
    if parameter not in request.values:
        return current
    return () if request.text(parameter) == NO_KEYWORDS else keywords_in(request.text(parameter))


def _fields(chip: Chip, name_parameter: str) -> tuple[Field, ...]:
    """Omit a value that is too long for a form, which leaves it unchanged."""
    fields = (
        Field(name_parameter, "Name", chip.name),
        Field(
            "keywords",
            f"{'Keywords' if chip.book else 'Up to five keywords'}, separated by commas",
            keywords_as_text(chip.keywords),
            required=not (chip.always_on or chip.disabled),
            multiline=bool(chip.book),
        ),
        Field("content", "Content", chip.content, multiline=True),
    )
    return tuple(field for field in fields if len(field.value) <= FORM_TEXT_LIMIT)


def _size_warning(chip: Chip, request: Request) -> str:
    budget = budget_here(request)
    if len(chip.content) <= budget:
        return ""
    return f" It is larger than the budget of {budget:,} characters, so I cannot use it."


COMMANDS = (add, edit, delete)
