"""The bot's own messages, in a form that every adapter can show.

A button or form carries a command line, which runs as the person who pressed it. Controls
therefore hold no state, survive a restart, and get the same permission check as typed commands.
"""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

COMMAND_LINE_LIMIT = 90
"""Discord gives a control 100 characters, and an adapter needs a prefix."""
FORM_TEXT_LIMIT = 3000
"""Slack's limit on a text input, which is lower than Discord's."""


@dataclass(frozen=True, slots=True)
class Action:
    """A button. Platforms without buttons show `command` for the person to type."""

    label: str
    command: str
    danger: bool = False
    replaces: bool = False
    """Its answer replaces the one that has the button, as in paging."""


@dataclass(frozen=True, slots=True)
class Item:
    """A list entry. Its Markdown `text` includes its id, so showing the actions is optional."""

    label: str
    text: str
    actions: tuple[Action, ...] = ()


@dataclass(frozen=True, slots=True)
class Field:
    """One input of a form, named after a parameter of the form's command."""

    name: str
    label: str
    value: str = ""
    required: bool = True
    multiline: bool = False
    choices: tuple[tuple[str, str], ...] = ()
    """Pairs of value and label."""
    file: bool = False


@dataclass(frozen=True, slots=True)
class Form:
    """At most five fields, whose values become arguments of `command`."""

    title: str
    command: str
    fields: tuple[Field, ...]


@dataclass(frozen=True, slots=True)
class File:
    """A file to send."""

    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Answer:
    """A Markdown message with user text escaped. It must not notify anyone."""

    text: str
    items: tuple[Item, ...] = ()
    actions: tuple[Action, ...] = ()
    form: Form | None = None
    """Opens instead of `text`, which says what to type on platforms without forms."""
    file: File | None = None
    announcement: str = ""
    """Posted to the whole channel."""
    failed: bool = False
    public: bool = False
    """Holds nothing private, so it may be posted in the channel if it cannot be whispered."""
    works_anywhere: bool = field(default=False, kw_only=True)
    """Its buttons do the same wherever they are pressed, so they can be sent in a DM."""
    on_undelivered: Callable[[], Awaitable[None]] | None = field(default=None, compare=False)
    """Set if it holds the privacy notice, which must then be given again."""

    async def undelivered(self) -> None:
        """Report that the person was not shown this."""
        if self.on_undelivered:
            await self.on_undelivered()

    @asynccontextmanager
    async def delivering(self) -> AsyncIterator[None]:
        """Report this as undelivered if the block fails."""
        try:
            yield
        except BaseException:
            await self.undelivered()
            raise
