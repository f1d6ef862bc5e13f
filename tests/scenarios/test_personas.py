"""Instructions and examples."""

import sys
from types import ModuleType

import pytest
from pydantic import ValidationError

from bot.errors import InputError
from tests.fakes.world import ADMIN, ANA, channel

SENTIMENT = [
    {"role": "user", "content": "I loved it"},
    {"role": "assistant", "content": "positive"},
]


@pytest.fixture
def seeds(monkeypatch):
    monkeypatch.setitem(sys.modules, "seeds", module := ModuleType("seeds"))
    return module


def from_function(world):
    return world.restart(personas={"default": {"examples_from": "seeds:examples"}})


async def test_a_function_seeds_an_empty_conversation_once_and_never_one_under_way(world, seeds):
    calls = []
    seeds.examples = lambda name: calls.append(name) or SENTIMENT
    await from_function(world)
    await world.say(ANA, "It was dreadful")
    await world.restart()
    await world.say(ANA, "It was fine")
    assert calls == ["default"]
    assert [(line.role, line.text) for line in world.model.prompts[-1].lines[:3]] == [
        ("user", "I loved it"),
        ("assistant", "positive"),
        ("user", "It was dreadful"),
    ]

    await world.idle()
    await world.say(ANA, "And now?")
    assert len(calls) == 2


async def test_a_function_may_be_async_and_take_nothing(world, seeds):
    async def examples():
        return ["I loved it", "positive"]

    seeds.examples = examples
    await from_function(world)
    assert "I loved it" in await world.seen_by_model(ANA, "hello")


@pytest.mark.parametrize(
    ("function", "told"),
    [
        (lambda: ["alone"], "come in pairs"),
        (lambda: 1 / 0, "ZeroDivisionError"),
        (lambda: None, "a list"),
    ],
)
async def test_a_faulty_function_is_named_and_the_message_still_answered(
    world, seeds, function, told
):
    seeds.examples = function
    await from_function(world)
    exchange = await world.say(ANA, "hello")
    assert told in exchange.remarks
    assert exchange.reply


async def test_faults_in_the_config_are_found_at_the_start(world):
    with pytest.raises(InputError, match="beside the config file"):
        await world.restart(personas={"default": {"examples_from": "no_such_module:examples"}})
    with pytest.raises(ValidationError, match="but there are 3"):
        await world.restart(personas={"default": {"examples": ["a", "b", "c"]}})
    with pytest.raises(ValidationError, match="example 1 must be the user's"):
        await world.restart(personas={"default": {"examples": SENTIMENT[::-1]}})


async def test_an_admin_edits_a_persona_in_a_form_and_gives_it_to_one_channel(world):
    form = (await world.run(ADMIN, "/wellkept persona sea dog")).form
    odd = await world.run(ADMIN, form.command, instructions="Be a pirate.", examples="User: hi")
    assert "come in pairs" in odd.text
    await world.run(
        ADMIN, form.command, instructions="Be a pirate.", examples="user: hi\r\nBot: Arr,\nmatey"
    )
    await world.run(ADMIN, '/wellkept channel persona="sea dog"', channel("deck"))

    seen = await world.seen_by_model(ANA, "hello", channel("deck"))
    assert "Be a pirate." in seen
    assert "Arr,\nmatey" in seen
    assert "pirate" not in await world.seen_by_model(ANA, "hello")
    await world.run(ADMIN, "/wellkept persona sea dog use=yes")
    assert "pirate" in await world.seen_by_model(ANA, "hello")


async def test_where_a_deleted_persona_was_used_the_usual_one_returns(world):
    await world.restart(personas={"default": {"instructions": "Be a librarian."}})
    await world.run(ADMIN, '/wellkept persona pirate instructions="Be a pirate." use=on')
    await world.run(ADMIN, "/wellkept channel persona=pirate")
    assert "Deleted" in await world.command(ADMIN, "/wellkept persona pirate reset=on")
    assert "Be a librarian." in await world.seen_by_model(ANA, "hello")
    assert "no persona named" in await world.command(ADMIN, "/wellkept persona pirate reset=on")


async def test_a_persona_that_left_the_config_does_not_lock_its_channel(world):
    await world.restart(personas={"pirate": {"instructions": "Be a pirate."}})
    await world.run(ADMIN, "/wellkept channel persona=pirate")
    await world.restart(personas={})
    assert "Mode: **off**" in await world.command(ADMIN, "/wellkept channel off")


async def test_without_a_form_the_hint_names_the_persona_that_was_asked_for(world):
    hint = (await world.command(ADMIN, "/wellkept persona sea dog")).split("`")[-2]
    assert "Saved the persona **sea dog**" in await world.command(ADMIN, hint)
