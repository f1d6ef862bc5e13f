"""The fields that Slack adds to messages that were not simply typed. Pass them to `write`."""


def alert(title, text):
    """An incoming webhook's post. It has no `user` and no `text`."""
    card = {"fallback": title, "color": "d00000", "title": title, "text": text, "id": 1}
    return {
        "subtype": "bot_message",
        "bot_id": "BPAGER",
        "username": "Pager",
        "attachments": [card],
    }


def block_alert(title, text):
    """A bot user's post. Its `text` is only what a notification shows."""
    blocks = [
        {"type": "header", "text": {"type": "plain_text", "text": title}},
        {"type": "section", "text": {"type": "mrkdwn", "text": text}},
    ]
    return {**through_app(), "blocks": blocks}


def through_app():
    """Slack marks every post made by API like this, even one made with a person's token."""
    return {"bot_id": "BRELAY", "app_id": "ARELAY", "bot_profile": {"name": "Relay"}}


def pasted_table(*rows):
    cells = [[{"type": "raw_text", "text": text} for text in row] for row in rows]
    table = {"type": "table", "rows": cells}
    return {"attachments": [{"id": 1, "fallback": "[no preview available]", "blocks": [table]}]}


def forward(author, text, **original):
    """One of a message's `attachments`. The original's files are here, not in `files`."""
    link = "https://acme.slack.com/archives/CRANDOM/p1700000000000100"
    marks = {"is_share": True, "is_msg_unfurl": True, "from_url": link}
    return {**marks, "author_name": author, "text": text, **original}
