"""All the words of a Slack message are read, and none twice."""

import pytest

from adapters.slack.message_markup import markup_of
from adapters.slack.plain_text import plain_text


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
        ({"text": "", "attachments": [ALERT]}, "Disk full\nHost: db1"),
        ({"attachments": [{"fallback": "Build passed"}]}, "Build passed"),
        ({"text": "See", "attachments": [{"blocks": [TABLE]}]}, "See\nPlan | Owner\n<Pro> | @Ana"),
        ({"text": "Read this", "attachments": [PREVIEW]}, "Read this"),
    ],
)
def test_text_blocks_and_attachments_are_read(message, text):
    assert plain_text(markup_of(message), {"U1": "Ana"}) == text
