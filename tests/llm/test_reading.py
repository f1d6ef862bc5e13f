import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from bot.llm.model import ModelCutOffError, ModelMalformedError
from bot.llm.output_parsing import read_json
from bot.llm.thoughts import ThoughtFilter
from tests.llm.asked import Fact, Facts

quick = settings(derandomize=True, database=None, deadline=None, max_examples=60)
awkward = st.text('{}[]"\\`:, a\n猫', max_size=12)
facts = st.lists(st.fixed_dictionaries({"key": awkward, "value": awkward}), min_size=1, max_size=3)


def without_thoughts(chunks):
    thoughts = ThoughtFilter()
    return "".join(map(thoughts.feed, chunks)) + thoughts.finish()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("<think>a</think>b<think>c</think>d", "bd"),
        ("<think>never finished", ""),
        ("Write `<think>` first.", "Write `<think>` first."),
        ("plan\n</think>\n\nHello", "\n\nHello"),
        ("plan </thought>\nHello", "\nHello"),
        ("plan.</think>Hello", "Hello"),
        ("<thinking>a</think>`</thinking>b<thought>c</thought>", "b"),
        ("Put it between `<think>` and `</think>`.", "Put it between `<think>` and `</think>`."),
        ("```\n<think>a</think>\n```\n<think>b</think>", "```\n<think>a</think>\n```\n"),
        ("It ends with </think>, always.", "It ends with </think>, always."),
        ("1 < 2 <thin", "1 < 2 <thin"),
    ],
)
def test_thoughts_are_dropped_and_all_else_is_kept(text, said):
    assert without_thoughts(text) == said


@quick
@given(st.lists(st.sampled_from(["<think>", "</think>", "<", "think>", "</", "a", " ", "`", "\n"])))
def test_where_the_chunks_are_cut_changes_nothing(chunks):
    text = "".join(chunks)
    assert without_thoughts(chunks) == without_thoughts([text]) == without_thoughts(text)


@quick
@given(facts, st.sampled_from(["", 'Here is "it":', "Use {} or {this}.", "Oh :-{ ```json\n"]))
def test_json_is_found_among_prose(facts, prose):
    text = f"{prose}{json.dumps({'facts': facts})}\n```\nAnything else?"
    assert read_json(text, Facts) == Facts(facts=facts)


@quick
@given(facts, st.data())
def test_no_part_of_cut_off_json_is_read(facts, data):
    text = json.dumps({"facts": facts})
    with pytest.raises(ModelCutOffError):
        read_json("Like {}: " + text[: data.draw(st.integers(1, len(text) - 1))], Facts)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "There are no facts.",
        '{"facts": [{"key": "a"}]}',
        '[{"key": "a"}]',
        '{"facts": [{"key": "a", "value": "b"},]}',
        '{"facts": ' + "[" * 5000 + "]" * 5000 + "}",
    ],
    ids=lambda text: text[:40],
)
def test_another_shape_is_malformed(text):
    with pytest.raises(ModelMalformedError):
        read_json(text, Facts)


class Claims(BaseModel):
    facts: list[Fact]


@quick
@given(facts, st.sampled_from(["{}", "See [1]:\n```json\n{}\n```", '[{{"facts": {}}}]']))
def test_a_list_is_read_without_its_object_or_inside_another(facts, around):
    assert read_json(around.format(json.dumps(facts)), Claims) == Claims(facts=facts)


def test_an_empty_list_and_a_lone_item_are_read_but_no_cut_off_list():
    assert read_json("[]", Claims).facts == []
    assert read_json('{"key": "a", "value": "b"}', Claims).facts == [Fact(key="a", value="b")]
    with pytest.raises(ModelCutOffError):
        read_json('[{"key": "a", "value": "b"}, ', Claims)
