"""Holds the calls to outside tools that wait for a press, in this process only."""

import secrets
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bot.clock import Clock
from bot.context import SpeakerContext
from bot.events import Responder
from bot.outside.tools import OutsideCall, OutsideResult
from bot.records import Memory, Message

WAIT_MINUTES = 10
CALLS_A_PERSON = 5


@dataclass(frozen=True, slots=True)
class WaitingCall:
    """A call, and all that is needed to go on with its turn."""

    call: OutsideCall
    visit: SpeakerContext
    responder: Responder
    asked: Sequence[Message]
    unkept: Sequence[Message]
    """The off-the-record exchange, if the question is not stored."""
    results: Sequence[OutsideResult]
    """What earlier calls gave for the same question."""
    history: Sequence[Message]
    remembered: Sequence[Message | Memory]
    """With `history`, the stored items that may have supplied the arguments."""
    posts: frozenset[tuple[int, str]]
    """The channel and id of every post that the model saw, stored or not."""
    public_only: bool
    read_at: datetime
    log_position: int
    id: str = field(default_factory=lambda: secrets.token_hex(4))


class WaitingCalls:
    """Each call can be taken once, by the person who asked."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._held: dict[str, tuple[datetime, WaitingCall]] = {}

    def hold(self, waiting: WaitingCall) -> None:
        identity = waiting.visit.identity
        own = [key for key, (_, held) in self._held.items() if held.visit.identity == identity]
        if len(own) >= CALLS_A_PERSON:
            del self._held[own[0]]
        self._held[waiting.id] = self._clock() + timedelta(minutes=WAIT_MINUTES), waiting

    def take(self, call_id: str, identity: str) -> WaitingCall | None:
        self.expire()
        if call_id in self._held and self._held[call_id][1].visit.identity == identity:
            return self._held.pop(call_id)[1]
        return None

    def clear(self) -> None:
        self._held.clear()

    def drop_citing(self, posts: Collection[tuple[int, str]]) -> None:
        self._drop(lambda waiting: not waiting.posts.isdisjoint(posts))

    def drop_place(self, channel_id: int, thread: str | None) -> None:
        self._drop(
            lambda waiting: (
                waiting.visit.scene.channel.id == channel_id
                and thread in (None, waiting.visit.scene.thread)
            )
        )

    def expire(self) -> None:
        self._drop(lambda _: False)

    def _drop(self, condition: Callable[[WaitingCall], bool]) -> None:
        now = self._clock()
        self._held = {
            key: (until, waiting)
            for key, (until, waiting) in self._held.items()
            if until > now and not condition(waiting)
        }
