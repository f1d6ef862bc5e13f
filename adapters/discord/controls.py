"""Renders an answer as Discord messages, with buttons and menus.

A control's id is its command line, so it works after a restart with nothing stored. The core
checks the permissions of whoever presses it.
"""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

import discord
from discord import ui

from adapters.discord.markup import clip, messages
from bot.answers import Action, Answer, Item

ROWS, ROW_WIDTH, MENU_OPTIONS = 5, 5, 25
FILE_LIMIT = 10 * 1024 * 1024
TOO_LARGE = "The file is over Discord's 10 MB limit: ask whoever hosts the bot to export it."
_RUN, _REPLACE = "run", "swap"


@dataclass(frozen=True, slots=True)
class Press:
    """A control's command, and whether its answer replaces the message."""

    command: str
    replaces: bool


def read_press(key: str) -> Press:
    """Parse a button's id or a menu option's value."""
    kind, _, command = key.partition(":")
    return Press(command, kind.startswith(_REPLACE))


def key_of(message: discord.Message) -> str:
    """Return the `key` that a message was rendered with, or ""."""
    components = getattr(message, "components", ())  # It is unset if Discord sent none.
    rows = (row for row in components if isinstance(row, discord.ActionRow))
    ids = (control.custom_id or "" for row in rows for control in row.children)
    return next(ids, "").partition(":")[0].partition("#")[2]


def pages(answer: Answer, *, controls: bool = True, key: str = "") -> list[dict[str, Any]]:
    """Return the arguments of each message to send. Controls, `key` and the file go on the last."""
    lines = [answer.text, *(item.text for item in answer.items)]
    if not controls:
        lines += [f"{action.label}: `{action.command}`" for action in answer.actions]
    oversized = answer.file is not None and len(answer.file.data) > FILE_LIMIT
    contents = messages("\n".join([*lines, TOO_LARGE] if oversized else lines)) or ["Done."]
    sends: list[dict[str, Any]] = [{"content": text, "suppress_embeds": True} for text in contents]
    if controls and (view := _view(answer, key)).children:
        sends[-1]["view"] = view
    if answer.file and not oversized:
        sends[-1]["file"] = discord.File(io.BytesIO(answer.file.data), answer.file.name)
    return sends


def detached_view(*items: ui.Item[ui.View]) -> ui.View:
    """Return a view that discord.py sends but does not store or listen to."""
    view = ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def _view(answer: Answer, key: str) -> ui.View:
    serials = (f"{number}#{key}" if key else str(number) for number in count())
    buttons = [_button(action, action.label, serials) for action in answer.actions]
    own_rows = [buttons[at : at + ROW_WIDTH] for at in range(0, len(buttons), ROW_WIDTH)][:ROWS]
    free = ROWS - len(own_rows)
    items = [item for item in answer.items if item.actions]
    # A row of buttons for each item while they fit, otherwise a menu for each action.
    if len(items) <= free:
        rows = [_item_buttons(item, serials) for item in items] + own_rows
    else:
        rows = _menus(items, serials)[:free] + own_rows
    for number, row in enumerate(rows):
        for control in row:
            control.row = number
    return detached_view(*(control for row in rows for control in row))


def _item_buttons(item: Item, serials: Iterator[str]) -> list[ui.Item[ui.View]]:
    actions, name = item.actions[:ROW_WIDTH], clip(item.label, 30)
    return [_button(action, f"{action.label} {name}", serials) for action in actions]


def _button(action: Action, label: str, serials: Iterator[str]) -> ui.Item[ui.View]:
    style = discord.ButtonStyle.danger if action.danger else discord.ButtonStyle.secondary
    return ui.Button(label=clip(label, 80), style=style, custom_id=_key(action, serials))


def _menus(items: list[Item], serials: Iterator[str]) -> list[list[ui.Item[ui.View]]]:
    verbs: dict[str, list[discord.SelectOption]] = {}
    for item in items:
        for action in item.actions:
            option = discord.SelectOption(label=clip(item.label, 100), value=_key(action, serials))
            verbs.setdefault(clip(action.label, 80), []).append(option)
    return [
        [ui.Select(custom_id=verb, placeholder=f"{verb}…", options=options[:MENU_OPTIONS])]
        for verb, options in verbs.items()
    ]


def _key(action: Action, serials: Iterator[str]) -> str:
    # Discord refuses a message in which two controls have one id.
    return f"{_REPLACE if action.replaces else _RUN}{next(serials)}:{action.command}"
