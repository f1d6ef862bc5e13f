"""All the words of a Slack message are read, and none twice."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.slack.message_markup import markup_of
from adapters.slack.plain_text import plain_text
from bot.memory.small_model.assertions import own_text
from tests.fakes.slack_shapes import forward


def section(text, *fields):
    texts = [{"type": "mrkdwn", "text": words} for words in (text, *fields)]
    return {"type": "section", "text": texts[0], "fields": texts[1:]}


def rich(*elements):
    return {"type": "rich_text", "elements": [{"type": "rich_text_section", "elements": elements}]}


def words(text, kind="text"):
    return {"type": kind, "text": text}


TABLE = {
    "type": "table",
    "rows": [
        [words("Plan", "raw_text"), words("Owner", "raw_text")],
        [rich(words("<Pro>")), rich({"type": "user", "user_id": "U1"})],
    ],
}
ALERT = {"title": "Disk full", "fields": [{"title": "Host", "value": "db1"}], "fallback": "Disk"}
CARD = {"type": "card", "title": words("Disk"), "body": words("Full")}
BUTTONS = {"type": "actions", "elements": [{"type": "button", "text": words("Mute")}]}
LINKED = {"title": "Incident 7", "title_link": "https://example.com/7", "footer": "Pager"}
PREVIEW = {"from_url": "https://example.com", "title": "Example"}


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ({"text": "Hello", "blocks": [rich(words("Hello"))]}, "Hello"),
        ({"text": "", "blocks": [rich(words("Hello"))]}, "Hello"),
        ({"text": "Deployed", "blocks": [section("Deployed v2", "by Ana")]}, "Deployed v2\nby Ana"),
        (
            {"text": "Alert", "blocks": [section("Disk full"), {"type": "divider"}]},
            "Alert\nDisk full",
        ),
        ({"text": "", "attachments": [ALERT]}, "> Disk full\n> Host: db1"),
        ({"attachments": [{"fallback": "Build passed"}]}, "> Build passed"),
        (
            {"user": "U1", "text": "See", "attachments": [{"blocks": [TABLE]}]},
            "See\nPlan | Owner\n<Pro> | @Ana",
        ),
        ({"bot_id": "B1", "text": "Alert", "blocks": [rich(words("db1 down"))]}, "Alert\ndb1 down"),
        ({"bot_id": "B1", "text": "*Up* now", "blocks": [rich(words("Up now"))]}, "*Up* now"),
        ({"blocks": [{"type": "carousel", "elements": [CARD]}, BUTTONS]}, "Disk\nFull"),
        ({"attachments": [LINKED]}, "> Incident 7 (https://example.com/7)\n> Pager"),
        (
            {"attachments": [forward("Pager", "", attachments=[ALERT])]},
            "> Pager: > Disk full\n> Host: db1",
        ),
        ({"text": "Read this", "attachments": [PREVIEW]}, "Read this"),
    ],
)
def test_text_blocks_and_attachments_are_read(message, text):
    assert plain_text(markup_of(message), {"U1": "Ana"}) == text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(["secret", "\n", "\r", "```", "&gt;", " ", "\u2028"])).map("".join))
def test_no_word_of_a_forward_or_a_card_is_the_authors_own(said):
    message = {"text": "mine", "attachments": [forward("Ben", said), {"text": said}]}
    assert own_text(plain_text(markup_of(message), {})).split() == ["mine"]
