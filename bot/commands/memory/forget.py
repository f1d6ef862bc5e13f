"""`/memory forget`, `undo` and `erase`."""

from dataclasses import replace

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, Item
from bot.chat.receipts import confirmation, forget_line, receipt, reminder_item
from bot.commands.declaration import PAGE, Parameter, Permission, ValueType, command
from bot.commands.memory.edit import WHAT, own_memories
from bot.commands.memory.listing import Lister, shared_counts
from bot.commands.memory.set_aside import aside
from bot.commands.request import Request
from bot.operations.forget import FORGET_LIMIT, confirmation_count
from bot.operations.memories import NOTHING_MATCHED
from bot.records import Memory, Message
from bot.schedules.schedule import Schedule
from bot.text.cleaning import counted


@command(
    "/memory forget",
    "Forget something by its key or id, or search for what to forget.",
    replace(WHAT, description="A fact's key, ids, a file's name, or words.", limit=1000),
    Parameter("all", "Forget everything that the words match.", ValueType.SWITCH),
    PAGE,
    Parameter("here", "Look only at what can be used in this channel.", ValueType.SWITCH),
    Parameter(
        "confirm", "The number of matches, to confirm a long list.", ValueType.INTEGER, limit=10**8
    ),
    permission=Permission.ALWAYS,
)
async def forget(request: Request) -> Answer:
    what, here, operations = request.text("what"), request.switch("here"), request.operations
    actor = replace(request.actor, private=not here)
    found, named = await operations.forget.find(actor, what)
    if not named and (shared := await operations.moderation.named(actor, what)):
        await operations.moderation.remove(actor, shared)
        return Answer(f"Removed {shared_counts(shared)}.")
    reminders = await operations.forget.reminders(actor, what, named=named)
    if not (found or reminders):
        return Answer(NOTHING_MATCHED)
    count = confirmation_count(found, reminders)
    if named or request.switch("all"):
        # A button holds the count that its reader saw, so it never deletes more than was listed.
        if request.number("confirm", count if named or count <= FORGET_LIMIT else 0) != count:
            plan = await operations.forget.preview(actor, found)
            return confirmation(what, found, found, plan, here=here, reminders=reminders)
        return receipt(
            await operations.forget.items(actor, found, matched=not named, reminders=reminders)
        )
    lister, line = await Lister.of(request, found), forget_line(what) + " here=yes" * here
    shown_count = f" confirm={count}" if count <= FORGET_LIMIT else ""
    everything = Action("Forget all of these", f"{line} all=yes{shown_count}", danger=True)
    matches: list[Schedule | Message | Memory] = [*reminders, *found]
    return request.paged(
        f"{counted(len(matches), 'match', 'matches')}. Nothing is forgotten until you choose.",
        matches,
        lambda match: _reminder_item(match) if isinstance(match, Schedule) else lister.item(match),
        line,
        (everything,) if len(everything.command) <= COMMAND_LINE_LIMIT else (),
    )


@command(
    "/memory undo",
    "Undo a save, or bring back what you just told me in chat to forget.",
    Parameter("what", "The id of the fact, note or document to remove.", positional=True),
    permission=Permission.ALWAYS,
)
async def undo(request: Request) -> Answer:
    if request.text("what"):
        documents = await request.operations.forget.own_documents(
            request.actor, request.text("what")
        )
        forgotten = await request.operations.forget.discard(
            (documents or await own_memories(request))[-1]
        )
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
        return receipt(await request.operations.forget.everything(request.actor))
    return Answer(
        "This erases all your messages, facts, notes and documents, everywhere. It cannot be "
        "undone. `/memory export` gives you a copy first. To go ahead: `/memory erase confirm`",
        actions=(Action("Erase everything", "/memory erase confirm", danger=True),),
    )


def _reminder_item(reminder: Schedule) -> Item:
    action = Action("Forget", f"/memory forget {reminder.ref}", danger=True)
    return replace(reminder_item(reminder), actions=(action,))


COMMANDS = (forget, aside, undo, erase)
