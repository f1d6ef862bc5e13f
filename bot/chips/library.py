"""A space's chips, as admins manage them."""

from difflib import get_close_matches

from bot.chips.chip import Chip, check_by_hand
from bot.errors import InputError, NotFoundError
from bot.store import chips
from bot.store.database import Database


class Library:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self, space_id: int) -> list[Chip]:
        async with self._database.read() as session:
            return await chips.in_space(session, space_id)

    async def find(self, space_id: int, name: str) -> Chip:
        """Return the chip with this name, or with this id when it is written as "c12"."""
        async with self._database.read() as session:
            chip = await chips.named(session, space_id, name)
            if chip is None and name[:1] == "c" and name[1:16].isdecimal():
                chip_id = int(name[1:16])
                chip = (await chips.get(session, {chip_id})).get(chip_id)
        if chip and chip.space_id == space_id:
            return chip
        nearest = get_close_matches(name, [one.name for one in await self.all(space_id)], n=1)
        hint = f'Did you mean "{nearest[0]}"?' if nearest else "List the chips to see their names."
        raise NotFoundError(f'There is no chip named "{name}". {hint}')

    async def save(self, chip: Chip) -> Chip:
        """Add a chip, or change the one with its id."""
        check_by_hand(chip)
        async with self._database.write() as session:
            namesake = await chips.named(session, chip.space_id, chip.name)
            if namesake and namesake.id != chip.id:
                raise InputError(
                    f'A chip named "{namesake.name}" already exists, '
                    "so edit that one or choose another name."
                )
            return await chips.save(session, chip)

    async def delete(self, chip: Chip) -> None:
        async with self._database.write() as session:
            await chips.delete(session, chip)
