"""`/memory aside`."""

from dataclasses import replace

from bot.answers import Answer
from bot.chat.receipts import receipt, set_aside_actions
from bot.commands.declaration import PAGE, Parameter, Permission, command
from bot.commands.memory.listing import Lister
from bot.commands.request import Request
from bot.errors import InputError
from bot.text.cleaning import counted


@command(
    "/memory aside",
    "List your messages that I have set aside, and use them again or delete them.",
    Parameter("action", "What to do.", positional=True, choices=("release", "delete")),
    Parameter("what", 'Their ids, or "all".', positional=True, limit=1000),
    PAGE,
    permission=Permission.ALWAYS,
)
async def aside(request: Request) -> Answer:
    forget, action, what = request.operations.forget, request.text("action"), request.text("what")
    if action and not what:
        raise InputError(
            f"Say which ones, as in `/memory aside {action} m12` or `/memory aside {action} all`."
        )
    if action == "delete":
        return receipt(await forget.delete_set_aside(request.actor, what))
    if action:
        released = await forget.release(request.actor, what)
        return Answer(f"I will use {counted(len(released), 'message')} again.")
    held = (await forget.set_aside(request.actor))[::-1]
    if not held:
        return Answer("None of your messages is set aside.")
    lister = await Lister.of(request, held)
    return request.paged(
        f"{counted(len(held), 'message')} may say something that you told me to forget, "
        "or that the model declined to answer. "
        "I don't use a message while it is set aside.",
        held,
        lambda message: replace(
            lister.item(message), actions=set_aside_actions(str(message.ref), 1)
        ),
        "/memory aside",
        set_aside_actions("all", len(held)) if len(held) > 1 else (),
    )
