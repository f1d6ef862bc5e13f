import pytest

from bot.events import Visibility
from tests.fakes.world import ANA, BEN, channel


@pytest.fixture
async def world(world):
    await world.restart(memory={"summary_days": 0})
    await world.say(BEN, "The code freeze starts on the ninth.", channel("eng"))
    await world.say(BEN, "The price freeze starts on the tenth.", channel("sales"))
    await world.say(BEN, "The hiring freeze starts soon.", channel("leads", Visibility.PRIVATE))
    await world.idle()
    return world


async def test_naming_a_channel_keeps_recall_to_it(world):
    seen = await world.seen_by_model(ANA, "When does the freeze start in #Eng?")
    assert "ninth" in seen
    assert "tenth" not in seen


@pytest.mark.parametrize("name", ["#leads", "#nowhere"])
async def test_a_private_channel_is_treated_like_one_that_does_not_exist(world, name):
    seen = await world.seen_by_model(ANA, f"When does the freeze start? I want to tell {name}")
    assert "ninth" in seen
    assert "tenth" in seen
    assert "hiring" not in seen
