"""An independent model of the visibility rules, which the product is checked against.

Each planted word has a list of tellings: the times that it was legitimately said somewhere.
A word may appear in a request only if one of its tellings allows that.
"""

from collections import defaultdict
from dataclasses import dataclass

from bot.events import Place, Visibility


@dataclass(eq=False)
class Room:
    place: Place
    dm_of: str = ""
    story: bool = False

    @property
    def open_to_outsiders(self):
        return self.place.guests or self.place.visibility is Visibility.EXTERNAL


@dataclass(frozen=True)
class Telling:
    room: Room
    visibility: Visibility
    """At the time."""
    confined: bool = False
    """For this room alone, however public: a story, or something that was never stored."""
    follows: str = ""
    """The person whose DMs it may follow them into."""
    only_for: str = ""
    """The person to whose messages alone it may be attached."""


class Ledger:
    def __init__(self):
        self.tellings = defaultdict(list)
        self.shared = defaultdict(set)
        self.forgotten = set()
        self._same_as = {}

    def link(self, one, other):
        self._same_as[self._person(other)] = self._person(one)

    def same(self, one, other):
        return bool(one and other) and self._person(one) == self._person(other)

    def tell(self, words, room, confined=False, **more):
        for word in words:
            self.tellings[word].append(
                Telling(room, room.place.visibility, confined or room.story, **more)
            )

    def was_told_in(self, word, room):
        return any(telling.room is room for telling in self.tellings[word])

    def allows(self, word, room, speaker):
        if word in self.forgotten:
            return False
        if room.place.space in self.shared[word] and not room.open_to_outsiders:
            return True
        return any(self._reaches(telling, room, speaker) for telling in self.tellings[word])

    def _reaches(self, telling, room, speaker):
        source = telling.room
        if telling.only_for and not self.same(telling.only_for, speaker):
            return False
        if self.same(room.dm_of, telling.follows) or self.same(room.dm_of, source.dm_of):
            return True
        if source is room:
            return room.place.visibility in (telling.visibility, Visibility.PRIVATE)
        return (
            telling.visibility is source.place.visibility is Visibility.PUBLIC
            and not telling.confined
            and source.place.space == room.place.space
            and not room.open_to_outsiders
        )

    def _person(self, key):
        while self._same_as.get(key, key) != key:
            key = self._same_as[key]
        return key
