"""A short-lived, in-process cache of bystanders' posts, off-the-record exchanges and files."""

from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto
from typing import NamedTuple

from bot.audience import Reach
from bot.clock import Clock
from bot.context import ChannelContext
from bot.events import Post
from bot.llm.model import Media
from bot.memory.waiting_calls import WaitingCalls
from bot.records import Document, Ref
from bot.store import people, removal
from bot.store.database import Database
from bot.text.tracing import word_forms

PLACES_LIMIT = 2000
POSTS_LIMIT = 60
THREAD_POSTS_LIMIT = 200
MEDIA_BYTES_LIMIT = 64 * 1024 * 1024
MAX_AGE = timedelta(hours=1)


_Key = tuple[int, str, Reach]


class EphemeralKind(Enum):
    """Why a post is cached."""

    NEARBY = auto()
    """Not meant for the bot."""
    LEANED_ON = auto()
    """A message's thread or reply chain, fetched from the platform."""
    OFF_RECORD = auto()
    """An off-the-record message or reply, used only in that person's turns."""
    FILES = auto()


@dataclass(frozen=True, slots=True)
class EphemeralPost:
    """A post that is cached but not stored."""

    kind: EphemeralKind
    post: Post
    identity: str
    """The author's identity or, for an off-the-record reply, the recipient's."""
    documents: Sequence[tuple[str, str]] = field(default=(), repr=False)
    """The name and text of each attached text file."""
    media: Sequence[Media] = ()
    drew_on: frozenset[Ref] = frozenset()
    """The items in an off-the-record reply's prompt."""
    log_position: int = 0
    """How far the log of changes had come when those items were read."""
    before_a_gap: bool = False
    """It opens a thread whose next replies were not fetched."""
    upload_bytes: int = 0
    """The size of the post's files, where no platform holds them and so this process does."""

    @property
    def file_posts(self) -> set[str]:
        """The ids of the posts that carried its files."""
        return {(file.carried_by or self.post).id for file in self.post.files}


class _Entry(NamedTuple):
    since: datetime
    until: datetime
    held: EphemeralPost


class EphemeralStore:
    """Caches posts by channel and thread."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._places: OrderedDict[_Key, list[_Entry]] = OrderedDict()
        self.waiting_calls = WaitingCalls(clock)

    def add(self, scene: ChannelContext, held_post: EphemeralPost) -> None:
        """Cache a post for one idle period, replacing any entry of the same kind and id."""
        place, same, now = _key(scene), (held_post.kind, held_post.post.id), self._clock()
        entries = self._places.pop(place, [])
        others = [entry for entry in entries if (entry.held.kind, entry.held.post.id) != same]
        until = now + min(timedelta(seconds=scene.idle_seconds), MAX_AGE)
        # A thread is fetched at once, and the talk that follows must not push its opening out.
        in_thread = held_post.kind is EphemeralKind.LEANED_ON
        alike = [e for e in others if (e.held.kind is EphemeralKind.LEANED_ON) == in_thread]
        if len(alike) >= (THREAD_POSTS_LIMIT + 1 if in_thread else POSTS_LIMIT):
            others.remove(alike[0])
        self._places[place] = [*others, _Entry(now, until, held_post)]
        if len(self._places) > PLACES_LIMIT:
            self._places.popitem(last=False)
        if held_post.media or held_post.upload_bytes:
            self._evict_media()

    def at(self, scene: ChannelContext) -> list[EphemeralPost]:
        now = self._clock()
        return [entry.held for entry in self._places.get(_key(scene), ()) if entry.until > now]

    async def catch_up(self, scene: ChannelContext) -> None:
        """Evict what any process has forgotten since it was cached.

        Other processes do not know which words were forgotten, so all of the author's posts go.
        """
        if not (held_posts := self.at(scene)):
            return
        drawn_on = {ref for held in held_posts for ref in held.drew_on}
        async with self._database.read(brief=True) as session:
            forgot = await people.last_forgettings(session, {held.identity for held in held_posts})
            since = min((held.log_position for held in held_posts if held.drew_on), default=0)
            echoing = bool(drawn_on and await removal.changed_since(session, since, drawn_on))
        if entries := self._places.get(_key(scene)):
            entries[:] = [
                entry
                for entry in entries
                if entry.since >= forgot.get(entry.held.identity, entry.since)
                and not (echoing and entry.held.kind is EphemeralKind.OFF_RECORD)
            ]

    def drop_posts(self, posts: set[tuple[int, str]]) -> None:
        """Evict posts, given as (channel id, post id), and those channels' off-the-record entries.

        An off-the-record reply may repeat a post that has expired, so word matching is not enough.
        """
        self.waiting_calls.drop_citing(posts)
        channels = {channel for channel, _ in posts}
        self._drop(
            lambda channel, held: (
                (channel, held.post.id) in posts
                or (held.kind is EphemeralKind.OFF_RECORD and channel in channels)
            )
        )

    def drop_files(self, documents: Collection[Document]) -> None:
        """Evict the attachments from which these documents were made."""
        posts = {(document.first.channel_id, document.post_id) for document in documents}

        def holds_one(channel: int, held: EphemeralPost) -> bool:
            carriers = {(channel, post_id) for post_id in held.file_posts}
            return held.kind is EphemeralKind.FILES and not carriers.isdisjoint(posts)

        if posts:
            self._drop(holds_one)

    def drop_place(self, channel_id: int, thread: str | None = None) -> None:
        """Evict one thread, or a whole channel."""
        self.waiting_calls.drop_place(channel_id, thread)
        for key in list(self._places):
            if key[0] == channel_id and thread in (None, key[1]):
                del self._places[key]

    def drop_author(self, identities: Collection[str]) -> None:
        self.waiting_calls.clear()  # Anybody's call may have this author's words.
        self._drop(lambda _, held: held.identity in identities)

    def drop_echoes(self, words: frozenset[str]) -> None:
        """Evict off-the-record entries with any of these words, since they have no provenance."""
        self._drop(
            lambda _, held: (
                held.kind is EphemeralKind.OFF_RECORD and bool(words & word_forms(held.post.text))
            )
        )

    def expire(self) -> None:
        self.waiting_calls.expire()
        self._drop(lambda _channel, _held: False)

    def _drop(self, condition: Callable[[int, EphemeralPost], bool]) -> None:
        now = self._clock()
        for place, entries in list(self._places.items()):
            live = (entry for entry in entries if entry.until > now)
            entries[:] = [entry for entry in live if not condition(place[0], entry.held)]
            if not entries:
                del self._places[place]

    def _evict_media(self) -> None:
        room = MEDIA_BYTES_LIMIT
        for entries in reversed(self._places.values()):
            for entry in entries[::-1]:
                size = entry.held.upload_bytes + sum(len(item.data) for item in entry.held.media)
                room -= size
                if room < 0 and size:
                    entries.remove(entry)


def _key(scene: ChannelContext) -> _Key:
    """The key includes the reach, so making a private channel public reveals nothing cached."""
    return scene.channel.id, scene.thread, scene.reach
