"""What an export file holds, whatever its format."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.audience import Reach
from bot.events import Platform, Post
from bot.records import Change, Keyword, Kind

ERASED_NAME = "someone"


class ExportedChannel(NamedTuple):
    """A channel or a personal chat, as the file describes it."""

    key: str
    name: str
    reach: Reach = Reach.PUBLIC
    """The widest that the file allows. `PUBLIC` only means that the file sets no limit."""
    space: str = ""
    """The id of its server or workspace, if the file gives one."""
    space_name: str = ""
    parent: str = ""
    """For a private thread, the channel that contains it."""


class MemoryDetails(NamedTuple):
    """What makes an entry a fact or a note, instead of a message."""

    kind: Kind
    title: str
    change: Change = Change.SET
    keywords: Sequence[Keyword] = ()
    source: str = ""
    """The id of the post that it came from."""


class Entry(NamedTuple):
    """One message, fact or note."""

    channel: ExportedChannel
    post: Post
    thread: str = ""
    memory: MemoryDetails | None = None


class LeftOut(NamedTuple):
    """Something in the file that is not imported, and why."""

    reason: str
    number: int = 1


@dataclass(frozen=True, slots=True)
class Export:
    """An export that can be read more than once. Reading raises `InputError` if it is damaged."""

    name: str
    """Such as "a Slack export"."""
    platform: Platform
    """Where its people and channels are. `LOCAL` for one person's own chats."""
    read: Callable[[Collection[str]], Iterator[Entry | LeftOut]]
    """Takes the keys of erased people, so that a mention of one does not become their name."""
    is_fiction: bool = False
    """Role-play says nothing true about its writer."""
    owners: Sequence[str] = ()
    """The identities that the person who exported their own data had."""
    guessed_encodings: Collection[str] = ()
    """Complete once the export has been read."""

    @property
    def is_personal(self) -> bool:
        return self.platform is Platform.LOCAL
