"""What the bot has seen but does not keep. It lives in this process's memory, and not for long.

That is the last messages of bystanders, exchanges that are off the record, and attached files.
"""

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
from bot.records import Ref
from bot.store import people, removal
from bot.store.database import Database
from bot.text.terms import all_terms

PLACES_LIMIT = 2000
POSTS_LIMIT = 60
MEDIA_BYTES_LIMIT = 64 * 1024 * 1024
LONGEST_STAY = timedelta(hours=1)


_Key = tuple[int, str, Reach]


class EphemeralKind(Enum):
    NEARBY = auto()
    """Not meant for the bot."""
    LEANED_ON = auto()
    """Read from the platform: the thread or reply chain behind a message."""
    OFF_RECORD = auto()
    """One side of an exchange, for its own person's next turns alone."""
    FILES = auto()


@dataclass(frozen=True, slots=True)
class EphemeralPost:
    seen: EphemeralKind
    post: Post
    identity: str
    """Its writer's or, off the record, that of the person whom the bot is talking with."""
    documents: Sequence[tuple[str, str]] = field(default=(), repr=False)
    """The name and text of each attached text file."""
    media: Sequence[Media] = ()
    drew_on: frozenset[Ref] = frozenset()
    """What an off-the-record reply had sight of."""


class _Held(NamedTuple):
    since: datetime
    until: datetime
    held_post: EphemeralPost


class EphemeralStore:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._places: OrderedDict[_Key, list[_Held]] = OrderedDict()

    def add(self, scene: ChannelContext, held_post: EphemeralPost) -> None:
        """Hold a glimpse for one idle time, in place of any other of the same post."""
        place, same, now = _key(scene), (held_post.seen, held_post.post.id), self._clock()
        others = [
            held
            for held in self._places.pop(place, [])
            if (held.held_post.seen, held.held_post.post.id) != same
        ]
        until = now + min(timedelta(seconds=scene.idle_seconds), LONGEST_STAY)
        self._places[place] = [*others[1 - POSTS_LIMIT :], _Held(now, until, held_post)]
        if len(self._places) > PLACES_LIMIT:
            self._places.popitem(last=False)
        if held_post.media:
            self._shed_media()

    def at(self, scene: ChannelContext) -> list[EphemeralPost]:
        now = self._clock()
        return [held.held_post for held in self._places.get(_key(scene), ()) if held.until > now]

    async def catch_up(self, scene: ChannelContext) -> None:
        """Let go of what has been forgotten since it was seen here, through whichever process.

        Others do not learn which words went, so all that was held of their writer goes.
        """
        if not (held_posts := self.at(scene)):
            return
        drawn_on = {ref for one in held_posts for ref in one.drew_on}
        async with self._database.read(brief=True) as session:
            forgot = await people.last_forgettings(session, {one.identity for one in held_posts})
            echoing = bool(drawn_on and await removal.missing(session, drawn_on))
        if held := self._places.get(_key(scene)):
            held[:] = [
                one
                for one in held
                if one.since >= forgot.get(one.held_post.identity, one.since)
                and not (echoing and one.held_post.seen is EphemeralKind.OFF_RECORD)
            ]

    def drop_posts(self, posts: set[tuple[int, str]]) -> None:
        """Let go of posts, each named with its channel, and of what is off the record there.

        An off-the-record reply may repeat a post that has itself long left, so its words cannot
        be looked for.
        """
        channels = {channel for channel, _ in posts}
        self._drop(
            lambda channel, one: (
                (channel, one.post.id) in posts
                or (one.seen is EphemeralKind.OFF_RECORD and channel in channels)
            )
        )

    def drop_place(self, channel_id: int, thread: str | None = None) -> None:
        """Let go of all that was seen in one thread, or in a whole channel."""
        for key in list(self._places):
            if key[0] == channel_id and thread in (None, key[1]):
                del self._places[key]

    def drop_author(self, identities: Collection[str]) -> None:
        self._drop(lambda _, one: one.identity in identities)

    def drop_echoes(self, words: frozenset[str]) -> None:
        """Let go of off-the-record lines that have any of these words: nothing traces those."""
        self._drop(
            lambda _, one: (
                one.seen is EphemeralKind.OFF_RECORD and bool(words & all_terms(one.post.text))
            )
        )

    def expire(self) -> None:
        self._drop(lambda _channel, _one: False)

    def _drop(self, condition: Callable[[int, EphemeralPost], bool]) -> None:
        now = self._clock()
        for place, held in list(self._places.items()):
            held[:] = [
                one for one in held if one.until > now and not condition(place[0], one.held_post)
            ]
            if not held:
                del self._places[place]

    def _shed_media(self) -> None:
        room = MEDIA_BYTES_LIMIT
        for held in reversed(self._places.values()):
            for entry in held[::-1]:
                room -= sum(len(one.data) for one in entry.held_post.media)
                if room < 0 and entry.held_post.media:
                    held.remove(entry)


def _key(scene: ChannelContext) -> _Key:
    """With the stamp in the key, opening a private channel releases nothing that was seen in it."""
    return scene.channel.id, scene.thread, scene.reach
