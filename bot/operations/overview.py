"""What the bot knows of a space's public channels: how much, and from when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from bot.events import Period
from bot.records import Channel, Space
from bot.store import activity, places
from bot.store.database import Database

FEWEST_BARS, MOST_BARS = 30, 72


class Step(StrEnum):
    """How long one bar of the chart is."""

    DAY = "day"
    WEEK = "week"
    MONTH = "month"


class KnownChannel(NamedTuple):
    """A public channel that has stored messages."""

    channel: Channel
    messages: int
    first: date


@dataclass(frozen=True, slots=True)
class Overview:
    """Counts only what was written in public, in channels that are still public."""

    channels: Sequence[KnownChannel]
    """The busiest first."""
    step: Step
    activity: dict[date, int]
    """Messages by the first day of each step, up to the latest message."""

    @property
    def messages(self) -> int:
        return sum(known.messages for known in self.channels)

    @property
    def first(self) -> date:
        return min(known.first for known in self.channels)


async def overview_of(database: Database, space: Space, zone: tzinfo, now: datetime) -> Overview:
    """Count a space's public messages by channel and over time."""
    async with database.read() as session:
        counts = await activity.by_channel(session, space.id)
        if not counts:
            return Overview((), Step.DAY, {})
        channels = await places.channels(session, {count.channel_id for count in counts})

        def day(moment: datetime) -> date:
            return min(moment, now).astimezone(zone).date()

        step, days = steps_between(
            day(min(count.first for count in counts)), day(max(count.last for count in counts))
        )
        edges = (datetime.combine(start, time(), zone) for start in days)
        bars = {
            start.date(): await activity.count_in(session, set(channels), Period(start, end))
            for start, end in pairwise(edges)
        }
    known = [
        KnownChannel(channel, count.messages, day(count.first))
        for count in sorted(counts, key=lambda count: -count.messages)
        if (channel := channels.get(count.channel_id))
    ]
    return Overview(known, step, bars)


def steps_between(first: date, last: date) -> tuple[Step, list[date]]:
    """Return the shortest step that fits the chart, and the days at the edges of its bars."""
    if (days := (last - first).days + 1) <= MOST_BARS:
        return Step.DAY, [last - timedelta(n - 1) for n in range(max(days, FEWEST_BARS), -1, -1)]
    monday = first - timedelta(first.weekday())
    if (weeks := (last - monday).days // 7 + 1) <= MOST_BARS:
        return Step.WEEK, [monday + timedelta(weeks=n) for n in range(weeks + 1)]
    start, end = first.year * 12 + first.month - 1, last.year * 12 + last.month
    months = range(max(start, end - MOST_BARS), end + 1)
    return Step.MONTH, [date(month // 12, month % 12 + 1, 1) for month in months]
