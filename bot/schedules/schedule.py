"""A reminder or a digest, as it is stored."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from bot.audience import Reach
from bot.schedules.timing import Timing

_ID = re.compile(r"\br([0-9]{1,15})\b", re.IGNORECASE)


class ScheduleKind(StrEnum):
    """What a schedule sends. It is also the kind of its job."""

    REMINDER = "reminder"
    DIGEST = "digest"


class State(StrEnum):
    """Whether a schedule will be sent again."""

    WAITING = "waiting"
    SENT = "sent"
    STOPPED = "stopped"
    """It cannot be sent. Its `problem` says why."""


@dataclass(frozen=True, slots=True)
class Schedule:
    """A reminder or a digest. The comments in its migration explain the fields."""

    kind: ScheduleKind
    person_id: int
    member: str
    space_id: int
    channel_id: int | None
    """None once its channel has been deleted."""
    thread: str
    reach: Reach
    timing: Timing
    due_at: datetime
    covered_to: datetime
    changed_at: datetime
    text: str = field(default="", repr=False)
    link: str = ""
    covers: str = ""
    state: State = State.WAITING
    problem: str = ""
    """Why it stopped, or what went wrong the last time. It is Markdown."""
    failures: int = 0
    attempt: str = ""
    id: int = 0

    @property
    def ref(self) -> str:
        """The id that people see, such as "r12"."""
        return f"r{self.id}"

    @property
    def post_id(self) -> str:
        """Stands for it as the source of a reply that repeats its text, like an unstored post."""
        return f"schedule-{self.id}"

    @property
    def follows_owner(self) -> bool:
        """Whether it moves to its owner's new time zone. A channel's digest is for others too."""
        return self.kind is ScheduleKind.REMINDER or self.reach is Reach.DM


def split_ids(text: str) -> tuple[set[int], str]:
    """Return the ids of schedules in a text, and the rest of it."""
    return set(map(int, _ID.findall(text))), _ID.sub("", text).strip(" ,")
