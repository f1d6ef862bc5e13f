"""Usage and cost by day and by model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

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
    return UsageReport(
        _totals(spent),
        {day: _totals([row for row in spent if row.day == str(day)]) for day in days},
        {model: _totals([row for row in spent if row.model == model]) for model in models},
    )


def _totals(spent: Sequence[Spent]) -> Totals:
    cached = sum(row.cache_read_tokens for row in spent)
    return Totals(
        sum(row.requests for row in spent),
        cached + sum(row.input_tokens + row.cache_write_tokens for row in spent),
        cached,
        sum(row.output_tokens for row in spent),
        sum(row.cost for row in spent),
    )
