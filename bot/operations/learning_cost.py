"""Estimates the cost of summarising a period, from the newest page of a few channels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.events import HistoryPage, HistorySource, Period, Place, UnreadableError
from bot.llm.model import Usage
from bot.llm.prices import cost, price_of
from bot.services import Services
from bot.store.channel_history import BEGINNING
from bot.text.cleaning import counted

CHANNELS_SAMPLED = 5
TOKENS_IN_A_MESSAGE = 65
"""About 120 characters and a name, and an eighth of a conversation's instructions."""
TOKENS_OUT_A_MESSAGE = 10


@dataclass(frozen=True, slots=True)
class Estimate:
    """A rough cost of summaries."""

    messages: int | None
    """None if the number cannot be estimated."""
    dollars_a_thousand: float | None
    """For a thousand messages. None if the model has no price."""

    def in_words(self) -> str:
        rate, count = self.dollars_a_thousand, self.messages
        if rate is None:
            return "Summaries use a model with no price set, so I can't say what they will cost."
        if count is None:
            amount = f"{_dollars(rate)} for every 1,000 messages"
        else:
            amount = f"{_dollars(rate * count / 1000)} for about {counted(count, 'message')}"
        return f"Summaries will cost {amount}. They pause whenever a daily spending cap is reached."


def _dollars(amount: float) -> str:
    return "less than $0.01" if amount < 0.01 else f"about ${amount:,.2f}"


async def estimate(
    core: Services, source: HistorySource, places: Sequence[Place], period: Period
) -> Estimate:
    counts: list[float | None] = []
    for place in places[:: max(len(places) // CHANNELS_SAMPLED, 1)][:CHANNELS_SAMPLED]:
        with suppress(UnreadableError):  # It has yet to be joined.
            counts.append(_extrapolated(await source.page(place, period), period))
    known = [count for count in counts if count is not None]
    is_known = counts and len(known) == len(counts)
    return Estimate(
        round(sum(known) / len(known) * len(places)) if is_known else None, summary_price(core)
    )


def _extrapolated(page: HistoryPage, period: Period) -> float | None:
    count = len(page.messages) + sum(page.threads.values())
    if not page.covers or page.covers.start <= period.start:
        return count
    if period.start == BEGINNING:
        return None
    return count * ((period.end - period.start) / (page.covers.end - page.covers.start))


def summary_price(core: Services) -> float | None:
    """Return the dollars for summarising a thousand messages, if the model has a price."""
    traits = core.models.background.traits
    if traits.small:  # It takes excerpts, with no request.
        return 0
    if price_of(traits.name, core.settings.models) is None:
        return None
    usage = Usage(traits.name, 1000 * TOKENS_IN_A_MESSAGE, 1000 * TOKENS_OUT_A_MESSAGE)
    return cost(usage, core.settings.models)
