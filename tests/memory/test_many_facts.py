"""Facts are folded and chosen in linear time, with the results of the plain rule."""

from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.limits.seeding import add_facts
from bot.audience import Reach
from bot.memory.facts import current_facts, same_value
from bot.records import Change, Kind, Memory
from tests.fakes.world import ANA

NOW = datetime(2026, 3, 10, tzinfo=UTC)
VALUES = st.sampled_from(["tea", "Tea", "café", "cafe", "чай"])


@given(st.lists(st.tuples(VALUES, st.sampled_from(Change)), min_size=1))
def test_each_statement_changes_the_values_as_it_says(stated):
    statements = [
        Memory(Kind.FACT, 1, Reach.DM, text, NOW, "likes", change=change, id=number)
        for number, (text, change) in enumerate(stated)
    ]
    current, past = [], []
    for new in statements:
        same = [old for old in current if same_value(old, new)]
        others = [old for old in current if old not in same]
        current, ended = {
            Change.SET: ([new], others),
            Change.ADD: ([*others, new], []),
            Change.DROP: (others, same),
        }[new.change]
        past += ended
    (fact,) = current_facts(statements)
    assert (fact.current, fact.past) == (current, past)


async def test_the_fact_that_is_asked_about_is_chosen_among_thousands(world):
    await add_facts(world, [("locker", "B12"), *((f"key{n}", f"value {n}") for n in range(2000))])
    prompt = await world.seen_by_model(ANA, "which locker is mine?")
    assert "B12" in prompt
    assert "value 1999" in prompt
    assert "value 1000" not in prompt
