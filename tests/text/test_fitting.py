import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.text.passages import passage, size

WORDS = st.lists(st.sampled_from(["safe", " ", ". ", "\n", "東京", "。", "x" * 90])).map("".join)


@given(st.text() | WORDS, st.integers(1, 20), st.integers(-5, 400))
def test_a_passage_fits_and_is_quoted_exactly(text, repeats, room):
    text = text.replace("…", "") * repeats
    cut = passage(text, "safe", room)
    assert size(cut) <= max(room, 0)
    assert all(part.strip() in text for part in cut.split("…"))


@pytest.mark.parametrize("padding", ["Nothing much happened. ", "and so on ", "特に何もない。"])
def test_a_long_text_is_cut_round_what_matters(padding):
    text = f"{padding * 200}The safe combination is 4471. {padding * 200}"
    cut = passage(text, "what is my safe combination?", 200)
    assert "The safe combination is 4471." in cut
    assert cut[0] == cut[-1] == "…"


def test_with_nothing_in_common_the_start_is_kept():
    assert passage("One. Two. Three. " * 20, "bees", 40).startswith("One. Two. Three. One.")
