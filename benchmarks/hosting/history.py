"""Writes a long past straight into a SQLite database, as the bot would have left it.

Everybody has ten conversations of ten messages, each with its summary and a fact. Half are in
their DM, and half in their workspace's public channels.
"""

import sqlite3
import time
from contextlib import closing
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.hosting.talk import sentence
from tests.fakes.slack_state import TEAM

CONVERSATIONS_EACH = 10
MESSAGES_EACH = 10
PUBLIC_CHANNELS = 10
YEAR = 365 * 86_400


def write_history(path: Path, people: int, workspace_size: int) -> None:
    """People 1 to `workspace_size` are in the stand-in's workspace, and the rest in others."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA cache_size = -500000")
        past = _Past(connection)
        places = [one for first in range(1, people + 1, workspace_size)
                  for one in past.workspace(range(first, first + workspace_size))]  # fmt: skip
        total, start = CONVERSATIONS_EACH * people, time.time() - YEAR - 86_400
        for number in range(total):
            person, dm, channels = places[number % people]
            in_public = number // people % 2
            channel = past.random.choice(channels) if in_public else dm
            past.conversation(person, channel, in_public, start + YEAR * number / total)


class _Past:
    def __init__(self, connection: sqlite3.Connection):
        self.random = Random(1)
        self._connection = connection
        self._posts = map(str, count(1))

    def workspace(self, members: range):
        """Yield each member, with their DM and the public channels."""
        key = TEAM if 1 in members else f"T{members[0]}"
        space = self._add("spaces", platform="slack", key=key, name="Acme")
        channels = [self._channel(space, f"C{n}", "public") for n in range(PUBLIC_CHANNELS)]
        for n in members:
            self._add("people", id=n, name=f"Person {n}", profile_zone="UTC", informed=True)
            self._add("identities", identity=f"slack:U{n}", person_id=n)
            yield n, self._channel(space, f"D{n}", "dm", owner_id=n), channels

    def conversation(self, person: int, channel: int, in_public: bool, at: float) -> None:
        place = {"channel_id": channel, "reach": "public" if in_public else "dm"}
        times = {"started_at": at, "idle_at": at + 1800, "ending": "idle", "archiving": "done"}
        sizes = {"size": MESSAGES_EACH, "turns": MESSAGES_EACH // 2}
        thread = f"{at:.6f}" if in_public else ""
        own = self._add("conversations", thread=thread, story=False, **place, **times, **sizes)
        self._add("speakers", person_id=person, conversation_id=own)
        posts = [next(self._posts) for _ in range(MESSAGES_EACH)]
        for position, post in enumerate(posts, 1):
            by_person = position % 2
            self._add(
                "messages",
                **place,
                conversation_id=own,
                post_id=post,
                person_id=person if by_person else None,
                author=f"Person {person}" if by_person else "Wellkept",
                text=sentence(self.random, 14 if by_person else 36),
                sent_at=at + position,
                link="",
                replies_to="",
                position=position,
            )
        self._memories(person, own, place, posts[0], at)

    def _memories(self, person: int, conversation: int, place: dict, post: str, at: float) -> None:
        both = place | {"change": "set", "for_everyone": True, "link": "", "stated_at": at}
        summary = {"kind": "summary", "title": "", "text": sentence(self.random, 30)}
        self._add("memories", **both, **summary, conversation_id=conversation, own_words=False)
        fact = {"kind": "fact", "title": sentence(self.random, 1), "text": sentence(self.random, 3)}
        memory = self._add("memories", **both, **fact, person_id=person, own_words=True)
        source = {"channel_id": place["channel_id"], "post_id": post, "author": "", "read_at": at}
        self._add("sources", memory_id=memory, **source)

    def _channel(self, space: int, key: str, visibility: str, **more) -> int:
        named = {"key": key, "name": "" if more else key[1:]}
        return self._add(
            "channels", space_id=space, visibility=visibility, guests=False, **named, **more
        )

    def _add(self, table: str, **values) -> int:
        sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self._connection.execute(sql, [*values.values()]).lastrowid
