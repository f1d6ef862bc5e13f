"""The checks on what a large model claims."""

from benchmarks.facts.chats import Chat
from benchmarks.facts.scoring import facts_learned
from tests.fakes.model import ScriptedModel


async def values(claim, *said):
    model = ScriptedModel()
    model.learns(*claim)
    facts = await facts_learned(model, Chat("", "", [list(said)]), lambda usage: None)
    return [fact.value for fact in facts]


async def test_a_value_may_not_carry_a_word_from_another_message():
    said = ("Ana", "My locker word is quillfish"), ("Ana", "I keep bees")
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
