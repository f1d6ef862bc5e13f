"""Computes the cost of a request."""

import re

from bot.config.models import ModelsSettings, Price
from bot.llm.model import Models, Usage

_LIST_PRICES = (
    (Price(input=10, output=50), "fable-5 mythos-5"),
    (Price(input=10, output=50, cache_read=0.25), "fable-5-1 mythos-5-1"),
    (Price(input=8, output=40), "fable-5-2"),
    (Price(input=5, output=25), "opus-4-5 opus-4-6 opus-4-7 opus-4-8 opus-5"),
    (Price(input=4, output=20), "opus-5-5 opus-5-6"),
    (Price(input=3, output=15), "sonnet-4-5 sonnet-4-6"),
    (Price(input=2, output=10), "sonnet-5 sonnet-5-5 sonnet-5-6"),
    (Price(input=1, output=5), "haiku-4-5"),
    (Price(input=0.1, output=0.5), "haiku-5-5"),
)
_KNOWN = {f"claude-{name}": price for price, names in _LIST_PRICES for name in names.split()}
_CLAUDE_NAME = re.compile(r"claude-[a-z]+(?:[-.]\d{1,2}\b)+")
"""Finds the model in a reseller's name for it, such as anthropic/claude-opus-5.6."""
_WEB_SEARCH_DOLLARS = 0.01


def price_of(model: str, settings: ModelsSettings) -> Price | None:
    """Return a model's configured or built-in price. A date suffix is optional."""
    names = [model, re.sub(r"-\d{8}$", "", model)]
    names += (name.replace(".", "-") for name in _CLAUDE_NAME.findall(model))
    prices = _KNOWN | settings.prices
    return next((prices[name] for name in names if name in prices), None)


def unpriced(models: Models, settings: ModelsSettings) -> list[str]:
    """Name the models that cost money but have no price, so that no cap applies to them."""
    traits = (model.traits for model in (models.reply, models.background, *models.choices.values()))
    return sorted({each.name for each in traits if each.paid and not price_of(each.name, settings)})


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
