"""Generates a history of any length from LoCoMo's few thousand messages."""

import random
from datetime import timedelta
from itertools import count, islice

from benchmarks.recall.histories import History, crowded
from bot.records import Message

_NEW_WORD_RATE = 0.3


def filler(histories: list[History], length: int) -> list[Message]:
    """Repeat the messages, each time a day earlier.

    Three repeats in ten gain an invented word, since a real history's vocabulary keeps growing.
    """
    rng = random.Random(0)
    originals = [message for history in histories for message in history.messages]
    repeats = ((lap, message) for lap in count() for message in originals)
    return [
        message._replace(
            post_id=str(number),
            conversation_id=message.conversation_id + lap,
            sent_at=message.sent_at - timedelta(lap),
            text=message.text + (_new_word(rng) if lap else ""),
        )
        for number, (lap, message) in enumerate(islice(repeats, length), 1)
    ]


def buried(history: History, histories: list[History], depth: int) -> History:
    """Append `depth` messages from the other histories, under different speaker names."""
    others = filler([other for other in histories if other is not history], depth)
    strangers = [
        message._replace(author="Namesake") if message.author in history.people else message
        for message in others
    ]
    return crowded(history, History("", strangers))


def _new_word(rng: random.Random) -> str:
    if rng.random() > _NEW_WORD_RATE:
        return ""
    return " " + "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))
