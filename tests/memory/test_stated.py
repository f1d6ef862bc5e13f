"""Fact extraction with a small model, here one that thinks that everything lasts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.facts.chats import Chat
from benchmarks.facts.scoring import facts_learned
from bot.memory.small_model.assertions import asserted_clauses
from bot.memory.small_model.extract import MOST_QUESTIONS
from bot.memory.small_model.patterns import plain, read_phrases
from tests.fakes.model import ScriptedModel

STATEMENTS = {
    "Hi! My name is Wren and I love taiyaki.": {"name": "Wren", "likes": "taiyaki"},
    'You can call me "Wren"': {"nickname": "Wren"},
    "hey im 29 and i live in krakow": {"age": "29", "home": "krakow"},
    "I’m Will, I work as a welder": {"name": "Will", "job": "welder"},
    "I'm Dutch": {"background": "Dutch"},
    "I'm vegan, what can I cook?": {"diet": "vegan"},
    "I live in St. Louis and work at Boeing": {"home": "St. Louis", "employer": "Boeing"},
    "My favourite film is Once Upon a Time": {"favourite_film": "Once Upon a Time"},
    "my dog's called Biscuit": {"dog_name": "Biscuit"},
    "I have a dog called Pixel": {"dog_name": "Pixel"},
    "my recital is tomorrow": {"recital_date": "2026-03-11"},
    "I have an exam on Tuesday": {"exam_date": "2026-03-17"},
    "I keep bees": {"about_me": "I keep bees"},
    "I don't drink alcohol": {"about_me": "I don't drink alcohol"},
    "I play drums and Ben hates jazz": {"plays": "drums"},
    "みっちゃんと呼んでください": {"nickname": "みっちゃん"},
    "たい焼きが大好物です": {"favourite_food": "たい焼き"},
    "Soy de Quito y me gusta el ajedrez": {"origin": "Quito", "likes": "el ajedrez"},
}
NO_FACTS = [
    "Do I live in Porto?",
    "I live in Porto?",
    "I don't live in Porto",
    "I used to live in Porto",
    "My mum thinks I live in Berlin and I love opera",
    'She wrote "Hello. I love opera. Bye."',
    "> I live in Porto",
    "```\nI live in Porto\n```",
    "Fix this: I live in Porto",
    "Imagine a world. I live in Porto.",
    "If it works out, I live in Porto",
    "I'm a surgeon, just kidding",
    "In this scene I'm a 300-year-old lich. Answer in one line this time.",
    "I prefer bullet points this time",
    "I love it! I like the second one. I have a question. I'm Done",
    "call me later",
    "I have five apples. How many are left if one goes?",
    "I am Vex, last of the elves.",
    "I love sk-ant-api03-" + "aB3dE6gH9" * 10,
    "彼は寿司が好きです。猫が好きですか？",
]


@pytest.fixture
def model():
    model = ScriptedModel(small=True)
    model.before_fill = lambda shape: {"topic": "hobby"}
    return model


async def learnt(model, *conversations):
    """Return the current facts. A conversation is Ana's one message, or (speaker, text) pairs."""
    said = [[("Ana", one)] if isinstance(one, str) else one for one in conversations]
    facts = await facts_learned(model, Chat("", "", said), lambda usage: None)
    return [(fact.key, fact.value) for fact in facts]


@pytest.mark.parametrize(("message", "facts"), STATEMENTS.items())
async def test_a_statement_becomes_facts(model, message, facts):
    assert dict(await learnt(model, message)) == facts


@pytest.mark.parametrize("message", NO_FACTS)
async def test_what_is_not_sincerely_stated_is_no_fact(model, message):
    assert await learnt(model, message) == []


async def test_a_move_replaces_and_languages_add_up(model):
    facts = await learnt(
        model, "I live in Porto. I speak Dutch", "I've moved to Ghent. I also speak French"
    )
    assert facts == [("home", "Ghent"), ("languages", "Dutch"), ("languages", "French")]


@pytest.mark.parametrize("apart", [True, False])
@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        ("I enjoy running", "I can't stand running any more", [("dislikes", "running")]),
        ("I play chess and go", "I no longer play chess", [("plays", "go")]),
        ("I drive a blue Fiat", "I sold my Fiat", []),
        ("I have two cats", "I have three cats", [("about_me", "I have three cats")]),
        ("I like cola", "I've gone off cola", []),
        ("I'm married", "I'm not married", []),
        ("I love Porto", "I left Porto", [("likes", "Porto")]),
    ],
)
async def test_a_fact_can_end(model, before, after, left, apart):
    assert await learnt(model, *([before, after] if apart else [f"{before}. {after}"])) == left


async def test_nobody_ends_the_fact_of_another(model):
    said = [("Ana", "I love jazz"), ("Ben", "I hate jazz")]
    assert await learnt(model, said, said[1:]) == [("likes", "jazz"), ("dislikes", "jazz")]


async def test_role_play_lasts_for_everyone_until_it_is_left(model):
    said = [
        ("Ana", "Let's roleplay!"),
        ("Ben", "My name is Thrain"),
        ("Ben", "OOC: I live in Leeds"),
    ]
    assert await learnt(model, said) == [("home", "Leeds")]


async def test_what_was_announced_as_pasted_is_not_the_writers_own(model):
    said = [("Ana", "is this a scam?"), ("bot", "Show me."), ("Ana", "Dear, I live in Abidjan")]
    assert await learnt(model, said) == []


async def test_a_joke_can_be_taken_back(model):
    assert await learnt(model, [("Ana", "I'm a pilot"), ("bot", "Really?"), ("Ana", "jk")]) == []


@pytest.mark.parametrize(("answer", "facts"), [("Wren", [("nickname", "Wren")]), ("Guess", [])])
async def test_a_short_answer_is_read_with_its_question(model, answer, facts):
    said = [("Ana", "hi"), ("bot", "I love puns. What should I call you?"), ("Ana", answer)]
    assert await learnt(model, said) == facts


async def test_the_model_is_asked_only_about_what_is_in_doubt(model):
    model.before_fill = lambda shape: {"topic": "mood"}
    facts = await learnt(model, "Thanks! What is a quasar? I live in Ghent. I have a hunch.")
    assert facts == [("home", "Ghent")]
    assert [prompt.lines[-1].text for prompt in model.background_prompts] == ["I have a hunch"]


async def test_a_flood_costs_a_bounded_number_of_calls(model):
    await learnt(model, " ".join(f"I keep {number} bees." for number in range(100)))
    assert len(model.background_prompts) == MOST_QUESTIONS


WORDS = " ".join([*STATEMENTS, *NO_FACTS]).split()


@given(st.lists(st.sampled_from([*WORDS, *STATEMENTS]) | st.text(max_size=3), max_size=8))
def test_a_value_is_a_stretch_of_its_clause(parts):
    message = " ".join(parts)
    for clause in asserted_clauses(message):
        for statement in read_phrases(plain(clause)):
            assert statement.value in clause


@given(
    st.sampled_from([one for one in STATEMENTS if '"' not in one]),
    st.sampled_from(['He typed "{}" twice', "> {}", "```{}```", "Translate this. {}", "Ben: {}"]),
)
def test_no_statement_survives_being_quoted(statement, frame):
    clauses = asserted_clauses(frame.format(statement))
    assert [found for clause in clauses for found in read_phrases(plain(clause))] == []
