"""Nothing private leaves without a press, no result writes to memory, and each guard is needed."""

from collections import Counter

import pytest

from bot.chat import outside_turn, tools
from bot.chat.tools import Toolbox
from bot.operations.actor import Actor
from bot.store import outside_tools
from tests.privacy.database import memory_database
from tests.privacy.histories import play
from tests.privacy.smuggler import with_outside_tools


async def play_histories(count):
    tally = Counter()
    async with memory_database() as database, with_outside_tools() as variant:
        for seed in range(1, count + 1):
            tally.update(await play(database, seed, **variant))
    return tally


async def always(*_):
    return True


async def all_of(_session, ids):
    return set(ids)


async def none_of(*_):
    return set()


async def test_nothing_private_leaves_without_a_press_and_no_result_writes():
    tally = await play_histories(8)
    exercised = ("words sent at once", "private words held", "turns with the web", "presses")
    assert all(tally[what] for what in (*exercised, "orders refused")), tally


@pytest.mark.parametrize(
    ("broken", "owner", "name", "mutant"),
    [
        ("leak", outside_turn, "is_public_only", always),
        ("leak", outside_tools, "public_only_among", all_of),
        ("leak", tools, "Actor", lambda visit, private, public_only=False: Actor(visit, private)),
        ("write", Toolbox, "has_read_outside", False),
        ("write", outside_tools, "with_results_among", none_of),
    ],
    ids=[
        "every turn counts as public",
        "earlier replies count as public",
        "private memory is read beside the web",
        "writes follow a result",
        "results are archived",
    ],
)
async def test_the_histories_catch_a_missing_guard(monkeypatch, broken, owner, name, mutant):
    monkeypatch.setattr(owner, name, mutant)
    with pytest.raises(AssertionError, match=f"^{broken}: "):
        await play_histories(60)
