"""Serves "catch me up since Monday" with messages from every day, not with the best few."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from bot.context import SpeakerContext
from bot.memory.named import channels_mentioned, readable_channels
from bot.memory.sampling import most_informative_first
from bot.recall.dates import read_dates
from bot.recall.phrases import CATCHING_UP
from bot.records import Message, Ref, oldest_first
from bot.store import reading
from bot.store.database import Session
from bot.store.reading import Period
from bot.text.cleaning import shortened
from bot.text.words import fold

PARTS_LIMIT = 31
READ_PER_PART = 300
LINE_CHARACTERS = 400
_LINE_OVERHEAD = 50
_HERE = re.compile(r"\b(?:here|this channel)\b")
_ABOUT_A_TOPIC = re.compile(r"\b(?:about|regarding|on the)\b")


@dataclass(frozen=True, slots=True)
class PeriodSample:
    """As many of a period's messages as fit, oldest first."""

    messages: Sequence[Message]
    total: int


async def sample_period(
    session: Session,
    visit: SpeakerContext,
    text: str,
    now: datetime,
    budget: int,
    skip: Collection[Ref],
) -> PeriodSample | None:
    """Return the period that a request to catch up names, or None for any other message."""
    folded, audience = fold(text), visit.audience
    spans, _ = read_dates(folded, now)
    if not spans or _ABOUT_A_TOPIC.search(folded):
        return None
    # A date without a year matches several years, and the last that has begun is meant.
    begun = [span for span in spans if span.start <= now.timestamp()]
    if not begun:
        return None
    last = max(begun)
    start = min(span.start for span in begun if last.start - span.start < 300 * 86_400)
    since, until = (
        datetime.fromtimestamp(at, now.tzinfo) for at in (start, min(last.end, now.timestamp()))
    )
    channels = await readable_channels(session, audience)
    named = channels_mentioned(channels, text)
    if not named and re.search(r"#[^\W\d]", text):
        return None
    here = [channel for channel in channels if channel.id == audience.channel_id]
    ids = [channel.id for channel in named or (here if _HERE.search(folded) else channels)]
    parts = [
        [
            m
            for m in await reading.in_period(session, audience, Period(ids, *part), READ_PER_PART)
            if m.ref not in skip
        ]
        for part in _parts(since, until)
    ]
    total = await reading.count_in_period(session, audience, Period(ids, since, until))
    return PeriodSample(_spread(parts, budget), total)


def asks_to_catch_up(text: str) -> bool:
    return bool(CATCHING_UP.search(fold(text)))


def _parts(since: datetime, until: datetime) -> list[tuple[datetime, datetime]]:
    """Split a period into days, or into equal runs of days if it is long."""
    days = (until - since).days + 1
    starts = [since + timedelta(days=day) for day in range(0, days, -(-days // PARTS_LIMIT))]
    return list(pairwise([*starts, until]))


def _spread(parts: Sequence[Sequence[Message]], budget: int) -> list[Message]:
    """Take a message from each part in turn, the most informative first, while they fit."""
    ranked = [most_informative_first(part) for part in parts]
    chosen = []
    for turn in range(max(map(len, ranked), default=0)):
        for message in (part[turn] for part in ranked if turn < len(part)):
            text = shortened(message.text, LINE_CHARACTERS)
            if (size := len(text) + _LINE_OVERHEAD) <= budget:
                budget -= size
                chosen.append(message._replace(text=text))
    return oldest_first(chosen)
