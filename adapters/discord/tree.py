"""Builds Discord's slash commands from the core's declarations.

None is hidden from members, since the host can name admins that Discord does not know about. The
core checks every call.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from discord import AppCommandOptionType, AppCommandType

from adapters.discord.controls import MENU_OPTIONS
from adapters.discord.markup import clip
from adapters.discord.plain_text import option_text
from bot.commands.declaration import Command, Parameter, ValueType
from bot.commands.registry import COMMANDS, ROOTS
from bot.config.behaviour import CommandSettings

REMEMBER_THAT = "Remember that"
REMIND_ME = "Remind me"
LONGEST_OPTION = 6000
_CONTEXTS = {"integration_types": [0], "contexts": [0, 1]}
"""Installed in servers, and usable there and in the bot's DMs."""

Payload = dict[str, Any]


def command_tree(names: CommandSettings) -> list[Payload]:
    """Return every application command, in the form that Discord registers."""
    roots = [
        _root(getattr(names, root), description, [c for c in COMMANDS if c.root == root])
        for root, description in ROOTS.items()
    ]
    menus = [{"type": AppCommandType.message.value, "name": n} for n in (REMEMBER_THAT, REMIND_ME)]
    return [command | _CONTEXTS for command in [*roots, *menus]]


def read_invocation(data: Mapping[str, Any]) -> tuple[str, list[Payload]]:
    """Return the command line that was picked, and its options as they were filled in."""
    options = data.get("options", [])
    if options and options[0]["type"] == AppCommandOptionType.subcommand.value:
        return f"/{data['name']} {options[0]['name']}", options[0].get("options", [])
    return f"/{data['name']}", options


def arguments_of(options: list[Payload], resolved: Mapping[str, Any]) -> dict[str, str]:
    """Return the options as text, except files."""
    file = AppCommandOptionType.attachment.value
    return {
        option["name"]: option_text(str(option["value"]), resolved)
        for option in options
        if option["type"] != file
    }


def _root(name: str, description: str, commands: Sequence[Command]) -> Payload:
    options = [_subcommand(c) for c in commands if c.name] or _options(commands[0])
    return _entry(AppCommandType.chat_input.value, name, description) | {"options": options}


def _subcommand(command: Command) -> Payload:
    entry = _entry(AppCommandOptionType.subcommand.value, command.name, command.description)
    return entry | {"options": _options(command)}


def _options(command: Command) -> list[Payload]:
    # Discord wants the required ones first.
    return [_option(p) for p in sorted(command.parameters, key=lambda p: not p.required)]


def _option(parameter: Parameter) -> Payload:
    kind, rules = _kind(parameter)
    entry = _entry(kind.value, parameter.name, parameter.description)
    return entry | {"required": parameter.required} | rules


def _kind(parameter: Parameter) -> tuple[AppCommandOptionType, Payload]:
    if parameter.type is ValueType.FILE:
        return AppCommandOptionType.attachment, {}
    if parameter.type is ValueType.INTEGER:
        return AppCommandOptionType.integer, {"max_value": parameter.limit}
    choices = ("on", "off") if parameter.type is ValueType.SWITCH else parameter.choices
    if 0 < len(choices) <= MENU_OPTIONS:
        return AppCommandOptionType.string, {"choices": [{"name": c, "value": c} for c in choices]}
    return AppCommandOptionType.string, {
        "max_length": min(parameter.limit, LONGEST_OPTION),
        "autocomplete": parameter.suggest is not None,
    }


def _entry(kind: int, name: str, description: str) -> Payload:
    return {"type": kind, "name": name, "description": clip(description, 100)}
