"""Renders forms as modals, and reads what was submitted."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass

from adapters.slack.api import Json
from adapters.slack.blocks import blocks, label
from adapters.slack.mrkdwn import to_plain
from bot.answers import FORM_TEXT_LIMIT, Answer, Field, Form

FORM = "form"
INPUT = "value"
_TITLE_LIMIT = 24
_MENU_OPTIONS = 100
_OPTION_VALUE_LIMIT = 150
_RADIO_OPTIONS = 3


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a command was given. Slack keeps this with an open form, so it survives a restart."""

    channel: str  # Empty for the Home tab.
    thread: str = ""
    response_url: str = ""
    handed: str = ""  # The id of the message on which a shortcut was used.


def modal(form: Form, origin: Origin, suggesting: Collection[str] = ()) -> Json:
    """Lay out a form. The fields named in `suggesting` offer choices as the person types."""
    return {
        **_frame(form.title, [_input(field, field.name in suggesting) for field in form.fields]),
        "callback_id": FORM,
        "submit": label("Submit"),
        "private_metadata": json.dumps([form.command, asdict(origin)], ensure_ascii=False),
    }


def notice(title: str, answer: Answer) -> Json:
    """Lay out a modal with only text."""
    return _frame(title, blocks(Answer(answer.text)))


def purpose(view: Json) -> tuple[str, Origin]:
    """Return the command that a form is for, and where it was opened."""
    command, origin = json.loads(view["private_metadata"])
    return command, Origin(**origin)


def entries(view: Json) -> tuple[dict[str, str], Json | None]:
    """Return a submitted form's text by field name, and its file if it has one."""
    arguments, file = {}, None
    for name, block in view["state"]["values"].items():
        state = block[INPUT]
        if state["type"] == "file_input":
            file = next(iter(state.get("files") or ()), None)
        else:
            arguments[name] = (state.get("selected_option") or state).get("value") or ""
    return arguments, file


def field_error(view: Json, answer: Answer) -> Json:
    """Keep a form open, with the reason under the field that it names, or else the first."""
    reason, names = to_plain(answer.text), list(view["state"]["values"])
    name = next((n for n in names if n.removesuffix("s") in reason.lower()), names[0])
    return {"response_action": "errors", "errors": {name: reason}}


def menu(values: Iterable[str]) -> Json:
    """Return the options for an autocomplete field."""
    fitting = [value for value in dict.fromkeys(values) if 0 < len(value) <= _OPTION_VALUE_LIMIT]
    return {"options": [_option(value, value) for value in fitting[:_MENU_OPTIONS]]}


def _frame(title: str, content: list[Json]) -> Json:
    return {"type": "modal", "title": label(title, _TITLE_LIMIT), "blocks": content}


def _input(field: Field, suggests: bool) -> Json:
    return {
        "type": "input",
        "block_id": field.name,
        "label": label(field.label, 2000),
        "optional": not field.required,
        "element": {"action_id": INPUT, **_element(field, suggests)},
    }


def _element(field: Field, suggests: bool) -> Json:
    if field.file:
        return {"type": "file_input", "max_files": 1}
    if field.choices:
        return _choice(field)
    if suggests and len(field.value) <= _OPTION_VALUE_LIMIT and not field.multiline:
        chosen = {"initial_option": _option(field.value, field.value)} if field.value else {}
        return {"type": "external_select", "min_query_length": 0, **chosen}
    return {
        "type": "plain_text_input",
        "multiline": field.multiline,
        "max_length": FORM_TEXT_LIMIT,
        **({"initial_value": field.value} if field.value else {}),
    }


def _choice(field: Field) -> Json:
    options = [_option(value, text) for value, text in field.choices[:_MENU_OPTIONS]]
    chosen = next((option for option in options if option["value"] == field.value), None)
    return {
        "type": "radio_buttons" if len(options) <= _RADIO_OPTIONS else "static_select",
        "options": options,
        **({"initial_option": chosen} if chosen else {}),
    }


def _option(value: str, text: str) -> Json:
    return {"text": label(text), "value": value}
