"""Finds and describes chips, books and channels for the `/chips` commands."""

import re
from collections.abc import Sequence

from bot.answers import Action
from bot.chips.validation import NAME_LIMIT, keywords_as_text
from bot.commands.declaration import Parameter, Permission
from bot.commands.request import Request
from bot.errors import InputError
from bot.records import Channel, Chip
from bot.text.cleaning import counted, excerpt, folded

EDITOR = Permission.CHIP_EDITOR
EVERYWHERE = "all"


async def chips_here(request: Request) -> list[Chip]:
    return await request.operations.chips.cached(request.scene.space)


def budget_here(request: Request) -> int:
    return request.operations.chips.budget(request.scene)


async def chip_names(request: Request, _typed: str) -> Sequence[str]:
    return [chip.name for chip in await chips_here(request)]


async def book_names(request: Request, _typed: str) -> Sequence[str]:
    return list(await request.operations.chips.books(request.scene.space.id))


NAME = Parameter(
    "name", "The chip's name.", required=True, positional=True, limit=NAME_LIMIT, suggest=chip_names
)
BOOK = Parameter("book", "Only the chips of this lorebook.", suggest=book_names)


async def named_chip(request: Request) -> Chip:
    return await request.operations.chips.find(request.scene.space.id, request.text("name"))


async def named_channels(request: Request, chip: Chip) -> tuple[str, ...]:
    """Return the keys of the channels given by mention, name or key."""
    known = await request.operations.chips.channels(request.scene.space.id)
    mentioned = re.findall(r"<#(\w+)", request.text("channels"))
    certain = {*mentioned, *chip.channels, request.scene.channel.key}
    typed = [name for part in request.ids("channels") for name in re.split(r"\s+#", part)]
    if typed == [EVERYWHERE] and "#" not in request.text("channels"):
        return ()
    return tuple(dict.fromkeys(name if name in certain else _key(name, known) for name in typed))


def _key(name: str, known: Sequence[Channel]) -> str:
    keys = [channel.key for channel in known if channel.key == name]
    keys = keys or [channel.key for channel in known if folded(channel.name) == folded(name)]
    if len(keys) == 1:
        return keys[0]
    if keys:
        raise InputError(f'Several channels are named "{name}". Pick one with #.')
    raise InputError(
        f'I know no channel named "{name}". Pick it with #, or write something there first.'
    )


def summary(chip: Chip) -> str:
    """Return a chip's name, keywords and options, as one line."""
    options = {
        "any case": chip.ignore_case,
        "always on": chip.always_on,
        "disabled": chip.disabled,
        "global": chip.is_global,
        counted(len(chip.secondary), "secondary keyword"): bool(chip.secondary),
        f"in {counted(len(chip.channels), 'channel')}": bool(chip.channels),
    }
    notes = [excerpt(keywords_as_text(chip.keywords)), *(tag for tag in options if options[tag])]
    return f"**{excerpt(chip.name)}** ({'; '.join(filter(None, notes))})"


def actions_for(chip: Chip) -> tuple[Action, ...]:
    return (
        Action("Edit", f"/chips edit c{chip.id}"),
        Action("Delete", f"/chips delete c{chip.id}", danger=True),
    )
