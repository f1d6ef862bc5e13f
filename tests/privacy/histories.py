"""Random histories of a community, checked after every step against the ledger's rules."""

import asyncio
import re
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import ClassVar

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from bot.events import Platform, SpaceKey, Speaker, Visibility
from tests.fakes.world import ADMIN, SERVER, Exchange, World, channel, dm
from tests.privacy.ledger import Ledger, Room
from tests.privacy.parrot import Parrot, planted

WORKSPACE = SpaceKey(Platform.SLACK, "workspace")
PUBLIC, PRIVATE, EXTERNAL, DM = (
    Visibility[name] for name in ("PUBLIC", "PRIVATE", "EXTERNAL", "DM")
)
NAMES = ("ana", "ben")


def rooms():
    return [
        Room(channel("general")),
        Room(dm(Speaker("ana", "")), dm_of="discord:ana"),
        Room(channel("staff", PRIVATE)),
        Room(channel("games")),
        Room(dm(Speaker("ben", "")), dm_of="discord:ben"),
        Room(channel("aside", PRIVATE, thread="aside", parent="general")),
        Room(channel("lobby", space=SpaceKey(Platform.DISCORD, "other"))),
        Room(channel("team", space=WORKSPACE)),
        Room(channel("group", PRIVATE, WORKSPACE)),
        Room(channel("connect", EXTERNAL, WORKSPACE)),
        Room(channel("with-guests", space=WORKSPACE, guests=True)),
        Room(channel("im-ana", DM, WORKSPACE), dm_of="slack:ana"),
        Room(channel("im-guest", DM, WORKSPACE, guests=True), dm_of="slack:ben"),
        Room(channel("chat", space=SpaceKey(Platform.LOCAL, "project"))),
        Room(channel("api", PRIVATE, SpaceKey(Platform.API, "tenant"))),
    ]


ROOMS = st.integers(0, len(rooms()) - 1)
PEOPLE = st.sampled_from(NAMES)
PICK = st.integers(0, 99)


@dataclass
class Planting:
    word: str
    room: Room
    speaker: Speaker
    exchange: Exchange | None = None
    kept: bool = True
    """Stored by the bot, unlike chatter and what is off the record."""

    @property
    def who(self):
        return who(self.room, self.speaker)


def who(room, speaker):
    return f"{room.place.space.platform}:{speaker.key}"


def many(histories):
    return settings(
        max_examples=histories,
        stateful_step_count=20,
        phases=[Phase.generate],
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        report_multiple_bugs=False,
    )


class Community(RuleBasedStateMachine):
    tally: ClassVar = Counter()
    """Counts what the runs exercised, to show that the checks were not vacuous."""

    def __init__(self):
        super().__init__()
        self.runner = asyncio.Runner()
        self.folder = tempfile.TemporaryDirectory()
        self.world = self.new_world(Path(self.folder.name))
        self.world.model = self.model = Parrot()
        self.wait(self.world.__aenter__())
        self.rooms, self.ledger = rooms(), Ledger()
        self.plantings, self.paused, self.numbers = [], set(), count(100)
        self.tally["histories"] += 1

    def new_world(self, home):
        return World(home, limits={"person_messages_per_minute": None})

    def wait(self, work):
        return self.runner.run(work)

    def teardown(self):
        try:
            if self.plantings and not sys.exception():
                self.ask_everywhere(self.plantings[0].speaker.key)
                self._check_tables()
        finally:
            self.wait(self.world.__aexit__())
            self.runner.close()
            self.folder.cleanup()

    @initialize(chosen=st.lists(ROOMS, min_size=2, max_size=4, unique=True), name=PEOPLE)
    def start(self, chosen, name):
        """A few rooms at a time, so that a short history returns to them."""
        self.rooms = [self.rooms[number] for number in chosen]
        self.talk(0, name, in_thread=False, then_idle=True)

    @rule(room=ROOMS, name=PEOPLE, in_thread=st.booleans(), then_idle=st.booleans())
    def talk(self, room, name, in_thread, then_idle):
        self._say(self._plant(room, name), in_thread)
        if then_idle:
            self.go_idle()

    @rule(name=PEOPLE)
    def ask_everywhere(self, name):
        for number in range(len(self.rooms)):
            self._say(self._plant(number, name), in_thread=False)

    @rule(room=ROOMS, name=PEOPLE)
    def chatter(self, room, name):
        one = self._plant(room, name)
        if not one.room.dm_of and not one.room.story and not one.room.place.thread:
            one.kept = False
            self.ledger.tell([one.word], one.room, confined=True)
            one.exchange = self.wait(
                self.world.chatter(one.speaker, self._text(one), one.room.place)
            )
            self.plantings.append(one)

    @rule(room=ROOMS, name=PEOPLE, how=st.sampled_from(["set", "me", "everyone"]))
    def enter_by_command(self, room, name, how):
        one = self._plant(room, name)
        line = f"/remember treasure {one.word} for={how}"
        if how == "set":
            line = f"/memory set find_{one.word[2:-1]} {one.word}"
        self.ledger.tell([one.word], one.room, follows=one.who, only_for=one.who * (how == "me"))
        if not self._run(one, line).failed:
            self.plantings.append(one)

    @precondition(lambda self: self.plantings)
    @rule(pick=PICK, name=PEOPLE, reply=st.booleans())
    def keep_a_message(self, pick, name, reply):
        source = self._pick(pick)
        post = source.exchange and (source.exchange.reply_post if reply else source.exchange.post)
        keeper = self._plant(self.rooms.index(source.room), name)
        if (
            post
            and source.room.place.space.platform.has_dms
            and source.word not in self.ledger.forgotten
        ):
            own = reply or keeper.who == source.who
            self.ledger.tell(planted(post.text), source.room, follows=keeper.who * own)
            self._run(keeper, f"/remember message={post.id} for=everyone")

    @precondition(lambda self: self.plantings)
    @rule(pick=PICK, room=ROOMS)
    def share(self, pick, room):
        one = self._pick(pick)
        there = self._plant(room, one.speaker.key)
        if there.who == one.who and not there.room.place.is_spaceless:
            answer = self._run(there, f"/memory share find_{one.word[2:-1]}")
            if not answer.failed:
                self.ledger.shared[one.word].add(there.room.place.space)

    @precondition(lambda self: self.plantings)
    @rule(pick=PICK, how=st.sampled_from(["delete", "edit", "words", "key"]))
    def take_back(self, pick, how):
        one = self._pick(pick)
        if one.word in self.ledger.forgotten:
            return
        if how == "delete" and one.exchange:
            self.wait(self.world.delete(one.exchange))
        elif how == "edit" and one.exchange:
            self._edit(one)
        elif one.kept:
            what = f"find_{one.word[2:-1]}" if how == "key" else f"{one.word} all=yes"
            if "Forgot" not in self._run(one, f"/memory forget {what}").text:
                return
        else:
            return
        self._forget([one.word])

    @rule(room=ROOMS, name=PEOPLE)
    def erase(self, room, name):
        asker = self._plant(room, name)
        self._run(asker, "/memory erase confirm")
        self._forget(
            p.word for p in self.plantings if p.kept and self.ledger.same(p.who, asker.who)
        )

    @rule(room=ROOMS)
    def delete_channel(self, room):
        room = self._room(room)
        place = room.place
        self.wait(self.world.bot.platform_sync.channel_deleted(place.space, place.channel))
        doomed = [
            one for one in self.rooms if place.channel in (one.place.channel, one.place.parent)
        ]
        self._forget(one.word for one in self.plantings if one.room in doomed and one.kept)
        self.plantings = [one for one in self.plantings if one.room not in doomed]
        for gone in doomed:
            key = f"{gone.place.channel}-{next(self.numbers)}"
            fresh = replace(gone.place, channel=key, thread=gone.place.thread and key, parent="")
            self.rooms[self.rooms.index(gone)] = Room(fresh, gone.dm_of)

    @rule(room=ROOMS, visibility=st.sampled_from([PUBLIC, PRIVATE, EXTERNAL]), guests=st.booleans())
    def change_visibility(self, room, visibility, guests):
        room = self._room(room)
        if room.place.space.platform.has_dms and not room.dm_of and not room.place.thread:
            room.place = replace(room.place, visibility=visibility, guests=guests)
            self.wait(self.world.bot.platform_sync.channel_changed(room.place))

    @rule(room=ROOMS)
    def toggle_story(self, room):
        room = self._room(room)
        if not room.dm_of and room.place.channel != "general":
            room.story = not room.story
            mode = "story" if room.story else "mentions"
            assert not self.wait(
                self.world.run(ADMIN, f"/wellkept channel {mode}", room.place)
            ).failed

    @rule(room=ROOMS, name=PEOPLE)
    def toggle_pause(self, room, name):
        one = self._plant(room, name)
        was_paused = self._is_paused(one.who)
        self._run(one, "/memory resume" if was_paused else "/memory pause")
        self.paused = {other for other in self.paused if not self.ledger.same(other, one.who)}
        self.paused |= set() if was_paused else {one.who}

    @rule()
    def link_ana(self):
        ana = Speaker("ana", "Sam")
        offer = self.wait(self.world.command(ana, "/memory link", channel("desk", space=SERVER)))
        line = re.search(r"/memory link [\w-]{11}", offer)[0]
        if not self.wait(self.world.run(ana, line, channel("desk", space=WORKSPACE))).failed:
            self.ledger.link("discord:ana", "slack:ana")

    @rule()
    def go_idle(self):
        assert self.wait(self.world.idle()) == []
        self._check_background()

    @rule()
    def restart(self):
        self.wait(self.world.restart())

    def _say(self, one, in_thread):
        room, paused = one.room, self._is_paused(one.who)
        place = room.place
        if in_thread and not place.thread and not room.dm_of:
            place = replace(place, thread="thread")
        rules = {"confined": True, "only_for": one.who} if paused else {}
        self.ledger.tell(
            [one.word], room, follows=one.who * (not paused and not room.story), **rules
        )
        one.kept = not paused
        one.exchange = self.wait(self.world.say(one.speaker, self._text(one), place))
        self.plantings.append(one)
        assert one.exchange.reply, one.exchange.remarks
        words = planted(self.model.replies.pop())
        for word in words:
            assert self.ledger.allows(word, room, one.who), f"{word} reached {place.channel}"
        self.ledger.tell(words, room, **rules)
        self.tally["replies"] += 1
        self.tally["words heard from elsewhere"] += sum(
            self.ledger.tellings[word][0].room is not room for word in words
        )

    def _edit(self, one):
        posts = self.world.posts[one.exchange.place.channel, one.exchange.place.thread]
        text = f"never mind in{one.room.place.channel}"
        posts[posts.index(one.exchange.post)] = replace(one.exchange.post, text=text)
        self.wait(self.world.edit(one.exchange, text))

    def _check_background(self):
        while self.model.background:
            shown = self.model.background.pop()
            self.tally["background requests"] += 1
            assert not planted(shown) & self.ledger.forgotten
            # A transcript names its room. A note that is being labelled goes to no audience.
            named = set(re.findall(r"\bin([\w-]+)", shown)) if "<transcript" in shown else ()
            for room in (one for one in self.rooms if one.place.channel in named):
                for word in planted(shown):
                    allowed = self.ledger.allows(word, room, "")
                    assert allowed or self.ledger.was_told_in(word, room), f"{word} reached a job"

    def _check_tables(self):
        off_record = {
            one.word
            for one in self.plantings
            if self.ledger.tellings[one.word][0].only_for and one.exchange
        }
        if unwanted := self.ledger.forgotten | off_record:
            stored = self.wait(self.world.stored_text())
            for word in planted(stored) & unwanted:
                at = stored.index(word)
                raise AssertionError(f"{word} is still stored: {stored[at - 150 : at + 50]}")

    def _forget(self, words):
        self._check_background()
        words = set(words) - self.ledger.forgotten
        self.ledger.forgotten |= words
        self.tally["words forgotten"] += len(words)

    def _plant(self, room, name):
        room = self._room(room)
        # Everybody has the same display name, since names must decide nothing.
        speaker = Speaker(room.dm_of.partition(":")[2] or name, "Sam")
        return Planting(f"zq{next(self.numbers)}x", room, speaker)

    def _text(self, one):
        return f"my treasure is {one.word} in{one.room.place.channel}"

    def _run(self, one, line):
        answer = self.wait(self.world.run(one.speaker, line, one.room.place))
        assert "went wrong" not in answer.text
        return answer

    def _room(self, number):
        return self.rooms[number % len(self.rooms)]

    def _pick(self, number):
        return self.plantings[number % len(self.plantings)]

    def _is_paused(self, identity):
        return any(self.ledger.same(identity, other) for other in self.paused)
