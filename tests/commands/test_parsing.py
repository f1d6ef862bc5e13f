import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.declaration import Parameter, ValueType
from bot.commands.parsing import read_arguments, typed_values
from bot.errors import InputError

PARAMETERS = (
    Parameter("key", "", positional=True, required=True, limit=10),
    Parameter("value", "", positional=True),
    Parameter("add", "", ValueType.SWITCH),
    Parameter("page", "", ValueType.INTEGER, limit=9),
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("tea earl  grey", {"key": "tea", "value": "earl  grey"}),
        ('"best tea" “earl grey”', {"key": "best tea", "value": "earl grey"}),
        ("value=‘it’s fine’ KEY=tea", {"key": "tea", "value": "it’s fine"}),
        (
            "tea it's a=b, add=no really add=on",
            {"key": "tea", "value": "it's a=b, add=no really", "add": "on"},
        ),
        ('tea "one" or "two"', {"key": "tea", "value": '"one" or "two"'}),
        ('tea "never closed', {"key": "tea", "value": '"never closed'}),
        ('key=tea value="say \\"hi\\" twice"', {"key": "tea", "value": 'say "hi" twice'}),
        ("tea line one\nline two", {"key": "tea", "value": "line one\nline two"}),
        ('value="" tea', {"key": "tea", "value": ""}),
    ],
)
def test_reading(text, expected):
    assert read_arguments(text, PARAMETERS) == expected


def test_a_stray_word_is_named():
    with pytest.raises(InputError, match='"grey"'):
        read_arguments("key=tea value=earl grey", PARAMETERS)


@pytest.mark.parametrize(
    ("given_values", "told"),
    [
        ({}, 'need a value for "key"'),
        ({"key": "x" * 11}, "limit is 10"),
        ({"key": "k", "add": "maybe"}, "on or off"),
        ({"key": "k", "page": "²"}, "from 1 to 9"),
    ],
)
def test_checking(given_values, told):
    with pytest.raises(InputError, match=told):
        typed_values(given_values, PARAMETERS)


VALUES = st.text(st.characters(exclude_characters="\\”“»」"))


@given(VALUES, VALUES)
def test_any_quoted_values_come_back_whole(key, value):
    line = " ".join(
        f'{name}="{text}"'
        for name, text in {"value": value, "key": key}.items()
        for text in [text.replace('"', '\\"')]
    )
    assert read_arguments(line, PARAMETERS) == {"key": key, "value": value}


@given(st.text("ab=\"'“” \nkey"))
def test_anything_is_read_or_refused_clearly(text):
    try:
        found = read_arguments(text, PARAMETERS)
    except InputError:
        return
    assert all(value in text for value in found.values())
