"""How a command is declared. Discord's tree, Slack's manifest, help and the manual follow it."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from bot.access import edits_chips, is_admin
from bot.answers import Answer
from bot.commands.request import Request
from bot.config.control import AccessSettings
from bot.events import Speaker


class Permission(Enum):
    ALWAYS = auto()
    """Even for those whom the host has shut out: anyone may see and erase what is theirs."""
    MEMBER = auto()
    CHIP_EDITOR = auto()
    ADMIN = auto()

    def is_held_by(self, speaker: Speaker, access: AccessSettings) -> bool:
        if self is Permission.CHIP_EDITOR:
            return edits_chips(access, speaker)
        return self is not Permission.ADMIN or is_admin(access, speaker)


class ValueType(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    SWITCH = "switch"
    """Typed as on, off, yes, no, true or false."""
    FILE = "file"
    """Comes as `Call.file`."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    description: str
    type: ValueType = ValueType.TEXT
    required: bool = False
    choices: tuple[str, ...] = ()
    positional: bool = False
    """May be typed without its name. The last such text takes the rest of the line."""
    limit: int = 200
    """The most characters of a text, or the highest integer."""
    suggest: Callable[[Request, str], Awaitable[Sequence[str]]] | None = None


@dataclass(frozen=True, slots=True)
class Command:
    root: str
    """The default name of its root. `Commands.root_name` gives the configured one."""
    name: str
    """Empty for a root that has no subcommands."""
    description: str
    run: Callable[[Request], Awaitable[Answer]]
    parameters: tuple[Parameter, ...] = ()
    permission: Permission = Permission.MEMBER
    default: bool = False
    """Runs when its root is typed bare."""

    @property
    def path(self) -> str:
        return f"/{self.root} {self.name}".strip()

    @property
    def usage(self) -> str:
        """Such as `/memory set KEY [VALUE]`."""
        words = (
            (one.name.upper() if one.positional else f"{one.name}=…", one.required)
            for one in self.parameters
        )
        return " ".join([self.path, *(word if needed else f"[{word}]" for word, needed in words)])


def command(
    path: str,
    description: str,
    *parameters: Parameter,
    permission: Permission = Permission.MEMBER,
    default: bool = False,
) -> Callable[[Callable[[Request], Awaitable[Answer]]], Command]:
    """Declare the decorated function as the command at a `path` such as "/memory set"."""
    root, _, name = path.removeprefix("/").partition(" ")
    return lambda run: Command(root, name, description, run, parameters, permission, default)


PAGE = Parameter("page", "Which page of the list.", ValueType.INTEGER, limit=100_000)
