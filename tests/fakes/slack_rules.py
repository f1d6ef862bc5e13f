"""The limits that Slack's documentation states, as the stand-in enforces them."""

import re

CALLS_A_MINUTE = {
    "chat.startStream": 20,
    "chat.stopStream": 20,
    "chat.appendStream": 100,
    "chat.update": 50,
    "chat.postMessage": 60,  # For each channel.
    "chat.postEphemeral": 100,
    "conversations.history": 50,
    "conversations.replies": 50,
    "conversations.info": 50,
    "conversations.join": 50,
    "conversations.list": 20,
    "conversations.members": 100,
    "reactions.add": 50,
    "reactions.remove": 20,
    "users.conversations": 50,
    "users.info": 100,
    "users.list": 20,
    "views.open": 100,
    "views.publish": 100,
    "views.update": 100,
}
SCOPE_FOR = {
    "chat.": "chat:write",
    "users.conversations": "channels:read",
    "users.": "users:read",
    "reactions.": "reactions:write",
    "files.info": "files:read",
    "files.": "files:write",
    "conversations.join": "channels:join",
    "conversations.open": "im:write",
}
SCOPES = {
    *SCOPE_FOR.values(),
    "commands",
    "app_mentions:read",
    *(
        f"{k}:{right}"
        for k in ("channels", "groups", "im", "mpim")
        for right in ("history", "read")
    ),
}
PING = re.compile(r"<@[UW]\w*|<!(?:here|channel|everyone|subteam)|@(?:here|channel|everyone)\b")
MARKDOWN_LIMIT = 12_000


class RefusedError(Exception):
    """Slack's `ok: false`. With a `violation`, the caller broke a documented rule."""

    def __init__(self, code, violation=None):
        self.code = code
        self.violation = violation


def refuse_unless(condition, code):
    if not condition:
        raise RefusedError(code)


def require(condition, code, violation):
    if not condition:
        raise RefusedError(code, violation)


def check_message(arguments, text_limit=40_000):
    markdown, blocks = arguments.get("markdown_text"), arguments.get("blocks")
    if markdown is not None:
        alone = "text" not in arguments and "blocks" not in arguments
        require(alone, "markdown_text_conflict", "markdown_text with text or blocks")
        require(len(markdown) <= MARKDOWN_LIMIT, "msg_too_long", "long markdown_text")
    require(markdown or blocks or arguments.get("text"), "no_text", "an empty message")
    require(len(arguments.get("text", "")) <= text_limit, "msg_too_long", "long text")
    check_blocks(blocks or [], 50)


def check_view(view):
    blocks = view["blocks"]
    check_blocks(blocks, 100)
    _valid(all(block["type"] != "markdown" for block in blocks), "markdown in a view")
    _valid(len(view.get("private_metadata", "")) <= 3000, "long private_metadata")
    if view["type"] == "modal":
        _text(view["title"], 24)
        _valid("submit" in view or all(b["type"] != "input" for b in blocks), "no submit button")


def check_blocks(blocks, limit):
    _valid(len(blocks) <= limit, f"over {limit} blocks")
    ids = [block["block_id"] for block in blocks if "block_id" in block]
    _valid(len(set(ids)) == len(ids), "a repeated block_id")
    for block in blocks:
        match block["type"]:
            case "section":
                _text(block["text"], 3000)
            case "header":
                _text(block["text"], 150)
            case "input":
                _text(block["label"], 2000)
            case "actions":
                names = {element["action_id"] for element in block["elements"]}
                _valid(0 < len(names) == len(block["elements"]) <= 25, "a bad row of buttons")
        for element in elements(block):
            _element(element)


def check_options(options):
    _valid(len(options) <= 100, "over 100 options")
    for option in options:
        _text(option["text"], 75)
        _valid(0 < len(option["value"]) <= 150, "an option's value")


def elements(block):
    return [*block.get("elements", ()), *(block[k] for k in ("accessory", "element") if k in block)]


def _element(element):
    if element["type"] == "button":
        _text(element["text"], 75)
        _valid(len(element.get("value", "")) <= 2000, "a long button value")
    _valid(element.get("max_length", 0) <= 3000, "a long max_length")
    _valid(len(element.get("initial_value", "")) <= 3000, "a long initial_value")
    check_options(element.get("options", []))
    if "initial_option" in element and element["type"] != "external_select":
        _valid(element["initial_option"] in element["options"], "an unlisted initial_option")


def _text(text, limit):
    _valid(0 < len(text["text"]) <= limit, f"a text of {len(text['text'])}, not 1 to {limit}")


def _valid(condition, violation):
    require(condition, "invalid_blocks", violation)
