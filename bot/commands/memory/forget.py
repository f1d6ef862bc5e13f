"""`/memory forget`, `undo` and `erase`."""

import re
from dataclasses import replace

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer
from bot.commands.declaration import PAGE, Parameter, Permission, ValueType, command
from bot.commands.memory.edit import WHAT, own_memories
from bot.commands.memory.listing import Lister
from bot.commands.request import Request
from bot.memory.forgetting import Forgotten
from bot.operations.memories import NOTHING_MATCHED
from bot.text.cleaning import counted

BEYOND_REACH = "I can't delete the original messages in this chat, or the host's backups."


@command(
    "/memory forget",
    "Forget something by its key or id, or search for what to forget.",
    replace(WHAT, description="A fact's key, ids, or words.", limit=1000),
    Parameter("all", "Forget everything that the words match.", ValueType.SWITCH),
    PAGE,
    permission=Permission.ALWAYS,
)
async def forget(request: Request) -> Answer:
    what = request.text("what")
    found, named = await request.operations.forget.find(request.actor, what)
    if not found:
        return Answer(NOTHING_MATCHED)
    if named or request.switch("all"):
        return _report(await request.operations.forget.items(request.actor, found))
    lister = await Lister.of(request, found)
    line = f"/memory forget {' '.join(re.findall(r'[^ =]+', ' '.join(what.split())))}"
    everything = Action("Forget all of these", f"{line} all=yes", danger=True)
    return request.paged(
        f"{counted(len(found), 'match', 'matches')}. Nothing is forgotten until you choose.",
        found,
        lister.item,
        line,
        (everything,) if len(everything.command) <= COMMAND_LINE_LIMIT else (),
    )


@command(
    "/memory undo",
    "Undo a save, or bring back what you just told me in chat to forget.",
    Parameter("what", "The id of the fact or note to remove.", positional=True),
    permission=Permission.ALWAYS,
)
async def undo(request: Request) -> Answer:
    if request.text("what"):
        forgotten = await request.operations.forget.discard((await own_memories(request))[-1])
        return Answer(f"Undone. I removed {forgotten}.")
    if restored := await request.operations.forget.undo(request.actor):
        return Answer(f"Brought back {counted(len(restored), 'memory', 'memories')}.")
    return Answer("There is nothing to bring back. Anything I forgot is gone.")


@command(
    "/memory erase",
    "Erase everything I have saved about you, everywhere.",
    Parameter("confirm", 'The word "confirm".', positional=True, choices=("confirm",)),
    permission=Permission.ALWAYS,
)
async def erase(request: Request) -> Answer:
    if request.text("confirm"):
        return _report(await request.operations.forget.everything(request.actor))
    return Answer(
        "This erases all your messages, facts and notes, everywhere, and cannot be undone. "
        "`/memory export` gives you a copy first. To go ahead: `/memory erase confirm`",
        actions=(Action("Erase everything", "/memory erase confirm", danger=True),),
    )


def _report(forgotten: Forgotten) -> Answer:
    return Answer(f"Forgot {forgotten}. {BEYOND_REACH}" if forgotten else "Nothing to forget.")


COMMANDS = (forget, undo, erase)
