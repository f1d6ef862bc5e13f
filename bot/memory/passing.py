"""What the bot has seen but does not keep. It lives in this process's memory, and not for long.

That is the last messages of bystanders, exchanges that are off the record, and attached files.
"""

from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum, auto

from bot.audience import Reach
from bot.clock import Clock
from bot.events import Post
from bot.llm.model import Media
from bot.scene import Scene
from bot.text.terms import all_terms

PLACES_LIMIT = 2000
GLIMPSES_LIMIT = 60
MEDIA_BYTES_LIMIT = 64 * 1024 * 1024
LONGEST_STAY = timedelta(hours=1)


_Key = tuple[int, str, Reach]


class Seen(Enum):
    NEARBY = auto()
    """Not meant for the bot."""
    LEANED_ON = auto()
    """Read from the platform: the thread or reply chain behind a message."""
    OFF_RECORD = auto()
    """One side of an exchange, for its own person's next turns alone."""
    FILES = auto()


@dataclass(frozen=True, slots=True)
class Glimpse:
    seen: Seen
    post: Post
    identity: str
    """Its writer's or, off the record, that of the person whom the bot is talking with."""
    documents: Sequence[tuple[str, str]] = field(default=(), repr=False)
    """The name and text of each attached text file."""
    media: Sequence[Media] = ()


class Passing:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._places: OrderedDict[_Key, list[tuple[datetime, Glimpse]]] = OrderedDict()

    def add(self, scene: Scene, glimpse: Glimpse) -> None:
        """Hold a glimpse for one idle time, in place of any other of the same post."""
        place, same = _key(scene), (glimpse.seen, glimpse.post.id)
        held = [one for one in self._places.pop(place, []) if (one[1].seen, one[1].post.id) != same]
        until = self._clock() + min(timedelta(seconds=scene.idle_seconds), LONGEST_STAY)
        self._places[place] = [*held[1 - GLIMPSES_LIMIT :], (until, glimpse)]
        if len(self._places) > PLACES_LIMIT:
            self._places.popitem(last=False)
        if glimpse.media:
            self._shed_media()

    def at(self, scene: Scene) -> list[Glimpse]:
        now = self._clock()
        return [one for until, one in self._places.get(_key(scene), ()) if until > now]

    def drop_posts(self, posts: set[tuple[int, str]]) -> None:
        """Let go of posts, each named with its channel, and of what is off the record there.

        An off-the-record reply may repeat a post that has itself long left, so its words cannot
        be looked for.
        """
        channels = {channel for channel, _ in posts}
        self._drop(
            lambda channel, one: (
                (channel, one.post.id) in posts
                or (one.seen is Seen.OFF_RECORD and channel in channels)
            )
        )

    def drop_place(self, channel_id: int, thread: str | None = None) -> None:
        """Let go of all that was seen in one thread, or in a whole channel."""
        for key in list(self._places):
            if key[0] == channel_id and thread in (None, key[1]):
                del self._places[key]

    def drop_author(self, identities: Collection[str]) -> None:
        self._drop(lambda _, one: one.identity in identities)

    def drop_stating(self, identities: Collection[str], values: Sequence[frozenset[str]]) -> None:
        """Let go of one person's posts that have all the words of any of these values."""

        def states(_channel: int, one: Glimpse) -> bool:
            held = all_terms(one.post.text) if one.identity in identities else frozenset()
            return any(value and value <= held for value in values)

        self._drop(states)

    def drop_echoes(self, words: frozenset[str]) -> None:
        """Let go of off-the-record lines that have any of these words: nothing traces those."""
        self._drop(
            lambda _, one: one.seen is Seen.OFF_RECORD and bool(words & all_terms(one.post.text))
        )

    def expire(self) -> None:
        self._drop(lambda _channel, _one: False)

    def _drop(self, condition: Callable[[int, Glimpse], bool]) -> None:
        now = self._clock()
        for place, held in list(self._places.items()):
            held[:] = [
                (until, one) for until, one in held if until > now and not condition(place[0], one)
            ]
            if not held:
                del self._places[place]

    def _shed_media(self) -> None:
        room = MEDIA_BYTES_LIMIT
        for held in reversed(self._places.values()):
            for entry in held[::-1]:
                room -= sum(len(one.data) for one in entry[1].media)
                if room < 0 and entry[1].media:
                    held.remove(entry)


def _key(scene: Scene) -> _Key:
    """With the stamp in the key, opening a private channel releases nothing that was seen in it."""
    return scene.channel.id, scene.thread, scene.reach
