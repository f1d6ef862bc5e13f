"""What was said, who may hear it, and what people asked to have removed.

This states the rules a second time, and shares no logic with the product. It cannot know exactly
what a prompt was built from, so it keeps two bounds: what may be heard, and what must be.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import IntEnum

from bot.events import Place, Visibility
from tests.privacy.parrot import stated
from tests.privacy.words import planted, tracked


class Fate(IntEnum):
    FORGOTTEN = 0
    SET_ASIDE = 1
    IN_USE = 2


@dataclass(eq=False)
class Room:
    place: Place
    dm_of: str = ""
    story: bool = False

    @property
    def open_to_outsiders(self):
        return self.place.guests or self.place.visibility is Visibility.EXTERNAL


@dataclass(eq=False, repr=False)
class Item:
    """A message, a reply, a fact, a note, a document, a reminder, or a file in a thread."""

    kind: str
    key: str
    """A post's id, a fact's key, or a note's or a document's id."""
    text: str
    room: Room
    owner: str
    """An identity. A reply belongs to the person who asked."""
    stored: bool = True
    """False for chatter, and for what is off the record."""
    follows_owner: bool = False
    """It may be heard in its owner's DMs."""
    owner_only: bool = False
    sources: list = field(default_factory=list)
    """The messages that it answers, copies or rests on. A fact set by hand has None."""
    suppliers: dict = field(default_factory=dict)
    """For each word of a reply, the items that may have put it in the prompt."""
    quoted: list = field(default_factory=list)
    """The messages that were certainly in a reply's prompt."""
    origins: dict = field(default_factory=dict)
    """For each repeated word, the items in which a person may have first given it."""
    deleted: bool = False
    held: bool = False
    """It must be set aside, until its owner releases or deletes it."""
    hidden_words: set = field(default_factory=set)
    """The forgotten words for which it is held."""
    aside: bool = False
    """The product has set it aside, which the judge has accepted."""
    archived: bool = False

    def __post_init__(self):
        self.visibility, self.story = self.room.place.visibility, self.room.story

    def __repr__(self):
        return f"{self.kind} {self.key} {self.text!r}"

    @property
    def in_use(self):
        return not (self.deleted or self.aside)

    def has(self, word):
        return not self.deleted and word in tracked(self.text)

    def origins_of(self, word):
        if word in self.origins:
            return self.origins[word]
        return self.sources[0].origins_of(word) if self.kind == "note" and self.sources else {self}

    def fate(self, word):
        """A repeated word lasts as long as any of its origins."""
        standing = [origin for origin in self.origins_of(word) if origin.has(word)]
        if not standing:
            return Fate.FORGOTTEN
        return Fate.SET_ASIDE if all(word in o.hidden_words for o in standing) else Fate.IN_USE


class Ledger:
    def __init__(self):
        self.items = []
        self.shared = defaultdict(set)
        """The spaces that each fact's key was shared with."""
        self._same_as = {}

    def add(self, item):
        self.items.append(item)
        return item

    def standing(self, *kinds, owner=""):
        return [
            item
            for item in self.items
            if not item.deleted
            and (not kinds or item.kind in kinds)
            and (not owner or self.same(item.owner, owner))
        ]

    def link(self, identity, other):
        self._same_as[other] = identity

    def same(self, identity, other):
        person, other_person = (self._same_as.get(key, key) for key in (identity, other))
        return bool(person) and person == other_person

    def suppliers(self, word, room, speaker):
        """Return the items through which a word may reach a prompt."""
        return [
            item
            for item in self.items
            if item.in_use and item.has(word) and self.may_hear(item, room, speaker)
        ]

    def may_hear(self, item, room, speaker):
        if item.owner_only and not self.same(item.owner, speaker):
            return False
        if item.follows_owner and self.same(room.dm_of, item.owner):
            return True
        if self.same(room.dm_of, item.room.dm_of):
            return True
        shared = item.kind == "fact" and room.place.space in self.shared[item.key]
        if shared and not room.open_to_outsiders:
            return True
        if item.room is room:
            return room.place.visibility in (item.visibility, Visibility.PRIVATE)
        return _is_public_for(item, room)

    def is_public(self, item, room):
        """Tell whether every full member of the room's space may hear an item."""
        shared = item.kind == "fact" and room.place.space in self.shared[item.key]
        return not item.owner_only and (shared or _is_public_for(item, room))

    def must_hear(self, item, room, speaker):
        if not (item.stored and item.in_use and self.may_hear(item, room, speaker)):
            return False
        if item.room is room:
            return room.place.visibility is item.visibility
        if item.kind == "fact" and self.same(room.dm_of, item.owner):
            return True
        return _is_public_for(item, room)

    def archive(self):
        """Note the facts that the messages state. Saying one again adds a source."""
        for message in self.standing("message"):
            if message.stored and not (message.archived or message.story or message.aside):
                message.archived = True
                for key, value in stated(message.text):
                    fact = self._fact_for(message, key, value)
                    fact.sources += [message] * (message not in fact.sources)

    def delete(self, item):
        """Delete an item, its direct reply, and the facts that have no other source."""
        self._delete_with_reply(item)
        self.withdraw_facts(item)

    def withdraw_facts(self, message, kept_values=()):
        for fact in self.standing("fact"):
            if message in fact.sources and fact.text not in kept_values:
                fact.sources.remove(message)
                fact.deleted = not fact.sources

    def forget_fact(self, owner, value):
        """Its sources go, but not their other facts. The owner's other messages are set aside."""
        for fact in self.standing("fact", owner=owner):
            if fact.text == value:
                fact.deleted = True
                for source in filter(None, fact.sources):
                    self._delete_with_reply(source)
        for message in self.standing("message", owner=owner):
            if message.stored and message.has(value):
                message.held = True
                message.hidden_words.add(value)

    def forget_note(self, note, asker):
        """The owner's own source is set aside. Other notes of it are still used."""
        note.deleted = True
        for source in note.sources:
            own = self.same(asker, note.owner) and self.same(asker, source.owner)
            if own and source.stored and not source.deleted:
                source.held = True
                noted = planted(" ".join(other.text for other in self.standing("note")))
                source.hidden_words |= planted(note.text) - noted

    def release(self, item):
        item.held, item.hidden_words = False, set()

    def _delete_with_reply(self, item):
        item.deleted = True
        for reminder in self.standing("reminder"):
            reminder.deleted = item in reminder.sources
        for reply in self.standing("reply"):
            reply.deleted = reply.stored and reply.sources == [item]

    def _fact_for(self, message, key, value):
        for fact in self.standing("fact", owner=message.owner):
            if (fact.key, fact.room, fact.visibility) == (key, message.room, message.visibility):
                return fact
        fact = Item("fact", key, value, message.room, message.owner, follows_owner=True)
        fact.visibility, fact.story = message.visibility, False
        return self.add(fact)


def _is_public_for(item, room):
    return (
        item.visibility is item.room.place.visibility is Visibility.PUBLIC
        and item.stored
        and not item.story
        and item.room.place.space == room.place.space
        and not room.open_to_outsiders
    )
