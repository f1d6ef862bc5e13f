"""Tracks model costs and enforces the daily caps."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta, tzinfo

from bot.answers import Answer
from bot.clock import Clock
from bot.config.settings import Settings
from bot.errors import InputError
from bot.llm.model import Usage
from bot.llm.prices import cost
from bot.store import spending
from bot.store.database import Database, Session
from bot.store.spending import Spent

EVERYONE = "all"


@dataclass(slots=True)
class Bill:
    """The model requests of one task. The people share the cost equally."""

    space_id: int
    person_ids: Collection[int]
    usages: list[Usage] = field(default_factory=list)

    def meter(self, usage: Usage) -> None:
        self.usages.append(usage)


@dataclass(frozen=True, slots=True)
class CapReached:
    """A daily cap that is used up."""

    whose: str
    resets_at: datetime


@dataclass(frozen=True, slots=True)
class Spending:
    """Records costs and checks them against the caps."""

    database: Database
    settings: Settings
    clock: Clock

    async def cap_reached(self, space_id: int, person_id: int | None = None) -> CapReached | None:
        limits, now = self.settings.limits, self.clock()
        caps = {
            f"person:{person_id}": ("Your", limits.person_daily_dollars if person_id else None),
            f"space:{space_id}": ("This space's", limits.space_daily_dollars),
            EVERYONE: ("The host's", limits.total_daily_dollars),
        }
        async with self.database.read(brief=True) as session:
            today = await spending.since(session, list(caps), str(now.date()))
        for payer, (whose, cap) in caps.items():
            if (
                cap is not None
                and sum(spent.cost for spent in today if spent.payer == payer) >= cap
            ):
                midnight = datetime.combine(now.date() + timedelta(days=1), time(), now.tzinfo)
                return CapReached(whose, midnight)
        return None

    async def require_under_cap(self, space_id: int, person_id: int | None, zone: tzinfo) -> None:
        """Raise `InputError` if a daily cap is reached. It says when that resets, in `zone`."""
        if cap := await self.cap_reached(space_id, person_id):
            raise InputError(cap_notice(cap, zone).text)

    def cost_of(self, bill: Bill) -> float:
        return sum(cost(usage, self.settings.models) for usage in bill.usages)

    async def record_in(self, session: Session, bill: Bill) -> float:
        """Record a bill within a transaction, and return its cost."""
        shares = {EVERYONE: 1.0, f"space:{bill.space_id}": 1.0}
        shares |= {f"person:{person}": 1 / len(bill.person_ids) for person in bill.person_ids}
        priced = [(usage, cost(usage, self.settings.models)) for usage in bill.usages]
        day = str(self.clock().date())
        rows = (
            Spent(payer, day, usage.model, 1, *_token_counts(usage), dollars * share)
            for usage, dollars in priced
            for payer, share in shares.items()
        )
        await spending.add(session, rows)
        return sum(dollars for _, dollars in priced)

    async def record(self, bill: Bill) -> None:
        """Record a bill in its own transaction."""
        if bill.usages:
            async with self.database.write() as session:
                await self.record_in(session, bill)

    async def since(self, first: date, space_id: int | None) -> list[Spent]:
        """Return the spending of one space, or of the whole host, by day and model."""
        payer = EVERYONE if space_id is None else f"space:{space_id}"
        async with self.database.read() as session:
            return await spending.since(session, [payer], str(first))


def _token_counts(usage: Usage) -> tuple[int, int, int, int]:
    cached = usage.cache_read_tokens, usage.cache_write_tokens
    return usage.input_tokens, usage.output_tokens, *cached


def cap_notice(cap: CapReached, zone: tzinfo) -> Answer:
    reset = f"{cap.resets_at.astimezone(zone):%H:%M on %Y-%m-%d} ({zone})"
    return Answer(f"{cap.whose} daily spending cap is reached. It resets at {reset}.", failed=True)
