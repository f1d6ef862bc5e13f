"""The checks on what a large model claims."""

import pytest

from benchmarks.facts.chats import Chat
from benchmarks.facts.scoring import facts_learned
from tests.fakes.model import ScriptedModel


async def values(claim, *said):
    model = ScriptedModel()
    model.learns(*claim)
    facts = await facts_learned(model, Chat("", "", [list(said)]), lambda usage: None)
    return [fact.value for fact in facts]


async def test_a_value_may_not_carry_a_word_from_another_persons_message():
    said = ("Ben", "My locker word is quillfish"), ("Ana", "I keep bees")
    assert await values(("I keep bees", "hobby", "bees and quillfish"), *said) == []
    assert await values(("I keep bees", "hobby", "bees, in hives"), *said) == ["bees, in hives"]


async def test_a_value_may_use_the_question_that_it_answers():
    said = ("Ana", "hi"), ("bot", "Which tea do you like?"), ("Ana", "Sencha"), ("Ben", "tea!")
    assert await values(("Sencha", "likes", "sencha tea"), *said) == ["sencha tea"]


async def test_a_date_is_not_taken_for_a_borrowed_word():
    said = ("Ana", "2026 is busy"), ("Ana", "my recital is tomorrow")
    assert await values(("recital is tomorrow", "recital", "2026-03-11"), *said) == ["2026-03-11"]


async def test_a_block_quote_is_not_the_writers_own():
    assert await values(("I keep bees", "hobby", "bees"), ("Ana", "> I keep bees\nWho?")) == []


@pytest.mark.parametrize("value", ["Tartu", "tartu", "peanut allergy"])
async def test_a_forwarded_line_gives_no_fact_whatever_the_model_quotes(value):
    forward = "Big news!\n> I live in Tartu.\n> I am allergic to peanuts."
    assert await values(("Big news", "about", value), ("Ana", forward)) == []
    assert await values(("Big news", "about", value), ("Ana", forward.replace("> ", ""))) == [value]


@pytest.mark.parametrize("quote", ["we got a puppy", "Pixel"])
async def test_a_value_may_rest_on_several_of_its_subjects_messages(quote):
    said = ("Ana", "we got a puppy"), ("bot", "What's her name?"), ("Ana", "Pixel")
    assert await values((quote, "pets", "puppy named Pixel"), *said) == ["puppy named Pixel"]


@pytest.mark.parametrize(
    ("text", "value", "kept"),
    [
        ("first day at the new job", "Boeing", False),
        ("first day at the new job", "engineer at Boeing", False),
        ("first day at boeing", "Boeing", True),
        ("Я живу в Москве", "Москва", True),
        ("I never eat meat", "vegetarian", True),
        ("my birthday is 3/3", "March 3", True),
    ],
)
async def test_a_name_must_have_been_said(text, value, kept):
    assert await values((text, "about", value), ("Ana", text)) == [value] * kept
