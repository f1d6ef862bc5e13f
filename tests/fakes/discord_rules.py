"""Discord's documented limits on what a bot sends. Each function yields what is broken."""

import re

NAME = re.compile(r"[-_a-z0-9]{1,32}")
LENGTHS = {"custom_id": 100, "placeholder": 150, "title": 45}


def faults_in(method, path, body):
    """Return what is wrong with any request."""
    if path.endswith("/commands"):
        return [fault for command in body for fault in command_faults(command)]
    if path.endswith("/callback"):
        return list(callback_faults(body["type"], body.get("data") or {}))
    if body and re.search(r"/messages(/\d+)?$|^/webhooks/", path):
        return list(message_faults(body))
    return []


def message_faults(body):
    if len(body.get("content") or "") > 2000:
        yield "content is over 2,000 characters"
    if not (body.get("content") or "").strip() and not body.get("attachments"):
        yield "the message is empty"
    if len(str(body.get("nonce", ""))) > 25:
        yield "the nonce is over 25 characters"
    # Only a reminder may notify, and only the person whom it opens with.
    owner = re.match(r"<@(\d+)> \*\*Reminder", body.get("content") or "")
    if body.get("allowed_mentions") != {"parse": []} | (
        {"users": [int(owner[1])]} if owner else {}
    ):
        yield "the message may ping: Discord parses every send and edit unless told not to"
    yield from layout_faults(body.get("components") or [])


def callback_faults(kind, data):
    if kind in (4, 7):
        yield from message_faults(data)
    elif kind == 8:
        yield from choice_faults(data["choices"], "name")
    elif kind == 9:
        if not data["components"]:
            yield "the modal is empty"
        yield from length_faults(data, LENGTHS)
        yield from layout_faults(data["components"])


def layout_faults(rows):
    controls = [control for row in rows for control in row.get("components") or [row["component"]]]
    if len(rows) > 5 or any(len(row.get("components", [])) > 5 for row in rows):
        yield "there are more than five rows, or five controls in a row"
    if len({control["custom_id"] for control in controls}) < len(controls):
        yield "two controls share a custom_id"
    for row in rows:
        yield from length_faults(row, {"label": 45})
    for control in controls:
        yield from length_faults(control, LENGTHS | {"label": 80, "value": 4000})
        yield from choice_faults(control.get("options", []), "label")


def choice_faults(choices, label):
    if len(choices) > 25:
        yield "there are more than 25 choices"
    if len({choice["value"] for choice in choices}) < len(choices):
        yield "two choices share a value"
    for choice in choices:
        yield from length_faults(choice, {label: 100, "value": 100})


def length_faults(thing, limits):
    for key, limit in limits.items():
        if thing.get(key) is not None and not 1 <= len(thing[key]) <= limit:
            yield f"{key} is not 1 to {limit} characters long"


def command_faults(command):
    if command["type"] != 1:
        yield from length_faults(command, {"name": 32})
        return
    if size_of(command) > 8000:
        yield f"/{command['name']} is over 8,000 characters"
    yield from option_faults(command)


def option_faults(option):
    inner = option.get("options", [])
    required = [one.get("required", False) for one in inner]
    if not NAME.fullmatch(option["name"]):
        yield f"{option['name']!r} is not a valid name"
    if len(inner) > 25 or len({one["name"] for one in inner}) < len(inner):
        yield f"{option['name']} has more than 25 options, or two of one name"
    if required != sorted(required, reverse=True):
        yield f"{option['name']} has a required option after an optional one"
    if option.get("choices") and option.get("autocomplete"):
        yield f"{option['name']} has both choices and autocomplete"
    if not 1 <= option.get("max_length", 1) <= 6000:
        yield f"{option['name']} has a max_length outside 1 to 6,000"
    yield from length_faults(option, {"description": 100})
    yield from choice_faults(option.get("choices", []), "name")
    for one in inner:
        yield from option_faults(one)


def size_of(option):
    own = sum(len(option.get(key, "")) for key in ("name", "description", "value"))
    return own + sum(map(size_of, option.get("options", []) + option.get("choices", [])))
