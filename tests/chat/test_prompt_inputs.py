from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from bot.audience import Reach
from bot.chat.prompt_inputs import trimmed
from bot.records import Message


def history(lengths):
    now = datetime.now(UTC)
    return [
        Message(at, 1, 1, Reach.DM, "", 1, "Ana", "x" * size, now)
        for at, size in enumerate(lengths)
    ]


@given(st.lists(st.integers(1, 3000), min_size=1))
def test_a_trimmed_history_fits_and_ends_with_the_last_message(lengths):
    kept = trimmed(history(lengths), 1000)
    assert sum(len(message.text) for message in kept) <= 1000
    assert kept[-1].id == len(lengths) - 1


def test_a_growing_history_is_trimmed_in_large_steps():
    starts = {trimmed(history([10] * count), 1000)[0].id for count in range(1, 300)}
    assert starts == {0, 50, 100, 150, 200}
