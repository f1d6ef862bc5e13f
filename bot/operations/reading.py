"""Searching and reading the stored history, for the model's tools and for other programs."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from bot.chips.activation import works_in
from bot.chips.catalog import search as search_chips
from bot.errors import InputError, NotFoundError
from bot.memory.attribution import Attribution, channel_label
from bot.memory.cascade import Item
from bot.memory.decisions import DecisionHistory
from bot.memory.decisions import search as search_decisions
from bot.memory.named import channels_called, people_mentioned, readable_channels
from bot.operations.actor import Actor
from bot.recall.dates import read_dates
from bot.recall.query import Query
from bot.records import Channel, Chip, Kind, Memory, Message, Ref
from bot.services import Services
from bot.store import messages, reading
from bot.store.channel_history import BEGINNING
from bot.store.database import Session
from bot.store.reading import Period
from bot.text.cleaning import listed
from bot.text.words import fold, keywords, split

SEARCH_RESULTS = 12
PASSAGE_RESULTS = 5
CHIP_RESULTS = 3
PAGE_MESSAGES = 200
AROUND_MESSAGES = 10
NAMES_LISTED = 30

_SLACK_LINK = re.compile(r"/archives/\w+/p(\d{10})(\d{6})")
_DISCORD_LINK = re.compile(r"/channels/[\w@]+/\d+/(\d+)")
_DAYS_BACK = re.compile(r"(\d{1,4})\s*([hdw])")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}
_LAST_YEAR = datetime(9999, 1, 1, tzinfo=UTC)


@dataclass(frozen=True, slots=True)
class Where:
    """Limits as a person or a model writes them. An empty one sets no limit."""

    channel: str = ""
    author: str = ""
    since: str = ""
    until: str = ""


@dataclass(frozen=True, slots=True)
class Excerpt:
    """Messages in the order they were written."""

    messages: Sequence[Message]
    more: bool = False


@dataclass(frozen=True, slots=True)
class Reading:
    """Reads only what the actor's audience may see. What it may not see does not seem to exist."""

    core: Services

    async def search(self, actor: Actor, words: str, where: Where) -> list[Item]:
        """Return the best messages, summaries and notes, and then the best passages."""
        channel_ids = author_ids = None
        async with self.core.database.read() as session:
            if where.channel:
                channel_ids = frozenset(
                    c.id for c in await channels_named(session, actor, where.channel)
                )
            if where.author:
                author_ids = await _authors(session, actor, where.author)
        since, until = self.period(actor, where)
        query = Query(
            words,
            self.core.clock(),
            actor.visit.zone,
            actor.id,
            channel_ids=channel_ids,
            author_ids=author_ids,
            since=since,
            until=until,
        )
        hits = await self.core.recall.matching(actor.audience, query, SEARCH_RESULTS)
        hits += await self.core.recall.matching_passages(actor.audience, query, PASSAGE_RESULTS)
        uses_notes = actor.visit.person.assist
        return [hit.item for hit in hits if uses_notes or hit.item.ref.kind is not Kind.NOTE]

    async def decisions(self, actor: Actor, words: str, where: Where) -> list[DecisionHistory]:
        """Return the best topics with a decision in that channel and period. None has an author."""
        if where.author:
            return []
        since, until = self.period(actor, where)
        async with self.core.database.read() as session:
            found = await search_decisions(session, actor.audience, words)
            named = await channels_named(session, actor, where.channel) if where.channel else []

        def is_within(memory: Memory) -> bool:
            is_there = not named or any(channel.id == memory.channel_id for channel in named)
            made_at = memory.stated_at
            return is_there and made_at >= (since or made_at) and not (until and made_at >= until)

        return [history for history in found if any(map(is_within, history.memories))]

    async def chips(self, actor: Actor, words: str) -> list[Chip]:
        """Return the chips that work here and have the words, in any letter case."""
        scene = actor.visit.scene
        held = list((await self.core.activation.index(scene.space)).matcher.chips.values())
        wanted = [word for word in words.split() if keywords(split(fold(word)))]

        def find() -> list[Chip]:
            usable = [chip for chip in held if works_in(chip, scene)]
            said = set(split(fold(words)))
            named = [c for c in usable if any(_is_in(key, said) for key in (c.name, *c.keywords))]
            return (
                named or search_chips(usable, " ".join(wanted).strip("?!.,")) if wanted else named
            )

        return (await asyncio.to_thread(find))[:CHIP_RESULTS]

    async def channel(self, actor: Actor, where: Where, after: str = "") -> Excerpt:
        """Read a channel over a period: by default this channel, over the last week."""
        since, until = self.period(actor, where)
        until = until or self.core.clock() + timedelta(days=1)
        async with self.core.database.read() as session:
            ids = [channel.id for channel in await channels_named(session, actor, where.channel)]
            period = Period(ids, since or min(until, self.core.clock()) - timedelta(days=7), until)
            if after:
                last = await _message(session, actor, after)
                period = period._replace(since=last.sent_at, after=last.id)
            return _page(
                await reading.in_period(session, actor.audience, period, PAGE_MESSAGES + 1)
            )

    async def thread(self, actor: Actor, reference: str, after: str = "") -> Excerpt:
        """Read the thread of a message, given by id or link. "this" means the current thread."""
        scene, audience = actor.visit.scene, actor.audience
        async with self.core.database.read() as session:
            channel_id, thread = scene.channel.id, scene.thread
            if reference.strip().lower() != "this":
                message = await _message(session, actor, reference)
                channel_id, thread = message.channel_id, await reading.thread_of(session, message)
            last = await _message(session, actor, after) if after else None
            return _page(
                await reading.in_thread(
                    session, audience, channel_id, thread, last, PAGE_MESSAGES + 1
                )
            )

    async def around(self, actor: Actor, reference: str) -> Excerpt:
        """Read a message, given by id or link, with its neighbours."""
        async with self.core.database.read() as session:
            message = await _message(session, actor, reference)
            return Excerpt(await reading.around(session, actor.audience, message, AROUND_MESSAGES))

    async def attribution(self, actor: Actor, items: Sequence[Item]) -> Attribution:
        async with self.core.database.read() as session:
            return await Attribution.of(session, actor.audience, actor.visit.zone, items)

    def period(self, actor: Actor, where: Where) -> tuple[datetime | None, datetime | None]:
        """Return the first moment of `since`, and the first after `until`, in the actor's zone."""
        now = self.core.clock().astimezone(actor.visit.zone)
        since = _range(where.since, now)[0] if where.since.strip() else None
        until = _range(where.until, now)[1] if where.until.strip() else None
        if since and until and until <= since:
            raise InputError("The period ends before it starts. Check `since` and `until`.")
        return since, until


def _is_in(phrase: str, words: set[str]) -> bool:
    parts = split(fold(phrase))
    return bool(keywords(parts)) and words.issuperset(parts)


def _page(found: Sequence[Message]) -> Excerpt:
    return Excerpt(found[:PAGE_MESSAGES], len(found) > PAGE_MESSAGES)


def _range(text: str, now: datetime) -> tuple[datetime, datetime]:
    """Read "2026-03-09", "2026-03-09T14:00", "3d" or "Monday" as a start and an end."""
    text = text.strip()[:100]
    try:
        if back := _DAYS_BACK.fullmatch(text.lower()):
            return (moment := now - timedelta(**{_UNITS[back[2]]: int(back[1])})), moment
        if len(text) == len("2026-03-09"):
            day = _clamped(datetime.combine(date.fromisoformat(text), time(), now.tzinfo))
            return day, day + timedelta(days=1)
        moment = datetime.fromisoformat(text)
        return (moment := _clamped(moment.replace(tzinfo=moment.tzinfo or now.tzinfo))), moment
    except (ValueError, OverflowError):
        spans = [span for span in read_dates(fold(text), now)[0] if span.start <= now.timestamp()]
    if not spans:
        raise InputError(f'I can\'t read "{text}" as a time. Try 2026-03-09, Monday or 3d.')
    start, end = max(spans)
    return datetime.fromtimestamp(start, now.tzinfo), datetime.fromtimestamp(end, now.tzinfo)


def _clamped(moment: datetime) -> datetime:
    """Keep a time away from the ends of the calendar, where arithmetic on it overflows."""
    return min(max(moment, BEGINNING), _LAST_YEAR)


async def channels_named(session: Session, actor: Actor, name: str) -> list[Channel]:
    """Return the readable channels that a name, an id, "here" or "all" stands for."""
    readable = await readable_channels(session, actor.audience)
    if name.strip() and (found := channels_called(readable, name)):
        return found
    if name.strip().lower() in ("", "this", "here"):
        return [actor.visit.scene.channel]
    if name.strip().lower() == "all":
        return readable
    names = listed(list(dict.fromkeys(map(channel_label, readable)))[:NAMES_LISTED])
    raise NotFoundError(f"I can't read a channel of that name from here. I can read {names}.")


async def _authors(session: Session, actor: Actor, name: str) -> frozenset[int]:
    if name.strip().lower() in ("me", "i"):
        return frozenset({actor.id})
    channels = await reading.readable_channel_ids(session, actor.audience)
    if found := people_mentioned(await reading.speakers_in(session, channels), name):
        return frozenset(found)
    raise NotFoundError("I have no messages from anybody of that name. Search without `author`.")


async def _message(session: Session, actor: Actor, reference: str) -> Message:
    """Find a stored message by its id, such as m123, or by its link."""
    audience, found = actor.audience, None
    if (ref := Ref.parse(reference.strip(" []"))) and ref.kind is Kind.MESSAGE:
        found = next(iter(await messages.get(session, audience, [ref.id])), None)
    elif link := _SLACK_LINK.search(reference) or _DISCORD_LINK.search(reference):
        channels = await reading.readable_channel_ids(session, audience)
        found = await reading.posted_in(session, audience, channels, ".".join(link.groups()))
    if found is None:
        raise NotFoundError("I have not stored that message, or it can't be read from here.")
    return found
