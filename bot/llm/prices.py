"""Computes the cost of a request."""

import re

from bot.config.models import BACKGROUND_CLAUDE, REPLY_CLAUDE, ModelsSettings, Price
from bot.llm.model import Usage

_KNOWN = {
    "claude-sonnet-5-5": Price(input=2, output=10),
    REPLY_CLAUDE: Price(input=2, output=10),  # Assumed to cost what its predecessor does.
    BACKGROUND_CLAUDE: Price(input=0.1, output=0.5),
}
_WEB_SEARCH_DOLLARS = 0.01


def price_of(model: str, settings: ModelsSettings) -> Price | None:
    """Return a model's configured or built-in price. A date suffix is optional."""
    prices = _KNOWN | settings.prices
    return prices.get(model) or prices.get(re.sub(r"-\d{8}$", "", model))


def cost(usage: Usage, settings: ModelsSettings) -> float:
    """Return the cost in dollars, in which the tokens of a model with no price are free."""
    searches = usage.web_searches * _WEB_SEARCH_DOLLARS
    price = price_of(usage.model, settings)
    if price is None:
        return searches
    cache_read = price.input * 0.1 if price.cache_read is None else price.cache_read
    cache_write = price.input * 1.25 if price.cache_write is None else price.cache_write
    return (
        searches
        + (
            usage.input_tokens * price.input
            + usage.output_tokens * price.output
            + usage.cache_read_tokens * cache_read
            + usage.cache_write_tokens * cache_write
        )
        / 1_000_000
    )
