"""An outside tool, a call to it, and its result, as plain values."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.errors import InputError, WellkeptError

WEB_SEARCH, WEB_FETCH = "web_search", "web_fetch"
ARGUMENTS_LIMIT = 4000
"""A person must be able to read all that they allow."""

# Python calls these printable, but they show as nothing. A backtick could end a block of code.
_MISLEADING = re.compile(
    "[`\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)


class ToolServerError(WellkeptError):
    """A server is down or too slow. The message holds none of the server's text."""


@dataclass(frozen=True, slots=True)
class OutsideTool:
    """A tool that the host allows."""

    name: str
    """As people see it: "time.get_current_time", or "web_search"."""
    model_name: str
    read_only: bool
    """As the host has configured it. The server's own claim is ignored."""
    description: str = ""
    schema: Mapping[str, Any] = field(default_factory=dict)
    problem: str = ""
    """Why it cannot be used now."""

    @property
    def rule(self) -> str:
        """When a call to it waits for a press, in words."""
        if self.name == WEB_FETCH:
            return "Works only if I have seen nothing private."
        return (
            "Asks first if I have seen anything private."
            if self.read_only
            else "Always asks first."
        )


@dataclass(frozen=True, slots=True)
class OutsideCall:
    """A tool and its arguments, as the one text that is both shown and sent."""

    tool: str
    arguments: str = field(repr=False)
    """JSON in which every character can be seen."""

    @classmethod
    def of(cls, tool: str, arguments: Mapping[str, Any]) -> "OutsideCall":
        """Raise `InputError`, which is for the model, if the arguments cannot be shown or sent."""
        try:
            text = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
            text.encode()
        except ValueError:
            raise InputError("Not sent: the arguments are not valid JSON text.") from None
        text = "".join(map(_visible, text[: ARGUMENTS_LIMIT + 1]))
        if len(text) > ARGUMENTS_LIMIT:
            raise InputError(f"Not sent: arguments can have {ARGUMENTS_LIMIT:,} characters.")
        return cls(tool, text)

    @property
    def values(self) -> dict[str, Any]:
        return dict(json.loads(self.arguments))


@dataclass(frozen=True, slots=True)
class OutsideResult:
    """What a call gave. It is never stored."""

    call: OutsideCall
    text: str = field(repr=False)
    failed: bool = False
    links: tuple[str, ...] = ()
    """The web pages that it cites, in Markdown. A reply must show them."""


def _visible(character: str) -> str:
    if character.isprintable() and not _MISLEADING.match(character):
        return character
    units = character.encode("utf-16-be").hex(" ", 2).split()
    return "".join(rf"\u{unit}" for unit in units)
