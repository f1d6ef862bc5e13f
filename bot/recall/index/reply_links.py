"""Infers which message answers which, when several people talk at once and answers come late."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from bot.recall.arrays import with_room
from bot.recall.index.speakers import BOT
from bot.records import Message

LINKS = BEFORE, AFTER, PROMPT, RESPONSE, OWN_BEFORE, OWN_AFTER = range(6)
"""A row's neighbours: adjacent, nearest by another speaker, and nearest by the same speaker."""
AROUND = [PROMPT, RESPONSE, OWN_BEFORE, OWN_AFTER]

REACH = 6
"""How many messages each way count as a row's context."""

_MAX_OPEN = 500
_IDLE_SECONDS = timedelta(days=1).total_seconds()
_ANSWER_WINDOW = 20  # Messages, after which an answer is no longer expected.
_PAUSE = timedelta(minutes=10).total_seconds(), timedelta(hours=12).total_seconds()
_MAX_RESUMED_LENGTH = 60


class Placed(NamedTuple):
    """A message's position in its segment and conversation."""

    row: int = 0
    speaker: int = 0
    conversation: int = 0
    position: int = 0
    turn: int = 0
    time: float = 0


_NOWHERE = Placed()


@dataclass(slots=True)
class _Tail:
    """The end of a conversation, to which its next message is linked."""

    last: Placed
    by_post: dict[str, Placed] = field(default_factory=dict)
    by_speaker: dict[int, Placed] = field(default_factory=dict)
    awaiting: dict[int, Placed] = field(default_factory=dict)
    """For each speaker, the message addressed to them that they have yet to answer."""


class Links:
    """The links between a segment's rows. A missing link is 0."""

    def __init__(self) -> None:
        self.table = np.zeros((1, len(LINKS)), np.int32)
        self.conversations = 1
        self._open: dict[int, _Tail] = {}
        self._latest_in: dict[int, Placed] = {}

    def place_alone(self, row: int) -> Placed:
        """Give a row a conversation of its own."""
        self.table = with_room(self.table, row + 1)
        self.conversations += 1
        return Placed(row, conversation=self.conversations - 1)

    def place(self, row: int, message: Message, named: set[int]) -> Placed:
        """Link a message to what it answers, or else to the last of its conversation."""
        tail, speaker = self._tail(row, message), message.person_id or BOT
        answered = _answered(tail, message, speaker, named)
        before, last = answered or tail.last, tail.last
        turn = before.turn + (before.speaker != speaker)
        time = message.sent_at.timestamp()
        placed = Placed(row, speaker, last.conversation, last.position + 1, turn, time)
        self._link(placed, before, tail.by_speaker.get(speaker, _NOWHERE).row)
        for addressed in {*named, answered.speaker} if answered else named:
            if addressed != speaker:
                tail.awaiting[addressed] = placed
        self._advance(tail, placed, message)
        return placed

    def resume(self, placed: Placed, message: Message) -> None:
        """Let later messages follow one that was linked in a block."""
        tail = self._open.setdefault(message.conversation_id, _Tail(_NOWHERE))
        self._advance(tail, placed._replace(position=tail.last.position + 1), message)

    def _advance(self, tail: _Tail, placed: Placed, message: Message) -> None:
        tail.last = tail.by_post[message.post_id] = tail.by_speaker[placed.speaker] = placed
        self._latest_in[message.channel_id] = placed

    def _link(self, placed: Placed, before: Placed, own_before: int) -> None:
        links = self.table = with_room(self.table, placed.row + 1)
        continues = before.speaker == placed.speaker
        prompt = links[before.row, PROMPT] if continues else before.row
        links[placed.row] = before.row, 0, prompt, 0, own_before, 0
        links[before.row, AFTER] = links[own_before, OWN_AFTER] = placed.row
        if not continues:
            # The whole run of messages that ends with `before` has the same response.
            links[before.row, RESPONSE] = placed.row
            earlier = before.row
            while earlier and links[earlier, BEFORE] == links[earlier, OWN_BEFORE]:
                earlier = links[earlier, BEFORE]
                links[earlier, RESPONSE] = placed.row
        links[0] = 0

    def _tail(self, row: int, message: Message) -> _Tail:
        tail = self._open.pop(message.conversation_id, None) or self._begin(row, message)
        self._open[message.conversation_id] = tail
        oldest = next(iter(self._open))
        silence = message.sent_at.timestamp() - self._open[oldest].last.time
        expired = oldest != message.conversation_id and silence > _IDLE_SECONDS
        if expired or len(self._open) > _MAX_OPEN:
            del self._open[oldest]
        return tail

    def _begin(self, row: int, message: Message) -> _Tail:
        """Start or resume a conversation. People may answer hours after it has gone idle."""
        latest = self._latest_in.get(message.channel_id, _NOWHERE)
        paused = _PAUSE[0] < message.sent_at.timestamp() - latest.time < _PAUSE[1]
        if not (paused and latest.row) or latest.speaker == BOT:
            return _Tail(self.place_alone(row)._replace(row=0))
        if latest.position > _MAX_RESUMED_LENGTH:
            latest = latest._replace(conversation=self.place_alone(row).conversation, position=0)
        return _Tail(latest, by_speaker={latest.speaker: latest})


def _answered(tail: _Tail, message: Message, speaker: int, named: set[int]) -> Placed | None:
    """Return the message replied to, or the latest from the speaker's conversation partner."""
    awaited = tail.awaiting.pop(speaker, None)
    if message.replies_to in tail.by_post:
        return tail.by_post[message.replies_to]
    if awaited and awaited.speaker == BOT:
        return awaited
    partners = {awaited.speaker} if awaited else named - {speaker}
    own = tail.by_speaker.get(speaker, _NOWHERE)
    since = max(own.position, tail.last.position - _ANSWER_WINDOW)
    latest = filter(None, map(tail.by_speaker.get, sorted(partners)))
    return next((placed for placed in latest if placed.position > since), None)
