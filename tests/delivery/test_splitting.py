import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from adapters.delivery.splitting import split

FRAGMENTS = ["\n", "\n\n", "\n```\n", "\n```py\n", "\n````\n", "\n~~~\n", "`", "```", "`" * 90]
FRAGMENTS += ["a ", "word", "B" * 70, ". ", "東京。", "e\u0301", "👩\u200d🚀", "\r\n"]
markdown = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map("".join)
limits = st.integers(80, 300)
quick = settings(max_examples=300)


def words(text):
    return re.sub(r"[\s`~\u200b]|py", "", text)


def is_balanced(part):
    """A parser that we did not write must find a paragraph added at the end outside any fence."""
    return MarkdownIt().parse(part + "\n\nend")[-1].type == "paragraph_close"


@quick
@given(markdown, limits)
def test_parts_fit_balance_and_lose_nothing(text, limit):
    parts = split(text, limit)
    assert all(part.strip() and len(part) <= limit for part in parts)
    assert all(is_balanced(part) for part in parts)
    assert words("".join(parts)) == words(text)


@quick
@given(st.text(st.characters(exclude_characters="`~"), max_size=600), limits)
def test_any_prose_survives(text, limit):
    parts = split(text, limit)
    assert all(len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_short_reply_is_left_as_it_is():
    text = "Try this:\n\n1. Run\n   ```sh\n   make\n\n   ```\n\nDone."
    assert split(text, 2000) == [text]
    assert split("x" * 2000, 2000) == ["x" * 2000]
    assert split(" \n", 2000) == []


def test_a_long_code_block_is_reopened_in_its_language_with_every_line_intact():
    lines = [f"    total += {number}" for number in range(300)]
    parts = split("\n".join(["```python", *lines, "```"]), 2000)
    assert len(parts) == 3
    assert all(part.startswith("```python\n") and part.endswith("\n```") for part in parts)
    assert [line for part in parts for line in part.split("\n")[1:-1]] == lines


@pytest.mark.parametrize("fence", ["```" + "x" * 1987, "`" * 1990, "```\n" + "x" * 1990])
def test_a_fence_line_nearly_as_long_as_a_message(fence):
    text = f"Look:\n{fence}\nprint(1)\nprint(2)\n{'`' * 1990}\nBye"
    parts = split(text, 2000)
    assert len(parts) <= 3
    assert all(len(part) <= 2000 and is_balanced(part) for part in parts)
    assert words("".join(parts)) == words(text)


def test_a_code_block_that_fits_in_a_message_moves_there_whole():
    code = "```\n" + "line\n" * 200 + "```"
    assert split("word " * 300 + "\n" + code, 2000)[1] == code


def test_a_fence_still_being_written_is_closed():
    assert split("```py\nx = 1", 2000) == ["```py\nx = 1\n```"]


def test_prose_is_cut_between_paragraphs_and_never_inside_a_letter():
    assert split("a " * 30 + "\n\n" + "b " * 30, 100) == [("a " * 30).strip(), ("b " * 30).strip()]
    assert all(part.startswith("e") for part in split("e\u0301" * 200, 101))
