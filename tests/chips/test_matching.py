import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chips.matching import Matcher
from bot.records import Chip, Logic

TABLE = {
    "John": (
        ["John's here", "(John)", "**John**", "_John_", "Johnさん", "John"],
        ["Johnny", "john", "JOHN", "John2", "John_Smith", "Big_John", "Johné"],
    ),
    "John Doe": (["John Doe.", "John  Doe", "John\nDoe"], ["John Doer", "JohnDoe", "John, Doe"]),
    "C++": (["I write C++."], ["C+", "ABC++"]),
    "#ops": (["see #ops"], ["#opsec", "ops"]),
    "東京": (["明日東京へ行く"], ["東 京"]),
    "서울": (["서울에 가요"], ["서 울"]),
    "Мир": (["Это Мир!"], ["Мираж", "мир"]),
    "राम": (["राम आया"], ["रामायण"]),
    "Zoë": (["Zoë", unicodedata.normalize("NFD", "Zoë")], ["Zoe"]),
    "Zoe": (["Zoe"], [unicodedata.normalize("NFD", "Zoë")]),
    "R&D": (["our R&D team"], ["R&Ds"]),
    "O'Neil": (["O’Neil", "O'Neil"], ["O'Neill"]),
}


def fires(keyword, text, **options):
    return bool(Matcher([Chip(1, "name", "content", (keyword,), **options)]).match(text))


@pytest.mark.parametrize("keyword", TABLE)
def test_whole_words_in_every_script(keyword):
    firing, silent = TABLE[keyword]
    assert [text for text in firing + silent if fires(keyword, text)] == firing


def test_chips_come_once_each_in_the_order_of_the_text():
    keywords = [("Doe",), ("John Doe", "John"), ("JOHN",)]
    chips = [
        Chip(1, "", "", words, ignore_case=at == 2, id=at) for at, words in enumerate(keywords)
    ]
    found = Matcher(chips).match("John Doe, John")
    assert [(chip.id, word) for chip, word in found] == [(1, "John"), (2, "JOHN"), (0, "Doe")]


WORDS = st.text("abcXYZéж019", min_size=1, max_size=6)


@given(st.lists(WORDS), WORDS)
def test_a_word_fires_exactly_when_it_stands_alone(words, keyword):
    assert fires(keyword, " ".join(words)) is (keyword in words)


@given(st.text(), st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), st.text())
def test_any_keyword_fires_between_spaces(before, keyword, after):
    assert fires(keyword, f"{before} {keyword} {after}")


@pytest.mark.parametrize(
    ("logic", "firing"),
    [("any", [1, 2]), ("all", [2]), ("none", [0]), ("not_all", [0, 1])],
)
def test_secondary_keywords(logic, firing):
    texts = ["John's redder car", "John's red car", "John's RED, old car"]
    options = {"secondary": ("red", "old car"), "logic": Logic(logic), "ignore_case": True}
    assert [at for at, text in enumerate(texts) if fires("John", text, **options)] == firing


PHRASES = st.text("aA b", max_size=4)


@given(st.lists(st.tuples(st.integers(0, 3), st.none() | st.lists(PHRASES))), st.text("aA b"))
def test_a_matcher_kept_up_to_date_agrees_with_a_new_one(changes, text):
    matcher = Matcher()
    for chip_id, keywords in changes:
        if keywords is None:
            matcher.remove(chip_id)
        else:
            matcher.put(Chip(1, "", "", tuple(keywords), id=chip_id))
    assert matcher.match(text) == Matcher(matcher.chips.values()).match(text)
