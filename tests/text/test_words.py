import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.text.words import fold, keywords, split


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What’s Ana's dog? I don't know", ["ana", "dog", "know"]),
        ("ＣＡＦÉ Straße Łódź", ["cafe", "strasse", "lodz"]),
        ("東京タワー", ["東京", "東", "京", "タワ", "ワー"]),
        ("서울에", ["서울", "울에", "서"]),
        ("iPhoneが", ["iphone"]),
        ("बिल्ली", ["बिल्ली"]),
    ],
)
def test_keywords(text, expected):
    assert keywords(split(fold(text))) == expected


@given(st.text(), st.text())
def test_a_word_is_the_same_whatever_stands_near_it(one, other):
    assert split(fold(f"{one}\n{other}")) == split(fold(one)) + split(fold(other))
