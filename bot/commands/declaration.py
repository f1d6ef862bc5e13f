"""Declares commands. Discord's tree, Slack's manifest, help and the docs are built from these."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bot.access import edits_chips, is_admin
from bot.answers import Answer
from bot.commands.request import Request
from bot.config.control import AccessSettings
from bot.config.settings import Settings
from bot.events import Place, Speaker


class Permission(Enum):
    """Who may run a command."""

    ALWAYS = auto()
    """Includes people the host has blocked: anyone may see and erase their own data."""
    MEMBER = auto()
    CHIP_EDITOR = auto()
    ADMIN = auto()

    def is_held_by(self, speaker: Speaker, access: AccessSettings) -> bool:
        if self is Permission.CHIP_EDITOR:
            return edits_chips(access, speaker)
        return self is not Permission.ADMIN or is_admin(access, speaker)


class ValueType(StrEnum):
    """The type of a parameter's value."""

    TEXT = "text"
    INTEGER = "integer"
    SWITCH = "switch"
    """Typed as on, off, yes, no, true or false."""
    FILE = "file"
    """Comes as `Call.file`."""


@dataclass(frozen=True, slots=True)
class Parameter:
    """One argument of a command."""

    name: str
    description: str
    type: ValueType = ValueType.TEXT
    required: bool = False
    choices: tuple[str, ...] = ()
    positional: bool = False
    """May be typed without its name. The last such text takes the rest of the line."""
    limit: int = 200
    """The maximum length of a text, or value of an integer."""
    suggest: Callable[[Request, str], Awaitable[Sequence[str]]] | None = None
    continues: str = ""
    """A pattern for the words that may follow its first without quotes, as in `at=friday 9:00`."""


@dataclass(frozen=True, slots=True)
class Command:
    """A command's name, help, permission and handler."""

    root: str
    """The default name of its root. `Commands.root_name` gives the configured one."""
    name: str
    """Empty for a root that has no subcommands."""
    description: str
    run: Callable[[Request], Awaitable[Answer]]
    parameters: tuple[Parameter, ...] = ()
    permission: Permission = Permission.MEMBER
    default: bool = False
    """Runs when its root is typed alone."""
    open_to_members: Callable[[Settings, Place], bool] = lambda *_: False
    """Says where any member may run it, whatever its `permission`."""

    @property
    def path(self) -> str:
        return f"/{self.root} {self.name}".strip()

    @property
    def usage(self) -> str:
        """Such as `/memory set KEY [VALUE]`."""
        words = [self.path]
        for parameter in self.parameters:
            word = parameter.name.upper() if parameter.positional else f"{parameter.name}=…"
            words.append(word if parameter.required else f"[{word}]")
        return " ".join(words)


def command(
    path: str,
    description: str,
    *parameters: Parameter,
    permission: Permission = Permission.MEMBER,
    default: bool = False,
    open_to_members: Callable[[Settings, Place], bool] = lambda *_: False,
) -> Callable[[Callable[[Request], Awaitable[Answer]]], Command]:
    """Declare the decorated function as the command at a `path` such as "/memory set"."""
    root, _, name = path.removeprefix("/").partition(" ")
    return lambda run: Command(
        root, name, description, run, parameters, permission, default, open_to_members
    )


PAGE = Parameter("page", "Which page of the list.", ValueType.INTEGER, limit=100_000)
