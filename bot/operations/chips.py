"""Managing, importing and testing a space's chips."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bot.chips.activation import ActiveChips, chips_budget
from bot.chips.catalog import Chips, search
from bot.chips.dry_run import Trial, try_text
from bot.chips.spaces import chosen_space
from bot.context import ChannelContext
from bot.errors import NotFoundError
from bot.lorebooks.importing import import_lorebook
from bot.operations.paging import Page, page_of
from bot.operations.spaces import GONE
from bot.records import Chip, Mode, Space
from bot.services import Services
from bot.store import chips, lists

PAGE_SIZE = 20


class Listed(NamedTuple):
    """A chip in a list."""

    chip: Chip
    times_fired: int


class ChipOperations(Chips):
    """The chip catalog, with the operations that need other services too."""

    def __init__(self, core: Services) -> None:
        super().__init__(core.database)
        self._core = core
        self.page = partial(chips_page, core)
        self.get = partial(chip_in, core)
        self.find_space = partial(chosen_space, core.database)
        self.import_book = partial(import_lorebook, core)

    async def cached(self, space: Space) -> list[Chip]:
        """Return the space's own chips from the in-memory index."""
        by_id = (await self._core.activation.index(space)).matcher.chips
        return [by_id[chip_id] for chip_id in sorted(by_id) if by_id[chip_id].space_id == space.id]

    def budget(self, scene: ChannelContext) -> int:
        """Return how many characters the active chips may use with this space's model."""
        model = self._core.models.replying(scene.space.model)
        return chips_budget(scene.settings.chips, model.traits.prompt_characters)

    async def active(self, scene: ChannelContext) -> ActiveChips:
        return await self._core.activation.active(scene, self._core.clock(), self.budget(scene))

    async def try_text(self, scene: ChannelContext, text: str) -> Trial:
        """Return the chips that a reply to this text would get here. Nothing is fired."""
        activation, budget = self._core.activation, self.budget(scene)
        matches = await activation.match(scene, text)
        if scene.channel.mode is Mode.OFF:
            reasons = {chip.id: "the bot is off in this channel" for chip, _ in matches}
            return await try_text(activation, scene, text, reasons)
        active = await activation.active(scene, self._core.clock(), budget, matches=matches)
        reason = f"it does not fit in the budget of {budget:,} characters for active chips"
        reasons = {firing.chip.id: reason for firing in active.left_out}
        trial = await try_text(activation, scene, text, reasons)
        matched = {chip.id for chip, _ in matches}
        others = [firing.chip for firing in active.kept if firing.chip.id not in matched]
        return replace(trial, also_active=others)


async def chips_page(
    core: Services, space_id: int, words: str = "", skip: int = 0, at_least: int = 0
) -> Page[Listed]:
    """Return the chips by name, or those that match `words`."""
    size = max(at_least, PAGE_SIZE)
    if words.strip():
        matches = await asyncio.to_thread(search, await core.chips.all(space_id), words)
        found = matches[skip : skip + size + 1]
    else:
        async with core.database.read() as session:
            ids = await lists.chip_ids(session, space_id, skip, size + 1)
            by_id = await chips.get(session, ids)
        found = [by_id[chip_id] for chip_id in ids if chip_id in by_id]
    fired = await core.chips.times_fired(space_id)
    return page_of([Listed(chip, fired.get(chip.id, 0)) for chip in found], skip, size)


async def chip_in(core: Services, space_id: int, chip_id: int) -> Chip:
    async with core.database.read() as session:
        chip = (await chips.get(session, [chip_id])).get(chip_id)
    if chip is None or chip.space_id != space_id:
        raise NotFoundError(GONE)
    return chip
