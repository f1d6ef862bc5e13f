"""Usage and cost by day and by model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from bot.llm.prices import unpriced
from bot.services import Services
from bot.store.spending import Spent

DAYS = 30


@dataclass(frozen=True, slots=True)
class Totals:
    """Summed requests, tokens and cost."""

    requests: int
    tokens_in: int
    tokens_cached: int
    """The part of `tokens_in` that was read from the provider's cache."""
    tokens_out: int
    cost: float
    unpriced: bool = False
    """Some of the requests went to a paid model with no price, so `cost` leaves them out."""


@dataclass(frozen=True, slots=True)
class UsageReport:
    """Totals for the last `DAYS` days."""

    whole: Totals
    by_day: dict[date, Totals]
    """Every UTC day of the period, oldest first."""
    by_model: dict[str, Totals]


async def usage_of(core: Services, space_id: int | None) -> UsageReport:
    """Report on one space, or on the whole host."""
    today = core.clock().date()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    spent = await core.spending.since(days[0], space_id)
    models = sorted({row.model for row in spent})
    totals = partial(_totals, unpriced(core.models, core.settings.models))
    return UsageReport(
        totals(spent),
        {day: totals([row for row in spent if row.day == str(day)]) for day in days},
        {model: totals([row for row in spent if row.model == model]) for model in models},
    )


def _totals(no_price: Collection[str], spent: Sequence[Spent]) -> Totals:
    cached = sum(row.cache_read_tokens for row in spent)
    return Totals(
        sum(row.requests for row in spent),
        cached + sum(row.input_tokens + row.cache_write_tokens for row in spent),
        cached,
        sum(row.output_tokens for row in spent),
        sum(row.cost for row in spent),
        any(row.model in no_price for row in spent),
    )
