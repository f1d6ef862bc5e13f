"""Which message follows from which, when several people talk at once and answers come late."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

import numpy as np

from bot.recall.arrays import with_room
from bot.recall.index.speakers import BOT
from bot.records import Message

LINKS = BEFORE, AFTER, PROMPT, RESPONSE, OWN_BEFORE, OWN_AFTER = range(6)
"""A row's neighbours: adjacent, the nearest by another speaker, and the nearest by its own."""

REACH = 6
"""How many messages each way count as a row's context."""

_OPEN_CONVERSATIONS = 500
_OVER_AFTER = timedelta(days=1).total_seconds()
_STILL_AWAITED = 20  # Messages, after which an answer is no longer expected.
_PAUSE = timedelta(minutes=10).total_seconds(), timedelta(hours=12).total_seconds()
_LONGEST_RESUMED = 60


@dataclass(frozen=True, slots=True)
class Placed:
    """Where a message stands."""

    row: int = 0
    speaker: int = 0
    conversation: int = 0
    position: int = 0
    turn: int = 0
    time: float = 0


@dataclass(slots=True)
class _End:
    """The end of a conversation, to which its next message is linked."""

    last: Placed
    by_post: dict[str, Placed] = field(default_factory=dict)
    by_speaker: dict[int, Placed] = field(default_factory=dict)
    awaiting: dict[int, Placed] = field(default_factory=dict)
    """For each speaker, the message addressed to them that they have yet to answer."""


class Links:
    """The links between the rows of a shelf. A missing link is 0."""

    def __init__(self) -> None:
        self.table = np.zeros((1, len(LINKS)), np.int32)
        self.conversations = 1
        self._open: dict[int, _End] = {}
        self._latest_in: dict[int, Placed] = {}

    def place_alone(self, row: int) -> Placed:
        """Give a row a conversation of its own."""
        self.table = with_room(self.table, row + 1)
        self.conversations += 1
        return Placed(row, conversation=self.conversations - 1)

    def place(self, row: int, message: Message, named: set[int]) -> Placed:
        """Link a message to what it answers, or else to the last of its conversation."""
        end, speaker = self._end(row, message), message.person_id or BOT
        answered = _answered(end, message, speaker, named)
        before, last = answered or end.last, end.last
        turn = before.turn + (before.speaker != speaker)
        time = message.sent_at.timestamp()
        placed = Placed(row, speaker, last.conversation, last.position + 1, turn, time)
        self._link(placed, before, end.by_speaker.get(speaker, Placed()).row)
        for addressed in {*named, answered.speaker} if answered else named:
            if addressed != speaker:
                end.awaiting[addressed] = placed
        end.last = end.by_post[message.post_id] = end.by_speaker[speaker] = placed
        self._latest_in[message.channel_id] = placed
        return placed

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

    def _end(self, row: int, message: Message) -> _End:
        end = self._open.pop(message.conversation_id, None) or self._begin(row, message)
        self._open[message.conversation_id] = end
        oldest = next(iter(self._open))
        silence = message.sent_at.timestamp() - self._open[oldest].last.time
        over = oldest != message.conversation_id and silence > _OVER_AFTER
        if over or len(self._open) > _OPEN_CONVERSATIONS:
            del self._open[oldest]
        return end

    def _begin(self, row: int, message: Message) -> _End:
        """People answer each other hours later, by when their conversation has gone idle."""
        latest = self._latest_in.get(message.channel_id, Placed())
        paused = _PAUSE[0] < message.sent_at.timestamp() - latest.time < _PAUSE[1]
        if not (paused and latest.row) or latest.speaker == BOT:
            return _End(replace(self.place_alone(row), row=0))
        if latest.position > _LONGEST_RESUMED:
            latest = replace(latest, conversation=self.place_alone(row).conversation, position=0)
        return _End(latest, by_speaker={latest.speaker: latest})


def _answered(end: _End, message: Message, speaker: int, named: set[int]) -> Placed | None:
    """Find what a message replies to, or the last word of whoever it is exchanging words with."""
    awaited = end.awaiting.pop(speaker, None)
    if message.replies_to in end.by_post:
        return end.by_post[message.replies_to]
    if awaited and awaited.speaker == BOT:
        return awaited
    partners = {awaited.speaker} if awaited else named - {speaker}
    own = end.by_speaker.get(speaker, Placed())
    since = max(own.position, end.last.position - _STILL_AWAITED)
    latest = filter(None, map(end.by_speaker.get, sorted(partners)))
    return next((placed for placed in latest if placed.position > since), None)
