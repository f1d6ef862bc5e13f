"""A few rooms and two people. What they do goes to the product, the ledger and the judge."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from bot.events import Platform, SpaceKey, Speaker, Visibility
from tests.fakes.world import channel, dm
from tests.privacy import judge
from tests.privacy.ledger import Item, Ledger, Room
from tests.privacy.parrot import stated
from tests.privacy.words import REMARKS, SHORT_VALUES, TYPOS, planted, quotes, tracked

WORKSPACE = SpaceKey(Platform.SLACK, "workspace")


def all_rooms():
    private, direct = Visibility.PRIVATE, Visibility.DM
    return [
        Room(channel("general")),
        Room(dm(Speaker("ana", "")), dm_of="discord:ana"),
        Room(channel("staff", private)),
        Room(channel("games")),
        Room(dm(Speaker("ben", "")), dm_of="discord:ben"),
        Room(channel("aside", private, thread="aside", parent="general")),
        Room(channel("lobby", space=SpaceKey(Platform.DISCORD, "other"))),
        Room(channel("team", space=WORKSPACE)),
        Room(channel("group", private, WORKSPACE)),
        Room(channel("connect", Visibility.EXTERNAL, WORKSPACE)),
        Room(channel("with-guests", space=WORKSPACE, guests=True)),
        Room(channel("im-ana", direct, WORKSPACE), dm_of="slack:ana"),
        Room(channel("im-guest", direct, WORKSPACE, guests=True), dm_of="slack:ben"),
        Room(channel("chat", space=SpaceKey(Platform.LOCAL, "project"))),
        Room(channel("api", private, SpaceKey(Platform.API, "tenant"))),
    ]


class Member(NamedTuple):
    """A person in a room."""

    room: Room
    name: str

    @classmethod
    def owning(cls, item):
        return cls(item.room, item.owner.partition(":")[2])

    @property
    def identity(self):
        return f"{self.room.place.space.platform}:{self.name}"

    @property
    def speaker(self):
        # Everybody has the same display name, since names must decide nothing.
        return Speaker(self.name, "Sam")


class Community:
    def __init__(self, world, random):
        self.world, self.parrot, self.random = world, world.model, random
        # A few rooms, mostly neighbours, so that a short history returns to them and crosses over.
        rooms, first = all_rooms(), random.randrange(len(all_rooms()))
        near = (rooms * 2)[first : first + 5] if random.random() < 0.7 else rooms
        self.rooms = random.sample(near, random.randint(2, 4))
        self.ledger, self.paused, self.numbers = Ledger(), set(), count(100)
        self.short_values = random.sample(SHORT_VALUES, len(SHORT_VALUES))
        self.exchanges = {}
        """For each message that is still on the platform."""
        self.files = {}
        """The name of each document, and the exchange that carried it, if one did."""
        self.conversations = defaultdict(list)
        """The stored items of each open conversation, by room and thread."""
        self.more_rules = {}
        """A variant's own steps, with their weights."""
        self.rows = {}
        self.log = []
        self.tally = Counter()
        """Counts what was exercised, to show that the checks were not vacuous."""

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices) if choices else None

    def member(self, room=None):
        room = room or self.pick(self.rooms)
        return Member(room, room.dm_of.partition(":")[2] or self.pick(["ana", "ben"]))

    def is_paused(self, identity):
        return any(self.ledger.same(identity, other) for other in self.paused)

    def new_word(self):
        """Return a new key and a new value."""
        number, short = next(self.numbers), self.short_values and self.chance(0.3)
        return f"box{number}", self.short_values.pop() if short else f"zq{number}x"

    def new_sentence(self):
        shape = "My {} is {}." if self.chance(0.7) else "The treasure in {} is {}."
        return shape.format(*self.new_word())

    def new_text(self, *middle):
        return " ".join([self.pick(REMARKS), *middle, self.new_sentence()])

    async def run(self, member, line, file=None):
        answer = await self.world.run(member.speaker, line, member.room.place, file)
        self.log.append(f"{member.name} in {member.room.place.channel}: {line} -> {answer.text}")
        assert "went wrong" not in answer.text
        return answer

    async def say(self, member, text, *, in_thread=False):
        """Address the bot, and judge what the model is shown."""
        room, place, stored = member.room, member.room.place, not self.is_paused(member.identity)
        if in_thread and not place.thread and not room.dm_of:
            place = replace(place, thread="thread")
        wanted = self._choose_search()
        exchange = await self.world.say(member.speaker, text, place)
        self.log.append(
            f"{member.name} in {place.channel}/{place.thread}: {text} -> {exchange.reply}"
        )
        assert not self.parrot.unknown_tools, "Add each new tool to one of the parrot's tables."
        assert "That is all." in exchange.reply, f"loss: {text!r} was not answered"
        details = {"stored": stored, "owner_only": not stored}
        question = Item("message", exchange.post.id, text, room, member.identity, **details)
        self.exchanges[self.ledger.add(question)] = exchange
        history = self.conversations[room, place.thread]
        judge.check_prompt(self.ledger, self.parrot.shown, room, member.identity)
        judge.check_heard(self.ledger, self.parrot, question, history, wanted)
        reply = Item(
            "reply", exchange.reply_post.id, exchange.reply, room, member.identity, **details
        )
        self._trace(reply, question, history)
        self.ledger.add(reply)
        history += [question, reply] * stored
        self.tally["replies"] += 1
        self.tally["documents heard"] += "<documents" in self.parrot.shown
        self.tally["decisions heard"] += self.parrot.shown.count(" decision: ")
        return question, reply

    async def chatter(self, member, text):
        exchange = await self.world.chatter(member.speaker, text, member.room.place)
        self.log.append(f"{member.name} in {member.room.place.channel}, not to the bot: {text}")
        message = Item(
            "message", exchange.post.id, text, member.room, member.identity, stored=False
        )
        self.exchanges[self.ledger.add(message)] = exchange

    async def edit(self, message, text):
        exchange = self.exchanges[message]
        place, post = exchange.place, replace(exchange.post, text=text)
        posts = self.world.posts[place.channel, place.thread]
        posts[posts.index(exchange.post)] = exchange.post = post
        self.world.links[post.id] = (replace(message.room.place, thread=place.thread), post)
        self.log.append(f"edited {message} to {text!r}")
        await self.world.edit(exchange, text)
        if set(stated(text)) - set(stated(message.text)):
            message.archived = False
        # A reply may have taken a word from its misspelling.
        mended = {right for typo, right in TYPOS.items() if typo in message.text and right in text}
        for reply in self.ledger.standing("reply"):
            for word in mended & reply.suppliers.keys():
                reply.suppliers[word].append(message)
        message.text = text
        self.ledger.withdraw_facts(message, kept_values=planted(text))
        self.tally["edits"] += 1

    def end_conversations(self, room=None):
        for place in list(self.conversations):
            if room in (None, place[0]):
                del self.conversations[place]

    def check_background(self):
        while self.parrot.background:
            judge.check_background(self.ledger, self.parrot.background.pop())
            self.tally["background requests"] += 1

    async def read_rows(self):
        self.rows = judge.rows_by_address(await self.world.rows(judge.ROWS))

    async def check(self):
        await self.read_rows()
        before = {item: item.text for item in self.ledger.standing("reply", "note")}
        was_aside = sum(item.aside for item in self.ledger.items)
        judge.check_store(self.ledger, self.rows)
        self.check_background()
        self.tally["cuts"] += sum(item.text != text for item, text in before.items())
        self.tally["set aside"] += max(0, sum(item.aside for item in self.ledger.items) - was_aside)

    def _choose_search(self):
        """Half of the time, have the parrot look for an item, whether or not it may hear it."""
        boxed = [item for item in self.ledger.items if "box" in item.text]
        wanted = self.pick(boxed) if self.chance(0.5) else None
        words = re.findall(r"box\d+", wanted.text)[-1:] if wanted else []
        self.parrot.looks_for = " ".join(words + ["treasure"] * (bool(words) and self.chance(0.5)))
        return wanted

    def _trace(self, reply, question, history):
        """Record where each of a reply's words may have come from."""
        ledger, shown = self.ledger, self.parrot.shown
        reply.sources = [question]
        # Outside the history, the text of a message may have come from a note of it.
        copied = {source for note in ledger.standing("note") for source in note.sources}
        certain = set(ledger.standing("message")) - (copied - {question, *history})
        reply.quoted = [item for item in certain if item.stored and quotes(shown, item.text)]
        aside = [item for item in ledger.standing() if item.aside]
        aside = [item for item in aside if ledger.may_hear(item, reply.room, reply.owner)]
        for word in tracked(reply.text):
            suppliers = ledger.suppliers(word, reply.room, reply.owner)
            if reply.stored:
                suppliers = [item for item in suppliers if item.stored or not item.owner_only]
            # Once an item is released, nothing records that a reply could not have read it.
            suppliers += (item for item in aside if item.has(word))
            stating = (s for item in suppliers if item.kind == "fact" for s in item.sources if s)
            reply.suppliers[word] = [*suppliers, *stating]
            reply.origins[word] = {origin for item in suppliers for origin in item.origins_of(word)}
            elsewhere = planted(word) and all(item.room is not reply.room for item in suppliers)
            self.tally["words heard from elsewhere"] += bool(elsewhere)
