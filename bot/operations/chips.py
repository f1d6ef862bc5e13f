"""A space's chips, a page at a time."""

import asyncio
from typing import NamedTuple

from bot.chips.catalog import search
from bot.core import Core
from bot.errors import NotFoundError
from bot.operations.paging import Page, page_of
from bot.operations.spaces import GONE
from bot.records import Chip
from bot.store import chips, lists

PAGE_SIZE = 20


class Listed(NamedTuple):
    chip: Chip
    times_fired: int


async def chips_page(core: Core, space_id: int, words: str = "", skip: int = 0) -> Page[Listed]:
    """Return the chips by name, or those that hold some words."""
    if words.strip():
        matches = await asyncio.to_thread(search, await core.chips.all(space_id), words)
        found = matches[skip : skip + PAGE_SIZE + 1]
    else:
        async with core.database.read() as session:
            ids = await lists.chip_ids(session, space_id, skip, PAGE_SIZE + 1)
            by_id = await chips.get(session, ids)
        found = [by_id[one] for one in ids if one in by_id]
    fired = await core.chips.times_fired(space_id)
    return page_of([Listed(chip, fired.get(chip.id, 0)) for chip in found], skip, PAGE_SIZE)


async def chip_in(core: Core, space_id: int, chip_id: int) -> Chip:
    async with core.database.read() as session:
        chip = (await chips.get(session, [chip_id])).get(chip_id)
    if chip is None or chip.space_id != space_id:
        raise NotFoundError(GONE)
    return chip
