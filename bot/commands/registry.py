"""Every command in help order, and `/wellkept help` itself."""

from collections.abc import Sequence

from bot.answers import Action, Answer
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
from bot.commands.declaration import Command, Parameter, Permission, command
from bot.commands.memory import documents, edit, forget, preferences, show
from bot.commands.request import Request

ROOTS = {
    "remember": "Save text, a message, a file or part of a conversation.",
    "memory": "See, correct and erase what I know about you.",
    "chips": "Manage chips: text that I read when someone says a keyword.",
    "wellkept": "Help, privacy and settings.",
}

# None of these needs a model with tools.
_THINGS_TO_ASK = (
    "What did we decide about the launch?",
    "What did I miss this week?",
    "What do you know about me?",
)
_MAIN_COMMANDS = (
    "/remember",
    "/wellkept catchup",
    "/wellkept remind",
    "/memory show",
    "/memory forget",
)


@command(
    "/wellkept help",
    "See what to ask me, and the commands.",
    Parameter("all", 'Type "all" to list every command.', positional=True, choices=("all",)),
    permission=Permission.ALWAYS,
    default=True,
)
async def show_help(request: Request) -> Answer:
    if request.text("all"):
        return Answer(_every_command(request))
    how = "Mention me or send me a DM" if request.scene.space.platform.has_dms else "Write to me"
    by_path = {entry.path: entry for entry in COMMANDS}
    parts = (
        f"{how}, and I will remember what matters.",
        _section("Things to ask", _THINGS_TO_ASK),
        _section("Main commands", [_described(by_path[path]) for path in _MAIN_COMMANDS]),
    )
    actions = (Action("All commands", "/wellkept help all"), Action("Privacy", "/wellkept privacy"))
    return Answer("\n\n".join(parts), actions=actions)


def _every_command(request: Request) -> str:
    access, speaker = request.scene.settings.access, request.visit.speaker
    allowed = [entry for entry in COMMANDS if entry.permission.is_held_by(speaker, access)]
    return "\n\n".join(
        _section(about.removesuffix("."), lines)
        for root, about in ROOTS.items()
        if (lines := [_described(entry) for entry in allowed if entry.root == root])
    )


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n- ".join([f"**{title}**", *lines])


def _described(entry: Command) -> str:
    return f"`{entry.path}` {entry.description}"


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
