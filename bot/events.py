"""The values that adapters pass to the core, and the protocols that they implement."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Protocol

from bot.answers import Answer
from bot.errors import WellkeptError


class Platform(StrEnum):
    """Where a space is hosted."""

    DISCORD = "discord"
    SLACK = "slack"
    LOCAL = "local"
    """Projects, in the terminal and on the web."""
    API = "api"

    @property
    def has_dms(self) -> bool:
        return self in (Platform.DISCORD, Platform.SLACK)


class Visibility(StrEnum):
    """Who can read a channel."""

    DM = "dm"
    PRIVATE = "private"
    """A private channel, a private thread, a group DM or an API channel."""
    EXTERNAL = "external"
    """Shared with outsiders, or unknown."""
    PUBLIC = "public"
    """Every full member of the space can read it. A project's chats are public."""


@dataclass(frozen=True, slots=True)
class SpaceKey:
    """A server, workspace, project or API tenant. Discord's DMs share the key "dm"."""

    platform: Platform
    key: str


DISCORD_DMS = SpaceKey(Platform.DISCORD, "dm")


@dataclass(frozen=True, slots=True)
class Place:
    """Where a message was written, as the platform reports it now.

    An open thread shares its parent's `channel` and audience. A private thread is its own
    channel: its id is both `channel` and `thread`, and `parent` is the channel that contains it.
    """

    space: SpaceKey
    channel: str
    visibility: Visibility
    guests: bool = False
    """Somebody who cannot read the space's public channels can read this one."""
    thread: str = ""
    parent: str = ""
    channel_name: str = ""
    space_name: str = ""

    @property
    def is_spaceless(self) -> bool:
        """A Discord DM belongs to no server, so it has no admins and no settings of its own."""
        return self.space == DISCORD_DMS


class SpeakerKind(StrEnum):
    """What wrote a message."""

    HUMAN = "human"
    BOT = "bot"
    WEBHOOK = "webhook"
    SELF = "self"


@dataclass(frozen=True, slots=True)
class Speaker:
    """An author. `key` is unique on its platform; `name` is for display only."""

    key: str
    name: str
    kind: SpeakerKind = SpeakerKind.HUMAN
    admin: bool = False
    """Set by the platform: Manage Server, a workspace admin, or the terminal's user."""
    roles: frozenset[str] = frozenset()
    zone: str = ""
    """The time zone in the platform's profile."""
    via_app: bool = False
    """A person whose message an app posted for them, perhaps automatically."""


@dataclass(frozen=True, slots=True)
class Post:
    """A platform message, with mentions as names and any leading mention of the bot removed."""

    id: str
    """Unique within its channel."""
    author: Speaker
    text: str = field(repr=False)
    sent_at: datetime
    link: str = ""
    replies_to: str = ""
    files: tuple["Attachment", ...] = field(default=(), compare=False, repr=False)
    """Its own, and those of the messages that it forwards."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """A file, fetched only if it is needed and `size` is within the limit."""

    name: str
    size: int
    fetch: Callable[[], Awaitable[bytes]]
    """Raises `WellkeptError` if the download fails."""
    carried_by: Post | None = None
    """Set if it came with the message that this one replies to."""


@dataclass(frozen=True, slots=True)
class Incoming:
    """A new message, whether or not it is meant for the bot."""

    place: Place
    post: Post
    addressed: bool
    """A DM, a mention of the bot, or a reply to it. The core adds channel modes and threads."""
    addresses_others: bool = False
    """It mentions or replies to somebody else, or is an announcement to everyone."""
    new_thread: str = ""
    """The thread that a reply would open under this message, where replies open threads."""
    attachments: tuple[Attachment, ...] = ()
    unanswerable: str = ""
    """Why the bot cannot post there and how to fix that, if known in advance."""
    late: bool = False
    """Found after downtime. A backlog comes all at once, so no rate limit applies."""
    retry_of: str = ""
    """Set to answer a stored post again: the id of its reply, or its own if it has none."""
    addressed_by_edit: bool = False
    """An edit added the mention, so the post may be stored already."""
    text_withheld: bool = False
    """The platform did not let the bot see what it says."""


@dataclass(frozen=True, slots=True)
class Delivered:
    """The posts that a reply was sent as."""

    ids: tuple[str, ...] = ()
    link: str = ""


class DeliveryError(WellkeptError):
    """The platform failed to send or fetch a message."""


class Reader(Protocol):
    """Reads the platform on behalf of one person, in one place. May raise `DeliveryError`."""

    async def recent(self, limit: int) -> Sequence[Post]:
        """Return the last messages of this thread or channel, oldest first."""

    async def find(self, reference: str) -> tuple[Place, Post] | None:
        """Return the message with this link, or this id here, if the person can read it."""


class Responder(Protocol):
    """Responds to one message. Its methods may raise `DeliveryError`."""

    @property
    def reader(self) -> Reader | None:
        """None where the platform keeps no messages of its own."""

    async def earlier(self, limit: int) -> Sequence[Post]:
        """Return the message's reply chain, or its thread so far, oldest first."""

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        """Show a typing indicator, then stream Markdown. Post nothing if the stream is empty."""

    async def say(self, thread: str, answer: Answer) -> None:
        """Post a notice where the reply goes."""

    async def whisper(self, answer: Answer) -> None:
        """Show a notice to the author only."""


class UnreadableError(DeliveryError):
    """The bot cannot use a channel, and trying again will not help."""


@dataclass(frozen=True, slots=True)
class Period:
    """From `start` until just before `end`."""

    start: datetime
    end: datetime

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end


@dataclass(frozen=True, slots=True)
class HistoryPage:
    """Some of the past messages of one channel or thread."""

    messages: Sequence[Incoming] = ()
    """Oldest first, with the bot's own."""
    edited_at: Mapping[str, datetime] = field(default_factory=dict)
    """The platform's time of the last edit, by the id of each post that has one."""
    threads: Mapping[str, int] = field(default_factory=dict)
    """Open threads that may have messages in the period, and about how many. Read each itself."""
    covers: Period | None = None
    """The part of the period that this page lists, if it lists messages."""
    cursor: str = ""
    """Gives the next page, even after a restart. Empty on the last page."""


class HistorySource(Protocol):
    """Reads a platform's past as the bot. Its methods may raise `DeliveryError`."""

    def serves(self, space: SpaceKey) -> bool:
        """Return whether this connection reaches a space."""

    async def own_channels(self, space: SpaceKey, active_since: datetime) -> Sequence[Place]:
        """List the channels that the bot reads, but perhaps not those silent since a time.

        Only `place` says exactly who can read a listed channel.
        """

    async def public_channels(self, space: SpaceKey) -> Sequence[Place]:
        """List the public channels that the bot reads or can join."""

    async def place(self, space: SpaceKey, channel: str) -> Place:
        """Return a channel as it is now."""

    async def readable_by(self, member: str, place: Place) -> bool:
        """Return whether the person with this `Speaker.key` can read a channel's past."""

    async def page(
        self, place: Place, period: Period, cursor: str = "", *, background: bool = False
    ) -> HistoryPage:
        """Read a channel, newest page first, or `place.thread`, in any order of pages.

        In the `background` it waits as needed to leave half of the rate limit to live replies.
        """

    async def is_deleted(self, place: Place, post_id: str) -> bool | None:
        """Return True if the platform confirms it, or None if it cannot for a post this old."""

    async def announce(self, place: Place, text: str) -> None:
        """Post to a whole channel, joining it if needed."""

    async def responder(self, message: Incoming) -> Responder:
        """Return a responder for a past message."""


@dataclass(frozen=True, slots=True)
class Outgoing:
    """A reminder or a digest, ready to be posted."""

    key: str
    """Up to 20 letters and digits, which stay the same when a sending is tried again."""
    answer: Answer
    """It has at least one button."""
    notify: str
    """The `Speaker.key` of the only person whom it notifies, if any."""
    schedule_id: int
    summarises: Sequence[int] = ()
    """The ids of the stored messages that a digest was written from."""


class Outbox(Protocol):
    """Posts what nobody has just asked for.

    Its methods raise `UnreadableError` if trying again will not help, or else `DeliveryError`.
    """

    def serves(self, space: SpaceKey) -> bool:
        """Return whether this connection reaches a space."""

    async def place(self, space: SpaceKey, channel: str) -> Place:
        """Return a channel as it is now, not as last heard. An unknown one is `EXTERNAL`."""

    async def destination(self, space: SpaceKey, channel: str, thread: str) -> Place:
        """Like `place`, for a channel or thread in which the bot must be able to post."""

    async def member(self, place: Place, known: Speaker) -> Speaker:
        """Return a person with the roles that they have now, if they are still in the space."""

    async def send(self, place: Place, message: Outgoing) -> Delivered:
        """Post a message with its key. A request that may have arrived is never simply repeated."""

    async def find(self, place: Place, key: str, since: datetime) -> Delivered | None:
        """Look in the place's history for the message that was sent with a key."""
