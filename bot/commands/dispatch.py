"""Finds the command that a line names, checks who is asking, and runs it."""

import re
from dataclasses import replace
from difflib import get_close_matches
from functools import partial

from bot.access import admits
from bot.answers import Answer, Field, Form
from bot.command_names import is_command, renamed
from bot.commands.declaration import Command, Permission, ValueType
from bot.commands.parsing import read_arguments, typed_values
from bot.commands.registry import COMMANDS
from bot.commands.request import Call, Request
from bot.core import Core
from bot.errors import InputError, NotAllowedError, report_error
from bot.operations.privacy_notice import notice_undelivered
from bot.text.cleaning import escape_error

LINE_LIMIT = 100_000
SUGGESTIONS_LIMIT = 25

_LINE = re.compile(r"\s*/([\w-]+)(?:\s+|\Z)(.*)", re.DOTALL)


class Commands:
    """Runs commands and suggests argument values."""

    def __init__(self, core: Core) -> None:
        self._core = core
        self.all = COMMANDS
        names = dict(core.settings.commands)
        # Buttons made before a root was renamed still work.
        self._roots = {root: root for root in names} | {name: root for root, name in names.items()}

    def root_name(self, root: str) -> str:
        name: str = getattr(self._core.settings.commands, root)
        return name

    def is_command(self, line: str) -> bool:
        return is_command(line, self._core.settings.commands)

    def file_named(self, line: str) -> str | None:
        """Return the path that a typed line gives for a file, for an adapter that can open it."""
        try:
            command, rest = self._find(line)
            given = read_arguments(rest, command.parameters)
        except InputError:
            return None
        files = (param.name for param in command.parameters if param.type is ValueType.FILE)
        return given.get(next(files, ""))

    async def run(self, call: Call) -> Answer:
        """Run a command. An error is returned as a failed answer."""
        try:
            answer = await self._run(call)
        except Exception as error:
            answer = Answer(escape_error(report_error(error, "running a command")), failed=True)
        return renamed(answer, self._core.settings.commands)

    async def suggest(self, call: Call, parameter: str, typed: str) -> list[str]:
        """Return autocomplete suggestions for a partly typed value."""
        try:
            command, _ = self._find(call.line)
            self._check(command, call)
            declared = next(param for param in command.parameters if param.name == parameter)
            offered = declared.choices
            if declared.suggest:
                offered = tuple(await declared.suggest(await self._request(call), typed))
        except Exception as error:
            report_error(error, "suggesting values")
            return []
        wanted = typed.strip().casefold()
        matches = [value for value in offered if wanted in value.casefold() and len(value) <= 100]
        matches.sort(key=lambda value: not value.casefold().startswith(wanted))
        return matches[:SUGGESTIONS_LIMIT]

    async def _run(self, call: Call) -> Answer:
        command, rest = self._find(call.line)
        self._check(command, call)
        try:
            given = read_arguments(rest, command.parameters) | dict(call.arguments)
            values = typed_values(given, command.parameters)
        except InputError as error:
            text = escape_error(f"{error} Use: `{command.usage}`")
            form = None if rest or call.arguments else _form(command)
            return Answer(text, failed=True, form=form)
        request = replace(await self._request(call), values=values)
        answer = await command.run(request)
        if answer.form or not call.place.space.platform.has_dms:
            return answer
        notice = await request.operations.people.first_notice(request.actor)
        if notice:
            again = partial(notice_undelivered, self._core.database, request.visit)
            answer = replace(answer, on_undelivered=again)
        if notice not in answer.text:
            parts = (notice, answer.text) if answer.items else (answer.text, notice)
            answer = replace(answer, text="\n\n".join(parts))
        return answer

    async def _request(self, call: Call) -> Request:
        actor = await self._core.operations.people.identify(call.place, call.speaker)
        return Request(self._core, actor.visit, call, {})

    def _find(self, line: str) -> tuple[Command, str]:
        """Return a line's command, and the text of its arguments."""
        if len(line) > LINE_LIMIT:
            raise InputError(f"A command can have at most {LINE_LIMIT:,} characters.")
        found = _LINE.match(line)
        if found is None or found[1].lower() not in self._roots:
            raise InputError("I don't know that command. See `/wellkept help`.")
        root, rest = self._roots[found[1].lower()], found[2].strip()
        family = {command.name: command for command in self.all if command.root == root}
        if "" in family:
            return family[""], rest
        name, *arguments = rest.split(maxsplit=1) or [next(n for n in family if family[n].default)]
        if name.lower() in family:
            return family[name.lower()], "".join(arguments)
        nearest = get_close_matches(name[:40].lower(), family, n=1)
        hint = f"Did you mean `/{root} {nearest[0]}`?" if nearest else f"Try: {', '.join(family)}."
        raise InputError(f'`/{root}` has no "{name[:40]}". {hint}')

    def _check(self, command: Command, call: Call) -> None:
        access, needed = self._core.settings.access, command.permission
        if needed is not Permission.ALWAYS and not admits(access, call.place, call.speaker):
            raise NotAllowedError("The host has not allowed you to use me here.")
        is_open = command.open_to_members(self._core.settings, call.place)
        if not (is_open or needed.is_held_by(call.speaker, access)):
            raise NotAllowedError(f"Only admins can use `{command.path}`.")


def _form(command: Command) -> Form | None:
    """Return a form for the required arguments. On Slack only a form can suggest values."""
    needed = (param for param in command.parameters if param.required)
    fields = tuple(
        Field(param.name, param.name.capitalize(), file=param.type is ValueType.FILE)
        for param in needed
    )
    return Form(command.path, command.path, fields) if fields else None
