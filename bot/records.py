"""The stored records, as plain values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple
from zlib import crc32

from bot.audience import Reach
from bot.events import Platform, Visibility
from bot.text.cleaning import folded

DEFAULT_ORDER = 100
CONVERSATION = "conversation"
"""The kind of a `Use` whose summary has been replaced, so that its conversation stands for it."""


class Kind(StrEnum):
    """The type of a stored item."""

    FACT = "fact"
    MESSAGE = "message"
    NOTE = "note"
    SUMMARY = "summary"
    DECISION = "decision"
    PASSAGE = "passage"


class Ref(NamedTuple):
    """Identifies a message or a memory. Shown as "n12"."""

    kind: Kind
    id: int

    def __str__(self) -> str:
        return f"{self.kind[0]}{self.id}"

    @classmethod
    def parse(cls, text: str) -> "Ref | None":
        text = text.strip().lower()
        kind = next((kind for kind in Kind if kind[0] == text[:1]), None)
        digits = text[1:]
        return cls(kind, int(digits)) if kind and digits.isdecimal() and len(digits) < 16 else None

    @classmethod
    def parse_all(cls, text: str) -> "frozenset[Ref]":
        """Return the ids in a list of them, or none if anything else is in it."""
        refs = [cls.parse(word) for word in text.replace(",", " ").split()]
        return frozenset(filter(None, refs)) if all(refs) else frozenset()


class Mode(StrEnum):
    """What the bot does in a channel."""

    MENTIONS = "mentions"
    EVERYTHING = "everything"
    LISTEN = "listen"
    STORY = "story"
    OFF = "off"

    @property
    def keeps_all(self) -> bool:
        return self in (Mode.EVERYTHING, Mode.LISTEN, Mode.STORY)


@dataclass(frozen=True, slots=True)
class Space:
    """A server, workspace, project or API space."""

    id: int
    platform: Platform
    key: str
    name: str
    persona: str
    model: str
    zone: str
    member_role: str
    chips_revision: int
    sharing: str = ""
    """Who may share with everyone: empty for any member, "admins", or a role's id."""


@dataclass(frozen=True, slots=True)
class Channel:
    """A channel and its settings."""

    id: int
    space_id: int
    key: str
    name: str
    visibility: Visibility
    guests: bool
    parent_id: int | None
    owner_id: int | None
    """Whose DM it is."""
    mode: Mode
    idle_seconds: int | None
    persona: str
    flat: bool
    """Answer in the channel itself, where the platform would open a thread."""
    unannounced: bool = False
    """Its mode stores every message but was set from outside, so members have not been told."""
    unconfirmed: bool = False
    """Only an export file has described it, so its visibility is a guess."""

    @property
    def stores_all(self) -> bool:
        return Mode(self.mode).keeps_all and not self.unannounced


@dataclass(frozen=True, slots=True)
class Person:
    """A user and their preferences."""

    id: int
    name: str
    zone: str
    """Chosen with a command; wins over `profile_zone`."""
    profile_zone: str
    assist: bool
    paused: bool
    informed: bool
    """Has been shown the notice of what is kept."""


NOBODY = Person(0, "", "", "", assist=True, paused=False, informed=False)
"""Stands for a person who is not stored."""


class Ending(StrEnum):
    """Why a conversation ended."""

    IDLE = "idle"
    ASKED = "asked"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Conversation:
    """A run of messages in one channel or thread."""

    id: int
    channel_id: int
    thread: str
    reach: Reach
    story: bool
    started_at: datetime
    idle_at: datetime
    ending: Ending | None
    archivable: bool
    mined_to: int
    size: int
    turns: int
    examples: tuple[str, ...] | None
    """Alternating user and bot lines. None until loaded from the persona."""
    draws_facts: bool = True
    """False for a team's history, which is never read for personal facts."""
    from_history: bool = False
    """It had already ended when it was stored."""


class Message(NamedTuple):
    """A stored message. A tuple for speed: each turn reads up to hundreds."""

    id: int
    conversation_id: int
    channel_id: int
    reach: Reach
    post_id: str
    person_id: int | None
    """None for the bot."""
    author: str
    text: str
    sent_at: datetime
    link: str = ""
    replies_to: str = ""
    """The `post_id` that this answers."""
    cost: float = 0
    """A reply's cost in dollars."""

    def __repr__(self) -> str:
        return f"Message(id={self.id})"

    @property
    def ref(self) -> Ref:
        return Ref(Kind.MESSAGE, self.id)

    @property
    def written_at(self) -> datetime:
        return self.sent_at


def oldest_first(messages: Iterable[Message]) -> list[Message]:
    """Sort by time. Ids alone will not do, since history can be stored in any order."""
    return sorted(messages, key=lambda message: (message.sent_at, message.id))


class Change(StrEnum):
    """What a fact does to the earlier values of its key."""

    SET = "set"
    ADD = "add"
    DROP = "drop"


@dataclass(frozen=True, slots=True)
class Memory:
    """A fact, a summary, a note, a decision, or a passage of a document."""

    kind: Kind
    channel_id: int
    reach: Reach
    text: str = field(repr=False)
    stated_at: datetime
    """When its source was written, not when it was stored."""
    title: str = field(default="", repr=False)
    """A fact's key, a note's title, a decision's topic, or a document's name."""
    person_id: int | None = None
    """A fact's subject, a note's owner, or who kept a document."""
    conversation_id: int | None = None
    """The conversation that a summary covers."""
    change: Change = Change.SET
    own_words: bool = False
    """Contains only its owner's and the bot's words, so it can be shared or used in their DMs."""
    for_everyone: bool = True
    link: str = ""
    id: int = 0

    @property
    def ref(self) -> Ref:
        return Ref(self.kind, self.id)

    @property
    def written_at(self) -> datetime:
        return self.stated_at

    @property
    def is_shared(self) -> bool:
        """Whether somebody saved it for everyone, so that it shows their name."""
        return self.kind in (Kind.NOTE, Kind.PASSAGE) and self.for_everyone


@dataclass(frozen=True, slots=True)
class Decision:
    """What a group decided. The memory's title is the topic, and its text is the outcome."""

    memory: Memory
    conversation_id: int
    series_id: int
    """The same for all the decisions that replace one another."""
    said_by: str = field(repr=False)
    owner: str = field(repr=False)
    due: str = field(repr=False)
    """A date as YYYY-MM-DD, or empty."""
    reverses: bool
    """It undoes the decision before it."""


@dataclass(frozen=True, slots=True)
class Document:
    """The text of a kept file. Its first passage stands for it, and gives it its id."""

    first: Memory
    passages: int = 0
    characters: int = 0
    post_id: str = ""
    """The message that carried it, if one did. That message need not be stored."""
    thread: str = ""
    poster: str = ""
    """The identity of that message's author."""
    posted_at: datetime | None = field(default=None, compare=False)

    @property
    def ref(self) -> Ref:
        return self.first.ref

    @property
    def name(self) -> str:
        return self.first.title

    @property
    def source_key(self) -> str:
        """Stands in a `Source` for every version of this document, without holding its name."""
        owner = 0 if self.first.for_everyone else self.first.person_id
        return f"document:{owner}:{crc32(folded(self.name).encode()):x}"


class Source(NamedTuple):
    """A post that a memory or reply was based on. The post may not be stored."""

    channel_id: int
    post_id: str
    author: str
    """An identity. Empty for the bot, and for the stored messages that archiving read."""
    fingerprint: str = ""
    """Finds the sentences or words that came from the post. Empty if all of them did."""
    restates: bool = False
    """The post only says the fact again, or has words that a stored item gave the reply too."""
    shared_words: str | None = None
    """Finds the words of a note that the post had too. The others are the saver's own."""


class Keyword(NamedTuple):
    """A note's weighted keyword."""

    word: str
    weight: int


class Use(NamedTuple):
    """An item that was considered for a reply's prompt."""

    kind: str
    """A `Kind`, or "chip"."""
    item_id: int
    score: float | None = None
    keyword: str = ""
    """The word that fired a chip."""
    left_out: bool = False


class Logic(StrEnum):
    """How many of a chip's secondary keywords the message must contain."""

    ANY = "any"
    ALL = "all"
    NONE = "none"
    NOT_ALL = "not_all"

    def holds(self, present: Sequence[bool]) -> bool:
        found = any(present) if self in (Logic.ANY, Logic.NONE) else all(present)
        return found is (self in (Logic.ANY, Logic.ALL))


@dataclass(frozen=True, slots=True)
class Chip:
    """Text that keywords add to the prompt."""

    space_id: int
    name: str
    content: str = field(repr=False)
    keywords: tuple[str, ...]
    channels: tuple[str, ...] = ()
    """The keys of the only channels in which it works."""
    ignore_case: bool = False
    always_on: bool = False
    disabled: bool = False
    secondary: tuple[str, ...] = ()
    logic: Logic = Logic.ANY
    order: int = DEFAULT_ORDER
    """Among active chips, a higher order comes later in the prompt and is left out last."""
    priority: int | None = None
    """Overrides `order` in deciding which chip is left out."""
    is_global: bool = False
    """It also works in Discord's DMs."""
    book: str = ""
    """The lorebook that it came from."""
    entry: str = ""
    """Its name in that book, by which a later import finds it."""
    id: int = 0


@dataclass(frozen=True, slots=True)
class Firing:
    """An active chip. An always-on chip has no keyword or time until one fires it."""

    chip: Chip
    keyword: str = ""
    at: datetime | None = None
