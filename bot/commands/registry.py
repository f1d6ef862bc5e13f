"""Every command in help order, and `/wellkept help` itself."""

from bot.answers import Answer
from bot.commands import (
    admin,
    catch_up,
    decisions,
    general,
    learn,
    persona,
    remember,
    schedules,
    tools,
)
from bot.commands.chips import books, editing, inspecting
from bot.commands.declaration import Command, Permission, command
from bot.commands.memory import documents, edit, forget, preferences, show
from bot.commands.request import Request

ROOTS = {
    "remember": "Save text, a message, a file or part of a conversation.",
    "memory": "See, correct and erase what I know about you.",
    "chips": "Manage chips: text that I read when someone says a keyword.",
    "wellkept": "Help, privacy and settings.",
}


@command("/wellkept help", "List the commands.", permission=Permission.ALWAYS, default=True)
async def show_help(request: Request) -> Answer:
    access, speaker = request.scene.settings.access, request.visit.speaker
    allowed = [entry for entry in COMMANDS if entry.permission.is_held_by(speaker, access)]
    how = "Mention me or send me a DM" if request.scene.space.platform.has_dms else "Write to me"
    parts = [f"{how}, and I will remember what matters."]
    for root, about in ROOTS.items():
        lines = [f"- `{entry.path}` {entry.description}" for entry in allowed if entry.root == root]
        if lines:
            parts.append("\n".join([f"**{about.removesuffix('.')}**", *lines]))
    return Answer("\n\n".join(parts))


COMMANDS: tuple[Command, ...] = (
    remember.remember,
    *show.COMMANDS,
    documents.documents,
    *edit.COMMANDS,
    *forget.COMMANDS,
    *preferences.COMMANDS,
    *editing.COMMANDS,
    *inspecting.COMMANDS,
    *books.COMMANDS,
    show_help,
    catch_up.catch_up,
    *schedules.COMMANDS,
    *general.COMMANDS,
    decisions.decisions,
    persona.persona,
    *admin.COMMANDS,
    learn.learn,
    *tools.COMMANDS,
)
