"""What a small model is shown."""

from dataclasses import replace

import pytest

from bot.chat.small_model.fact_answers import CANNOT_CHANGE, NOT_TOLD
from tests.fakes.world import ANA, BEN


@pytest.fixture(autouse=True)
async def acquainted(world):
    world.model.traits = replace(world.model.traits, small=True, tools=False)
    await world.say(ANA, "My name is Wren. I love taiyaki. I live in Ghent. My cat is called Miso.")
    await world.say(ANA, "The plumber quoted 340 euros for the boiler")
    await world.idle()
    world.clock.advance(days=3)


async def rehearsed(world, message, speaker=ANA):
    await world.say(speaker, message)
    *_, asked, answer, last = world.model.prompts[-1].lines
    return answer.text if asked == last else None


@pytest.mark.parametrize(
    ("message", "answer"),
    [
        ("What is my name?", "Your name is Wren."),
        ("Hi again! who am i", "Your name is Wren."),
        ("Do you remember what I'm called?", "Your name is Wren."),
        ("What food do I love?", "You love taiyaki."),
        ("whats my favorite food", "You love taiyaki."),
        ("What's my name, and where do I live?", "Your name is Wren. You live in Ghent."),
        ("What is my cat called?", "Your cat's name is Miso."),
        ("What is my dog's name?", NOT_TOLD),
        ("What do I do for a living?", NOT_TOLD),
        ("What's your name?", "I'm Wellkept."),
        ("Did you delete my address?", CANNOT_CHANGE),
        ("Good morning!", None),
        ("Where does my sister live?", None),
        ("What should I see where I live?", None),
        ("What is my plumber's quote?", None),
        ("What is wrong with my code?", None),
        ("Can you delete that comma from the sentence?", None),
    ],
)
async def test_only_a_certain_answer_is_rehearsed(world, message, answer):
    assert await rehearsed(world, message) == answer
    assert world.model.prompts[-1].copying == bool(answer)


async def test_a_correction_counts_before_it_is_archived(world):
    await world.say(ANA, "I moved to Porto")
    assert await rehearsed(world, "Where do I live?") == "You live in Porto."


async def test_one_person_is_not_given_the_name_of_another(world):
    await world.say(ANA, "hello")
    assert await rehearsed(world, "Where do I live?", BEN) != "You live in Ghent."
    assert any("Ana's home: Ghent." in line.text for line in world.model.prompts[-1].lines)


@pytest.mark.parametrize(("speaker", "who"), [(ANA, "you"), (BEN, "Ana")])
async def test_a_recalled_line_keeps_its_date_and_speaker(world, speaker, who):
    seen = await world.seen_by_model(speaker, "What did the plumber quote for the boiler?")
    assert f'On 10 March 2026, {who} said: "The plumber quoted 340 euros' in seen


async def test_why_names_only_what_the_short_prompt_had(world):
    await world.run(ANA, "/remember The cat flap needs a new magnet")
    assert "magnet" not in await world.seen_by_model(ANA, "What is my cat called?")
    assert "magnet" not in await world.command(ANA, "/memory why")
    assert "magnet" in await world.seen_by_model(ANA, "Mend the cat flap how?")
    assert "magnet" in await world.command(ANA, "/memory why")


async def test_only_the_best_few_recalled_lines_are_shown(world):
    for room in ("attic", "cellar", "garage", "hall", "porch", "study", "loft"):
        await world.say(ANA, f"The electrician quoted {len(room)}00 euros for the {room}")
        await world.idle()
        world.clock.advance(days=3)
    seen = await world.seen_by_model(ANA, "What did the electrician quote for the garage?")
    assert 'said: "The electrician quoted 600 euros for the garage' in seen
    assert 1 < seen.count('said: "The electrician quoted') <= 4
