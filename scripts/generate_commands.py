"""The reference of chat commands and of the command line."""

from collections.abc import Iterator
from typing import Any

from typer.main import get_command

from adapters.cli.main import build_app
from bot.commands.declaration import Command, Parameter, Permission, ValueType
from bot.commands.registry import COMMANDS, ROOTS
from scripts.tables import table

OPENING = """\
# Commands

Chat commands are the same on Discord, on Slack, in the terminal and on the web, and only the caller
sees the answer. Where one is typed as text, arguments are positional or `name="value"`, in straight
or curly quotes. Slack has no slash commands in threads, so there `@bot /command` works too. The
[`commands` settings](settings.md#commands) rename the roots.

Admins are those with Manage Server on Discord, workspace admins and owners on Slack, those in
[`access.admins`](settings.md#access), and the owner of the terminal or the web interface.
Members are those whom `access` lets in, by default everybody. Anyone includes those it shuts out.

An argument is explained where a table first has it.
"""
WHO = {
    Permission.ALWAYS: "Anyone",
    Permission.MEMBER: "Members",
    Permission.CHIP_EDITOR: "Admins, chip editors",
    Permission.ADMIN: "Admins",
}


def commands_page() -> str:
    parts = [OPENING]
    for root, about in ROOTS.items():
        explained: set[Parameter] = set()
        rows = [_chat_row(command, explained) for command in COMMANDS if command.root == root]
        parts += [f"## /{root}\n\n{_sentence(about)}\n", table(("Command", "Who", "Does"), rows)]
    wellkept = get_command(build_app())
    parts += ["## The command line\n", _options(wellkept), *_command_line(wellkept, "wellkept")]
    return "\n".join(filter(None, parts))


def _chat_row(command: Command, explained: set[Parameter]) -> tuple[str, str, str]:
    new = [each for each in command.parameters if each not in explained]
    explained.update(new)
    details = [f"<br>`{_term(each)}`: {_sentence(each.description)}" for each in new]
    bare = f" Bare `/{command.root}` is the same." if command.default and command.name else ""
    does = _sentence(command.description) + bare + "".join(details)
    return f"`{command.usage}`", WHO[command.permission], does


def _term(parameter: Parameter) -> str:
    values = "|".join(("on", "off") if parameter.type is ValueType.SWITCH else parameter.choices)
    if parameter.positional:
        return f"{parameter.name.upper()} ({values})" if values else parameter.name.upper()
    return f"{parameter.name}={values or '…'}"


def _sentence(text: str) -> str:
    return text.rstrip(".") + "."


def _command_line(group: Any, prefix: str) -> Iterator[str]:
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from _command_line(command, f"{prefix} {name}")
        else:
            yield f"### {prefix} {name}\n\n{command.help}\n"
            yield _options(command)


def _options(command: Any) -> str:
    rows = [(f"`{_spelling(each)}`", each.help or "") for each in command.params if not each.hidden]
    return table(("Argument", "Meaning"), rows) if rows else ""


def _spelling(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value if parameter.required else f"[{value}]"
    return parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {value}"
