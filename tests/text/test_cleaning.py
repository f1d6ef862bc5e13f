from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.text.cleaning import escape_error, excerpt, one_line
from bot.text.quoting import quoted


@given(st.text("ab_*`[]()<>&#;!\\~|+-. 1", min_size=1))
def test_an_excerpt_renders_as_the_text_itself(text):
    (inline,) = MarkdownIt().enable("strikethrough").parseInline(excerpt(text, 1000))
    assert {child.type for child in inline.children} <= {"text"}
    assert "".join(child.content for child in inline.children) == one_line(text)


@given(st.lists(st.sampled_from(["<", "/", " ", "note", "NOTE", ">", '"', "\n"])).map("".join))
def test_quoted_text_cannot_end_its_quote(text):
    assert quoted("note", text, title=text).lower().replace(" ", "").count("</note>") == 1


@given(st.text("ab_*`[]()<>&#;!\\~|/= "))
def test_an_error_keeps_its_code_and_what_it_quotes_has_no_other_markup(text):
    escaped = escape_error(f'There is no "{text}". Check `since`.')
    (inline,) = MarkdownIt().enable("strikethrough").parseInline(escaped)
    assert {child.type for child in inline.children} <= {"text", "code_inline"}
    assert [child.content for child in inline.children[-2:]] == ["since", "."]
