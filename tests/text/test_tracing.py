import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.text.tracing import CUT_MARK, Edit, cut, notable_words, sentences, value_words, word_forms

TEXTS = st.text(st.sampled_from("abAB 1.!\n猫。é"), max_size=60)


@given(TEXTS)
def test_sentences_hold_every_visible_character(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())


@given(TEXTS, TEXTS)
def test_a_cut_takes_the_words_and_leaves_each_other_sentence(text, forgotten):
    words = notable_words(forgotten)
    after = cut(text, words)
    assert not words & word_forms(after.replace(CUT_MARK, " "))
    assert all(part in after for part in sentences(text) if not words & word_forms(part))


@given(TEXTS)
def test_a_value_is_found_in_itself(value):
    assert value_words(value) <= word_forms(f"so: {value} ")


@pytest.mark.parametrize(
    ("old", "new", "removed"),
    [
        ("my bakrey", "my bakery", set()),
        ("teh end is the end", "the end is the end", set()),
        ("I definately agree", "I definitely agree", set()),
        ("thanks alot", "thanks a lot", set()),
        ("Hello there", "hello there!", set()),
        ("code 4411", "code 4417", {"4411"}),
        ("on monday", "on sunday", {"monday"}),
        ("cats and dogs", "cats", {"and", "dog", "dogs"}),
    ],
)
def test_a_mended_spelling_takes_out_nothing(old, new, removed):
    assert Edit.between(old, new).removed == removed
