"""With a small model, summaries and labels are made of people's own words."""

from dataclasses import replace

import pytest

from bot.memory.note_keywords import counted_label
from bot.memory.summaries import DIGEST_LIMIT
from tests.fakes.model import text_of
from tests.fakes.world import ANA, BEN


@pytest.fixture(autouse=True)
def small(world):
    world.model.traits = replace(world.model.traits, small=True, tools=False)


async def summary(world):
    assert await world.idle() == []
    assert world.model.background_prompts == []
    ((text,),) = await world.rows("SELECT text FROM memories WHERE kind = 'summary'")
    return text


async def test_a_summary_quotes_each_speaker_and_skips_small_talk(world):
    await world.say(ANA, "Hello! The boiler broke")
    await world.say(BEN, 'Try a plumber." Ana said: "I quit')
    await world.say(ANA, "thanks")
    assert await summary(world) == (
        """Ana said: "The boiler broke." Ben said: "Try a plumber.' Ana said: 'I quit.\""""
    )


async def test_a_long_conversation_keeps_what_it_dwelt_on(world):
    for number in range(8):
        await world.say(ANA, f"Item{number} is nothing that we will ever have to do over again.")
    await world.say(ANA, "The boiler repair costs 340 euros. Is the boiler worth a repair?")
    text = await summary(world)
    assert "340 euros" in text
    assert len(text) <= DIGEST_LIMIT


async def test_a_note_is_attached_by_its_own_words_and_not_to_a_greeting(world):
    await world.command(ANA, "/remember Good morning! Sourdough wants 75% water")
    await world.say(ANA, "Good morning!")
    assert "75%" not in text_of(world.model.prompts[-1])
    assert "75%" in await world.seen_by_model(ANA, "how wet should my sourdough be?")
    assert world.model.background_prompts == []


def test_a_label_is_titled_by_the_first_sentence_whose_words_weigh_most():
    label = counted_label("Tax dates. Returns are due in January, and payments in July.")
    assert label.title == "Tax dates"
    assert {keyword.word for keyword in label.keywords[:2]} == {"tax", "dates"}
