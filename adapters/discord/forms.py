"""Forms as Discord modals. A modal's id is its command line, so it survives a restart."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ui

from adapters.discord.controls import MENU_OPTIONS
from adapters.discord.markup import clip
from bot.answers import Field, Form

TEXT_LIMIT = 4000
_BLANK = "(none)"
"""Stands for an empty choice, since an option must have a value."""


def fits(form: Form) -> bool:
    """Return whether a modal can hold the form. Cutting a prefilled text would lose its end."""
    return all(
        len(field.value) <= TEXT_LIMIT
        and len(field.choices) <= MENU_OPTIONS
        and all(len(value) <= 100 for value, _ in field.choices)
        for field in form.fields
    )


def modal_of(form: Form) -> ui.Modal:
    """Return a modal that discord.py sends but does not store or listen to."""
    modal = ui.Modal(title=clip(form.title, 45), custom_id=form.command)
    for field in form.fields:
        modal.add_item(ui.Label(text=clip(field.label, 45), component=_input(field)))
    modal.stop()
    return modal


def submitted(data: Mapping[str, Any]) -> dict[str, str]:
    """Return a submitted modal's texts and choices, by field."""
    values = {}
    for field in (label["component"] for label in data["components"]):
        if field["type"] == discord.ComponentType.text_input.value:
            values[field["custom_id"]] = field.get("value") or ""
        elif field["type"] == discord.ComponentType.select.value and field.get("values"):
            choice = field["values"][0]
            values[field["custom_id"]] = "" if choice == _BLANK else choice
    return values


def _input(field: Field) -> ui.Item[ui.Modal]:
    if field.file:
        return ui.FileUpload(custom_id=field.name, required=field.required, max_values=1)
    if field.choices:
        options = [
            discord.SelectOption(
                label=clip(label, 100), value=value or _BLANK, default=value == field.value
            )
            for value, label in field.choices
        ]
        return ui.Select(custom_id=field.name, options=options, required=field.required)
    return ui.TextInput(
        custom_id=field.name,
        style=discord.TextStyle.paragraph if field.multiline else discord.TextStyle.short,
        default=field.value or None,
        required=field.required,
        max_length=TEXT_LIMIT,
    )
