"""Completes commands as they are typed, from their declarations."""

from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from adapters.terminal.markdown import printable
from bot.commands.declaration import Command, Parameter, ValueType
from bot.commands.dispatch import Commands
from bot.commands.registry import ROOTS
from bot.commands.request import Call
from bot.events import Place, Speaker

OWN_COMMANDS = {
    "/attach": "Send a file with your next message.",
    "/help": "See what to ask, and the commands.",
    "/quit": "Archive the conversation and leave.",
}


def first_words(commands: Commands) -> dict[str, str]:
    """Map each word that starts a command to its description."""
    return {f"/{commands.root_name(root)}": about for root, about in ROOTS.items()} | OWN_COMMANDS


class CommandCompleter(Completer):
    """Offers roots, then subcommands, then a first argument's values and the other names."""

    def __init__(self, commands: Commands, place: Place, speaker: Speaker) -> None:
        self._commands, self._place, self._speaker = commands, place, speaker

    def get_completions(self, document: Document, _event: CompleteEvent) -> Iterable[Completion]:
        root, space, rest = document.text_before_cursor.partition(" ")
        if not root.startswith("/"):
            return ()
        if not space:
            return _offer(root, first_words(self._commands))
        if root == "/attach":
            return _paths(rest)
        if found := self._command(root, rest):
            return _arguments(*found)
        return _offer(rest, {sub.name: sub.description for sub in self._subcommands(root)})

    async def get_completions_async(
        self, document: Document, complete_event: CompleteEvent
    ) -> AsyncGenerator[Completion]:
        """Add what only the database knows, such as the names of chips."""
        root, _, rest = document.text_before_cursor.partition(" ")
        if found := self._command(root, rest):
            command, typed = found
            if (first := _first_positional(command)) and first.suggest:
                call = Call(self._place, self._speaker, f"{root} {command.name}")
                for value in await self._commands.suggest(call, first.name, typed.lstrip('"')):
                    text = printable(value)
                    yield Completion(f'"{text}"' if " " in text else text, -len(typed))
        for completion in self.get_completions(document, complete_event):
            yield completion

    def _subcommands(self, root: str) -> list[Command]:
        named = self._commands.root_name
        return [command for command in self._commands.all if f"/{named(command.root)}" == root]

    def _command(self, root: str, rest: str) -> tuple[Command, str] | None:
        """Return the command that has been named in full, and what is typed after it."""
        name, space, arguments = rest.partition(" ")
        for command in self._subcommands(root):
            if not command.name or (space and command.name == name):
                return command, arguments if command.name else rest
        return None


def _first_positional(command: Command) -> Parameter | None:
    return next((param for param in command.parameters if param.positional), None)


def _arguments(command: Command, typed: str) -> Iterator[Completion]:
    first = _first_positional(command)
    if any(param.type is ValueType.FILE for param in command.parameters) and "=" not in typed:
        yield from _paths(typed)
    elif first:
        yield from _offer(typed, _values(first))
    word = typed.rpartition(" ")[2]
    name, equals, value = word.partition("=")
    for parameter in command.parameters:
        if equals and parameter.name == name:
            yield from _offer(value, _values(parameter))
        elif _may_be_named(parameter, typed, prose=first is not None):
            yield from _offer(word, {f"{parameter.name}=": parameter.description})


def _may_be_named(parameter: Parameter, typed: str, *, prose: bool) -> bool:
    """Return whether to offer `name=`. It is not offered in the middle of a sentence."""
    quoting = typed.count('"') % 2 or typed.count("“") > typed.count("”")
    writing = prose and " " in typed and len(typed.rpartition(" ")[2]) < 3
    needless = f"{parameter.name}=" in typed or (parameter.positional and "=" not in typed)
    return not (needless or quoting or writing)


def _values(parameter: Parameter) -> dict[str, str]:
    switch = parameter.type is ValueType.SWITCH
    return dict.fromkeys(("on", "off") if switch else parameter.choices, "")


def _offer(typed: str, described: Mapping[str, str]) -> Iterator[Completion]:
    for text, description in described.items():
        if text.startswith(typed.lower()) and text != typed:
            yield Completion(text, -len(typed), display_meta=description)


def _paths(typed: str) -> Iterable[Completion]:
    return PathCompleter(expanduser=True).get_completions(Document(typed), CompleteEvent())
