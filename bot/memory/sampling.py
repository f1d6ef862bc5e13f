"""Picks the messages that say the most, with no model."""

from collections.abc import Iterable

from bot.records import Message
from bot.text.tracing import notable_words

JUDGED_CHARACTERS = 400


def most_informative_first(messages: Iterable[Message]) -> list[Message]:
    return sorted(
        messages, key=lambda message: -len(notable_words(message.text[:JUDGED_CHARACTERS]))
    )
