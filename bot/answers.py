"""What the bot says by itself, in a form that every adapter can show.

A button or a form carries a command line, which runs as whoever pressed it. So controls hold no
state, outlive a restart, and pass the same permission check as typed commands.
"""

from dataclasses import dataclass, field

COMMAND_LINE_LIMIT = 90
"""Discord gives a control 100 characters, and an adapter needs a prefix."""
FORM_TEXT_LIMIT = 3000
"""Slack's limit on a text input, which is lower than Discord's."""


@dataclass(frozen=True, slots=True)
class Action:
    """A button. Where there are none, show `command` for the person to type."""

    label: str
    command: str
    danger: bool = False
    replaces: bool = False
    """Its answer takes the place of the one that holds the button, as when paging."""


@dataclass(frozen=True, slots=True)
class Item:
    """One entry of a list. Its Markdown `text` names its id, so the actions may go unshown."""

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
    name: str
    data: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Answer:
    """Markdown, in which people's own text is escaped. It must notify nobody."""

    text: str
    items: tuple[Item, ...] = ()
    actions: tuple[Action, ...] = ()
    form: Form | None = None
    """To open in place of `text`, which says what to type where forms cannot open."""
    file: File | None = None
    announcement: str = ""
    """To post for the whole channel to read."""
    failed: bool = False
