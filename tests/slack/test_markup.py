import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.slack.blocks import messages
from adapters.slack.mrkdwn import escape_mentions, to_mrkdwn, to_plain, trim_partial_mention
from adapters.slack.plain_text import plain_text, without_opening_mention
from bot.answers import Action, Answer, Item
from tests.fakes.slack_rules import PING, check_message

quick = settings(max_examples=200, derandomize=True, deadline=None)
FRAGMENTS = [
    *("<", ">", "!", "@", "\\", "|", "`", "```", "*", "**", "_", "[", "](", ")", "\n", " ", "&"),
    *("&lt;", "&#64;", "here", "channel", "everyone", "subteam^S1", "UANA", "https://a.example/"),
    *("<!", "<@", "<!channel>", "<@UANA>", "- ", "> ", "# ", "|a|b|\n|-|-|\n", "東京"),
]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("R&amp;D &lt;3 &amp;lt;", "R&D <3 &lt;"),
        ("ask <@UANA> or <@UGONE|old> or <@UWHO>", "ask @Ana or @old or @someone"),
        ("see <#C1|ops>, <#CGENERAL|> and <#CSECRET>", "see #ops, #general and #channel"),
        ("<!here> <!subteam^S1|@devs> <!subteam^S2>", "@here @devs @group"),
        ("<!date^1392734382^{date}|Feb 18, 2014>", "Feb 18, 2014"),
        ("<https://a.example/?x=1&amp;y=2>", "https://a.example/?x=1&y=2"),
        ("<http://a.example|a.example> <mailto:a@b.c|a@b.c>", "a.example a@b.c"),
        ("<https://a.example|the docs>", "the docs (https://a.example)"),
        ("&lt;@UANA&gt; and <b>", "<@UANA> and <b>"),
    ],
)
def test_incoming_markup_reads_as_its_writer_saw_it(markup, text):
    assert plain_text(markup, {"UANA": "Ana", "CGENERAL": "general"}) == text


@quick
@given(hostile | st.text())
def test_whatever_somebody_types_arrives_unchanged(typed):
    assert plain_text(html.escape(typed, quote=False), {}) == typed


def test_only_an_opening_mention_is_dropped():
    assert without_opening_mention(" <@UBOT>: hi <@UBOT>", "UBOT") == "hi <@UBOT>"
    assert without_opening_mention("<@UBOT2> hi", "UBOT") == "<@UBOT2> hi"


@pytest.mark.parametrize(
    ("markdown", "mrkdwn"),
    [
        ("**bold** *italic* ~~gone~~ `a<b`", "*bold* _italic_ ~gone~ `a&lt;b`"),
        ("# Title\nR&D", "*Title*\n\nR&amp;D"),
        ("- a\n  - b\n\n3. c", "• a\n    • b\n\n3. c"),
        ("> quoted\n> twice", "> quoted\n> twice"),
        ("[docs](https://a.example/?a=1&b=2)", "<https://a.example/?a=1&amp;b=2|docs>"),
        ("[hey](!channel)", "hey"),
        ("```python\nif a < b:\n    pass\n```", "```\nif a &lt; b:\n    pass\n```"),
        ("|a|long|\n|-|-|\n|**123**||", "```\na    long\n---  ----\n123\n```"),
        (r"favourite\_food", "favourite_food"),
        (r"\*not bold\*", "\u200b*\u200bnot bold\u200b*\u200b"),
    ],
)
def test_markdown_becomes_mrkdwn(markdown, mrkdwn):
    assert to_mrkdwn(markdown) == mrkdwn


def test_plain_words_lose_their_marks():
    assert to_plain(r"**Six** is too many for `a\b`, R\&D") == r"Six is too many for a\b, R&D"


def test_html_in_code_can_still_be_copied():
    page = "<!DOCTYPE html>\n<!-- a -->\n<p>me@example.com</p>"
    assert escape_mentions(page) == page


@quick
@given(hostile)
def test_nothing_that_leaves_mentions_anybody(text):
    assert not PING.search(escape_mentions(text))
    assert not PING.search(to_mrkdwn(text))
    assert escape_mentions(text).replace("\u200b", "") == text


@quick
@given(hostile, st.integers(0, 100))
def test_what_was_streamed_is_never_taken_back(text, cut):
    assert escape_mentions(text).startswith(escape_mentions(trim_partial_mention(text[:cut])))


@settings(quick, max_examples=30)
@given(hostile, st.integers(1, 200), st.integers(0, 70), st.integers(0, 3))
def test_any_answer_fits_slacks_limits(text, repeats, items, buttons):
    actions = (Action("L" * 90, "/memory forget f1"),) * buttons
    answer = Answer(text * repeats, (Item("f1", "f1 " + text, actions),) * items, actions)
    sent = list(messages(answer))
    for message in sent:
        check_message(message)
        assert not PING.search(str(message))
    assert str(sent).count("/memory forget f1") == buttons * (items + 1)
