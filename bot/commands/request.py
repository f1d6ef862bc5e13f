"""The input to a command's handler."""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from bot.answers import COMMAND_LINE_LIMIT, Action, Answer, Item
from bot.audience import Audience
from bot.context import ChannelContext, SpeakerContext
from bot.core import Core
from bot.events import Attachment, Place, Post, Reader, Responder, Speaker
from bot.memory.write_rules import refuse_if_paused
from bot.operations.actor import Actor
from bot.operations.registry import Operations

Entry = TypeVar("Entry")

CHAT_PAGE_SIZE = 8
SCREEN_PAGE_SIZE = 50

_MESSAGE_LINK = re.compile(r"<?https?://\S+/(?:channels/[\w@]+/\d+/\d+|archives/\w+/p\d+)\S*")
_MENTION = re.compile(r"<(?:#|@&?|!subteam\^)(\w+)(?:\|[^>]*)?>")
Value = str | int | bool
Replying = Callable[[Responder], Awaitable[None]]


@dataclass(frozen=True, slots=True)
class Call:
    """One use of a command: typed, picked from a menu, or sent by a button or form."""

    place: Place
    speaker: Speaker
    line: str = field(repr=False)
    """Such as `/memory set tea "earl grey"`, or just `/memory set`, with `arguments`."""
    arguments: Mapping[str, str] = field(default_factory=dict, repr=False)
    file: Attachment | None = None
    reader: Reader | None = None
    files: tuple[Attachment, ...] = ()
    """All of the files, where there can be several. `file` is the first."""
    post: Post | None = None
    """The message in which it was typed, if it was."""
    start_reply: Callable[[SpeakerContext, Replying], None] | None = None
    """Runs a reply that the command causes, for a front end whose responders can be used once."""


@dataclass(frozen=True, slots=True)
class Request:
    """A call with its parsed arguments and its caller."""

    core: Core
    visit: SpeakerContext
    call: Call
    values: Mapping[str, Value]

    @property
    def operations(self) -> Operations:
        return self.core.operations

    @property
    def actor(self) -> Actor:
        return Actor(self.visit)

    @property
    def scene(self) -> ChannelContext:
        return self.visit.scene

    @property
    def person_id(self) -> int:
        return self.visit.person.id

    @property
    def scope(self) -> Audience | None:
        return self.actor.scope

    def text(self, name: str, default: str = "") -> str:
        return str(self.values.get(name, default))

    def number(self, name: str, default: int = 0) -> int:
        return int(self.values.get(name, default))

    def switch(self, name: str, default: bool = False) -> bool:
        return bool(self.values.get(name, default))

    def ids(self, name: str) -> list[str]:
        """Return the channels or roles in an argument, given as mentions or plain text."""
        text = _MENTION.sub(r",\1,", self.text(name))
        return [key for part in text.split(",") if (key := part.strip().lstrip("#"))]

    def message_and_text(self) -> tuple[str, str]:
        """Return the `message` and `text` arguments. Text that is only a link is the message."""
        reference, text = self.text("message"), self.text("text")
        if not reference and self.call.reader and _MESSAGE_LINK.fullmatch(text):
            return text.strip("<>"), ""
        return reference, text

    def day(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.visit.zone):%Y-%m-%d}"

    def require_record(self) -> None:
        """Raise if memory is paused, before opening a form that could not be saved."""
        refuse_if_paused(self.visit.person)

    def paged(
        self,
        text: str,
        entries: Sequence[Entry],
        item: Callable[[Entry], Item],
        line: str,
        actions: tuple[Action, ...] = (),
    ) -> Answer:
        """Return the page that was asked for. `line` is the command that shows the list."""
        size = CHAT_PAGE_SIZE if self.scene.space.platform.has_dms else SCREEN_PAGE_SIZE
        pages = max(-(-len(entries) // size), 1)
        page = min(self.number("page", 1), pages)
        buttons = tuple(
            Action(label, f"{line} page={to}", replaces=True)
            for label, to in (("Previous", page - 1), ("Next", page + 1))
            if 1 <= to <= pages and len(line) + 12 <= COMMAND_LINE_LIMIT
        )
        return Answer(
            f"{text} Page {page} of {pages}." if pages > 1 else text,
            tuple(map(item, entries[(page - 1) * size : page * size])),
            (*buttons, *actions),
        )
