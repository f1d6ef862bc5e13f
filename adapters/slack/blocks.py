"""Renders answers as Block Kit. A button carries its own state, so it survives a restart."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from adapters.delivery.splitting import split
from adapters.slack.api import Json
from adapters.slack.mrkdwn import escaped, to_mrkdwn, to_plain
from bot.answers import Action, Answer, Item
from bot.text.cleaning import shortened

BUTTON_PREFIX = "run:"
NO_PREVIEWS = {"unfurl_links": False, "unfurl_media": False}
_SECTION_LIMIT = 3000
_MESSAGE_BLOCKS = 50
_ROW_BUTTONS = 25
_LABEL_LIMIT = 75


@dataclass(frozen=True, slots=True)
class Press:
    """The value stored in a button."""

    command: str
    replaces: bool = False
    within: str = ""
    """The thread, or the part of the Home tab, that holds it. Slack does not always say."""

    @classmethod
    def read(cls, value: str) -> "Press":
        return cls(**json.loads(value))

    def __str__(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, separators=(",", ":"))


def label(text: str, limit: int = _LABEL_LIMIT) -> Json:
    return {"type": "plain_text", "text": shortened(text, limit) or " "}


def mrkdwn_parts(markdown: str) -> list[str]:
    """Convert Markdown to pieces of mrkdwn that each fit a section."""
    return split(to_mrkdwn(markdown), _SECTION_LIMIT)


def sections(markdown: str) -> list[Json]:
    # Unless it is verbatim, Slack turns a bare @name into a mention.
    return [
        {"type": "section", "text": {"type": "mrkdwn", "text": part, "verbatim": True}}
        for part in mrkdwn_parts(markdown)
    ]


def blocks(answer: Answer, within: str = "") -> list[Json]:
    items = [block for item in answer.items for block in _item(item, within)]
    return [*sections(answer.text), *items, *_rows(answer.actions, within)]


def messages(answer: Answer, thread: str = "") -> Iterator[Json]:
    """Yield an answer's messages: usually one, and none if it is empty."""
    laid_out = blocks(answer, thread)
    notification = escaped(label(to_plain(answer.text).strip(), 500)["text"])
    for start in range(0, len(laid_out), _MESSAGE_BLOCKS):
        batch = laid_out[start : start + _MESSAGE_BLOCKS]
        yield {"text": notification, "blocks": batch, **NO_PREVIEWS}


def _item(item: Item, within: str) -> list[Json]:
    text = sections(item.text)
    if len(item.actions) == 1 and text:
        return [*text[:-1], {**text[-1], "accessory": _button(item.actions[0], 0, within)}]
    return [*text, *_rows(item.actions, within)]


def _rows(actions: Sequence[Action], within: str) -> list[Json]:
    buttons = [_button(action, number, within) for number, action in enumerate(actions)]
    return [
        {"type": "actions", "elements": buttons[start : start + _ROW_BUTTONS]}
        for start in range(0, len(buttons), _ROW_BUTTONS)
    ]


def _button(action: Action, number: int, within: str) -> Json:
    return {
        "type": "button",
        "action_id": f"{BUTTON_PREFIX}{number}",
        "text": label(action.label),
        "value": str(Press(action.command, action.replaces, within)),
        **({"style": "danger"} if action.danger else {}),
    }
