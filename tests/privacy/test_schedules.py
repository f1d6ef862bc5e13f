"""The promises hold with reminders and digests too, and the histories notice a missing guard."""

from collections import Counter

import pytest

from bot.memory import forgetting
from bot.operations.digests import Digests
from tests.privacy.database import memory_database
from tests.privacy.histories import play
from tests.privacy.schedule_rules import CommunityWithSchedules
from tests.privacy.test_histories import nothing


async def play_histories(count):
    tally = Counter()
    async with memory_database() as database:
        for seed in range(1, count + 1):
            tally.update(await play(database, seed, kind=CommunityWithSchedules))
    return tally


async def test_reminders_and_digests_leak_nothing_and_are_not_lost():
    tally = await play_histories(10)
    assert all(tally[what] for what in ("reminders sent", "digests sent", "channels closed")), tally


@pytest.mark.parametrize(
    ("broken", "owner", "name"),
    [("leak", Digests, "_refresh_channels"), ("return", forgetting, "cut_from_reminders")],
    ids=["digests trust what was last heard", "forgotten values stay in reminders"],
)
async def test_the_histories_catch_a_missing_guard(monkeypatch, broken, owner, name):
    monkeypatch.setattr(owner, name, nothing)
    with pytest.raises(AssertionError, match=f"^{broken}: "):
        await play_histories(60)
