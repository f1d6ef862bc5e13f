"""Catching up: a summary of a period, from the channels that the actor's audience can read."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bot.errors import InputError, NotAllowedError
from bot.events import Period, Reader, Visibility
from bot.llm.model import Model, Prompt
from bot.memory.named import readable_channels
from bot.memory.period_summary import PeriodSummary
from bot.operations.actor import Actor
from bot.operations.rate_limits import RATE_LIMITED, RateLimiter
from bot.operations.reading import Reading, Where, channels_named
from bot.operations.unstored_history import UnstoredHistory
from bot.records import Channel, Message, Mode, oldest_first
from bot.services import Services
from bot.spending import Bill
from bot.store import reading
from bot.store.channel_history import BEGINNING

ALL = "all"
DEFAULT_SPAN = timedelta(days=7)
MESSAGES_LIMIT = 10_000
DEADLINE_SECONDS = 600
"""Discord accepts a command's answer for 15 minutes."""

_TICK = timedelta(microseconds=1)


@dataclass(frozen=True, slots=True)
class CatchUp:
    """A summary, with what it covers."""

    period: Period
    channels: Sequence[Channel]
    thread: str
    since_last_message: bool
    """The period starts at the actor's last message here."""
    gaps: Sequence[str]
    """Markdown sentences that say what could not be fetched."""
    summary: str = ""
    """Markdown with links. Empty if the period was quiet."""
    count: int = 0
    left_out_before: datetime | None = None
    """Set if the period was too long. Its messages before this time were not read."""
    stored_ids: Sequence[int] = ()
    """The stored messages of the period."""


@dataclass(frozen=True, slots=True)
class CatchingUp:
    """Stores no message and no summary. It records only its cost."""

    core: Services
    reading: Reading
    rate_limiter: RateLimiter

    async def summarise(
        self, actor: Actor, where: Where, reader: Reader | None = None, *, rate_limited: bool = True
    ) -> CatchUp:
        """Summarise for the actor alone, or for their whole channel if they are not `private`."""
        if rate_limited:
            if self.rate_limiter.too_fast(actor.visit):
                raise InputError(RATE_LIMITED)
            self.rate_limiter.count(actor.visit)
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                platform = UnstoredHistory(self.core, actor, reader)
                covered, messages = await self._gather(actor, where, platform)
                is_quiet = all(message.person_id is None for message in messages)
                return covered if is_quiet else await self._written(actor, covered, messages)
        except TimeoutError:
            raise InputError("That took too long. Try one channel, or a shorter period.") from None

    async def channels(self, actor: Actor, name: str) -> list[Channel]:
        """Return the channels that a catch-up on this name would read."""
        everything = Period(BEGINNING, self.core.clock())
        return await self._channels(actor, name, UnstoredHistory(self.core, actor), everything)

    async def _gather(
        self, actor: Actor, where: Where, platform: UnstoredHistory
    ) -> tuple[CatchUp, list[Message]]:
        scene, name = actor.visit.scene, where.channel.strip()
        if not name and scene.is_chat:
            name = ALL
        # A private thread is a channel of its own.
        open_thread = "" if scene.thread == scene.channel.key else scene.thread
        thread = "" if name else open_thread
        period, since_last = await self._period(actor, where, thread)
        channels = await self._channels(actor, name, platform, period)
        unstored = await platform.read(channels, thread, period)
        if not where.since.strip():
            own = [m for m in unstored.messages if m.person_id == actor.id]
            if times := [m.sent_at for m in own if m.channel_id == scene.channel.id]:
                period, since_last = Period(max(times) + _TICK, period.end), True
        async with self.core.database.read() as session:
            # The platform may just have reported that a channel is no longer public.
            ids = set(await reading.readable_channel_ids(session, actor.audience))
            ids = (ids - unstored.refused) & {channel.id for channel in channels}
            span = reading.Period(ids, period.start, period.end)
            stored = await reading.latest_in_period(
                session, actor.audience, span, MESSAGES_LIMIT + 1, thread=thread
            )
        if not (channels := [channel for channel in channels if channel.id in ids]):
            raise NotAllowedError("I can't read that channel's history for you from here.")
        first_id = max((message.id for message in stored), default=0) + 1
        fetched = [
            message._replace(id=number)
            for number, message in enumerate(unstored.messages, first_id)
            if message.sent_at in period
        ]
        messages = oldest_first([*stored, *fetched])
        covered = CatchUp(period, channels, thread, since_last, unstored.gaps)
        return replace(covered, stored_ids=[message.id for message in stored]), messages

    async def _period(self, actor: Actor, where: Where, thread: str) -> tuple[Period, bool]:
        """Return the period, and whether it starts at the actor's last stored message here."""
        now = self.core.clock()
        since, until = self.reading.period(actor, where)
        until = min(until or now, now)
        if since and since >= until:
            raise InputError("That period has not started yet. Check `since`.")
        if since:
            return Period(since, until), False
        before = reading.Period([actor.visit.scene.channel.id], BEGINNING, until)
        async with self.core.database.read() as session:
            last = await reading.latest_in_period(
                session, actor.audience, before, 1, thread=thread, person_id=actor.id
            )
        return Period(last[0].sent_at + _TICK if last else until - DEFAULT_SPAN, until), bool(last)

    async def _channels(
        self, actor: Actor, name: str, platform: UnstoredHistory, period: Period
    ) -> list[Channel]:
        here, is_all = actor.visit.scene.channel, name.lower() == ALL
        if name:
            await platform.find_channels(
                "" if is_all else name, period.start if is_all else BEGINNING
            )
        async with self.core.database.read() as session:
            if is_all:
                readable = await readable_channels(session, actor.audience)
                # Nobody misses what is said in their own DM.
                found = [c for c in readable if c.visibility is not Visibility.DM] or [here]
            else:
                found = await channels_named(session, actor, name)
        # Only `here` has the mode that a private thread inherits.
        found = [here if channel.id == here.id else channel for channel in found]
        if channels := [channel for channel in found if channel.mode is not Mode.OFF]:
            return channels
        raise NotAllowedError("I am turned off in that channel, so I don't read it.")

    async def _written(self, actor: Actor, covered: CatchUp, messages: list[Message]) -> CatchUp:
        visit, latest = actor.visit, messages[-MESSAGES_LIMIT:]
        model = self.core.models.replying(visit.scene.space.model)
        attribution = await self.reading.attribution(actor, latest)
        writer = PeriodSummary(
            attribution, model.traits, visit.person.name if actor.private else ""
        )
        parts = await asyncio.to_thread(writer.parts, latest)
        first = parts[0][0]
        is_cut = len(messages) > len(latest) or any(
            message.person_id is not None for message in latest[: latest.index(first)]
        )
        return replace(
            covered,
            summary=await writer.write(parts, partial(self._ask, actor, model)),
            count=sum(map(len, parts)),
            left_out_before=first.sent_at if is_cut else None,
        )

    async def _ask(self, actor: Actor, model: Model, prompt: Prompt) -> str:
        spending, space_id = self.core.spending, actor.visit.scene.space.id
        await spending.require_under_cap(space_id, actor.id, actor.visit.zone)
        bill = Bill(space_id, [actor.id])
        try:
            async with aclosing(model.stream(prompt, bill.meter)) as pieces:
                return "".join([piece async for piece in pieces])
        finally:
            await spending.record(bill)
