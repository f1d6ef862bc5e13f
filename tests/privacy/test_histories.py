"""The histories pass, and they fail once any of the three promises is broken on purpose."""

from collections import Counter

import pytest

from bot.memory import cascade
from bot.memory.cascade import DeletionCascade
from bot.store import documents, memories, recall, set_aside
from bot.store.audience_filter import IN_AUDIENCE
from tests.privacy.database import memory_database
from tests.privacy.histories import play


async def play_histories(count):
    tally = Counter()
    async with memory_database() as database:
        for seed in range(1, count + 1):
            tally.update(await play(database, seed))
    return tally


async def nothing(*_):
    return []


async def test_nothing_leaks_nothing_returns_and_nothing_else_is_lost():
    tally = await play_histories(40)
    exercised = ("words heard from elsewhere", "deleted", "cuts", "set aside", "edits", "kept")
    exercised += ("documents heard",)
    assert all(tally[what] for what in (*exercised, "decisions heard", "catch-ups")), tally


@pytest.mark.parametrize(
    ("broken", "owner", "name", "mutant"),
    [
        ("leak", memories, "_HEARD", memories._HEARD.replace(IN_AUDIENCE, "TRUE")),
        ("return", DeletionCascade, "cut", lambda *_: None),
        ("return", set_aside, "add", nothing),
        ("loss", cascade, "cut", lambda text, words: cascade.CUT_MARK if words else text),
        ("loss", DeletionCascade, "set_aside", lambda plan, item, *_, **__: plan.delete([item])),
        ("loss", set_aside, "release", nothing),
        ("return", documents, "carried_by", nothing),
        ("loss", recall, "latest_passages", nothing),
    ],
    ids=[
        "no audience filter",
        "no cuts",
        "nothing is set aside",
        "whole replies are cut",
        "repeats are deleted",
        "nothing is released",
        "documents outlive their messages",
        "documents are not searched",
    ],
)
async def test_the_histories_catch_a_broken_product(monkeypatch, broken, owner, name, mutant):
    monkeypatch.setattr(owner, name, mutant)
    with pytest.raises(AssertionError, match=f"^{broken}: "):
        await play_histories(60)
