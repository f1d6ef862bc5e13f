"""`/memory set`, `edit` and `share`."""

import re

from bot.answers import Action, Answer, Field, Form
from bot.audience import Reach
from bot.chips.validation import keywords_in
from bot.commands.declaration import Parameter, ValueType, command
from bot.commands.memory.show import fact_keys
from bot.commands.request import Request
from bot.errors import InputError
from bot.memory.facts import KEY_LIMIT, VALUE_LIMIT
from bot.memory.note_keywords import TITLE_LIMIT, tidy
from bot.memory.sharing import space_word, usable_in
from bot.records import Change, Keyword, Kind, Memory
from bot.text.cleaning import counted, excerpt, shortened
from bot.text.secrets import MASK, SECRET_HIDDEN

WHAT = Parameter(
    "what", "A fact's key or an id.", required=True, positional=True, suggest=fact_keys
)

_WEIGHTED = re.compile(r"(.*?)(?:\s*[:=(]\s*(\d{1,2})\)?)?", re.DOTALL)


@command(
    "/memory set",
    "Tell me a fact about you, or correct one.",
    Parameter(
        "key",
        "What it is about, like nickname.",
        required=True,
        positional=True,
        limit=KEY_LIMIT,
        suggest=fact_keys,
    ),
    Parameter("value", "What it is.", required=True, positional=True, limit=VALUE_LIMIT),
    Parameter("add", "Add this value and keep the old ones.", ValueType.SWITCH),
)
async def set_fact(request: Request) -> Answer:
    change = Change.ADD if request.switch("add") else Change.SET
    fact = await request.operations.memories.save_fact(
        request.actor, request.text("key"), request.text("value"), change
    )
    where = usable_in(fact, request.scene.channel, request.scene.space)
    text = f"Remembered **{fact.title}**: {excerpt(fact.text)}. It may be used in {where}."
    if MASK in fact.text:
        text += f" {SECRET_HIDDEN}"
    return Answer(text, actions=follow_up_actions(request, fact))


def follow_up_actions(request: Request, memory: Memory) -> tuple[Action, ...]:
    """Return the buttons to show after a save."""
    undo = Action("Undo", f"/memory undo {memory.ref}")
    if memory.own_words and memory.reach is not Reach.DM and request.scene.space.platform.has_dms:
        return undo, Action("Keep to my DMs", f"/memory share {memory.ref} with=dms")
    return (undo,)


@command(
    "/memory edit",
    "Change a fact's value, or a note's title and keywords.",
    WHAT,
    Parameter("value", "A fact's new value.", limit=VALUE_LIMIT),
    Parameter("title", "A note's new title.", limit=TITLE_LIMIT),
    Parameter("keywords", "A note's keywords and weights, like flour:8, oven:3", limit=1000),
)
async def edit(request: Request) -> Answer:
    request.require_record()
    memory = (await own_memories(request))[-1]
    if memory.kind is Kind.NOTE:
        return await _edit_note(request, memory)
    if not (value := request.text("value")):
        field = Field("value", shortened(memory.title, 45), memory.text)
        line = f"/memory edit {memory.ref}"
        return Answer(f'Use `{line} value="…"`.', form=Form("Correct a fact", line, (field,)))
    fact = await request.operations.memories.correct_fact(request.actor, memory, value)
    return Answer(f"**{fact.title}** is now {excerpt(fact.text)}, everywhere I use it.")


async def _edit_note(request: Request, memory: Memory) -> Answer:
    if request.text("value"):
        raise InputError(
            "A note's text cannot be changed here. Save the new text with `/remember`, "
            f"and remove the old note with `/memory forget {memory.ref}`."
        )
    note = await request.operations.memories.with_keywords(memory)
    current = ", ".join(f"{word}:{weight}" for word, weight in note.keywords)
    if not (request.text("title") or request.text("keywords")):
        fields = (
            Field("title", "Title", memory.title),
            Field("keywords", "Keywords, with weights of 1 to 10", current),
        )
        line = f"/memory edit {memory.ref}"
        form = Form("Edit a note", line, fields)
        return Answer(f'Use `{line} title="…" keywords="…"`.', form=form)
    parts = map(_WEIGHTED.fullmatch, keywords_in(request.text("keywords") or current))
    keywords = [Keyword(part[1], int(part[2] or 5)) for part in parts if part]
    label = tidy(request.text("title") or memory.title, keywords)
    await request.operations.memories.edit_note(memory, label)
    count = counted(len(label.keywords), "keyword")
    return Answer(f"Saved **{excerpt(label.title)}**, with {count}.")


@command(
    "/memory share",
    "Let me use a fact or note in channels, or only in DMs.",
    WHAT,
    Parameter("with", '"here" (the default), "dms", or the name of a server.'),
)
async def share(request: Request) -> Answer:
    chosen, target = await own_memories(request), request.text("with", "here").casefold() or "here"
    if not request.scene.space.platform.has_dms:
        raise InputError("All chats in a project already share its memory.")
    memories, name = request.operations.memories, excerpt(chosen[0].title)
    if target in ("dm", "dms"):
        await memories.share(request.actor, chosen, None)
        return Answer(f"**{name}** is now used in your DMs only.")
    spaces = await memories.spaces_to_share_with(request.actor, target)
    if len(spaces) > 1:
        line = f"/memory share {' '.join(str(memory.ref) for memory in chosen[:4])}"
        choices = (
            Action(shortened(space.name, 70), f"{line} with={space.id}") for space in spaces[:20]
        )
        return Answer(f"Where may **{name}** be used?", actions=tuple(choices))
    await memories.share(request.actor, chosen, spaces[0])
    where = excerpt(spaces[0].name) or f"this {space_word(spaces[0])}"
    back = Action("Keep to my DMs", f"/memory share {chosen[-1].ref} with=dms")
    text = (
        f"**{name}** may now be used in all of {where}, except where guests or outsiders can read."
    )
    return Answer(text, actions=(back,))


async def own_memories(request: Request) -> list[Memory]:
    return await request.operations.memories.named(request.actor, request.text("what"))


COMMANDS = (set_fact, edit, share)
