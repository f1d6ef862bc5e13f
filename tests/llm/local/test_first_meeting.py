"""A newcomer with no key: the real local model, and a restart between telling and asking."""

import pytest

from tests.fakes.world import ANA, dm
from tests.llm.local.downloaded import downloaded

SMALL = {"name": "HuggingFaceTB/SmolLM2-360M-Instruct", "context_tokens": 2048}


@pytest.fixture
async def model():
    async with downloaded(SMALL) as models:
        yield models.reply


async def test_it_knows_a_name_and_a_liking_after_a_restart(world, model):
    async def run(*lines):
        await world.restart()
        replies = [(await world.say(ANA, line, dm(ANA))).reply for line in lines]
        assert await world.idle() == []
        return replies

    world.model = model
    await run("My name is Wren.")
    await run("I love taiyaki.")
    greeting, name, food = await run("Hello!", "What is my name?", "What food do I love?")

    assert "taiyaki" not in greeting.lower()
    assert "Wren" in name
    assert "my name" not in name.lower()
    assert "taiyaki" in food.lower()
