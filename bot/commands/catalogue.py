"""Every command, in the order in which help lists them."""

from bot.answers import Answer
from bot.commands import (
    admin,
    changing,
    erasing,
    general,
    persona,
    remember,
    switches,
    viewing,
)
from bot.commands.chips import books, editing, inspecting
from bot.commands.declaration import Command, Permission, command
from bot.commands.request import Request

ROOTS = {
    "remember": "Keep some text, a message or a stretch of conversation.",
    "memory": "See, correct and erase what I know about you.",
    "chips": "Manage the lore that I bring in on a keyword.",
    "wellkept": "Help, privacy and settings.",
}


@command("/wellkept help", "List the commands.", permission=Permission.ALWAYS, default=True)
async def show_help(request: Request) -> Answer:
    return general.help_for(request, COMMANDS)


COMMANDS: tuple[Command, ...] = (
    remember.remember,
    *viewing.COMMANDS,
    *changing.COMMANDS,
    *erasing.COMMANDS,
    *switches.COMMANDS,
    *editing.COMMANDS,
    *inspecting.COMMANDS,
    *books.COMMANDS,
    show_help,
    general.start_anew,
    general.privacy,
    persona.persona,
    *admin.COMMANDS,
)
