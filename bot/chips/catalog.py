"""Admin operations on a space's chips."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches

from bot.chips.validation import NAME_LIMIT, check
from bot.errors import InputError, NotFoundError
from bot.events import Platform, Visibility
from bot.records import Channel, Chip
from bot.store import chips, lorebooks, places
from bot.store.database import Database, Session
from bot.text.cleaning import folded


class Chips:
    """Finds, saves and deletes chips and books."""

    def __init__(self, database: Database) -> None:
        self._database = database

    async def all(self, space_id: int) -> list[Chip]:
        """Return every chip, oldest first."""
        found: list[Chip] = []
        while True:
            async with self._database.read() as session:
                batch = await chips.after(
                    session, space_id, found[-1].id if found else 0, chips.BATCH
                )
            found += batch
            if len(batch) < chips.BATCH:
                return found

    async def find(self, space_id: int, name: str) -> Chip:
        """Return the chip with this name, or with this id when it is written as "c12"."""
        async with self._database.read() as session:
            chip = await chips.named(session, space_id, name)
            if chip is None and name[:1] == "c" and name[1:].isdecimal() and len(name) < 16:
                chip = (await chips.get(session, {int(name[1:])})).get(int(name[1:]))
            if chip and chip.space_id == space_id:
                return chip
            names = await chips.names(session, space_id)
        raise await asyncio.to_thread(_not_found, "chip", name, names)

    async def save(self, chip: Chip) -> Chip:
        """Add a chip, or change the one with its id. This never makes a chip global."""
        check(chip)
        async with self._database.write() as session:
            existing = await chips.named(session, chip.space_id, chip.name)
            if existing and existing.id != chip.id:
                raise InputError(
                    f'A chip named "{existing.name}" already exists. '
                    "Edit that one or choose another name."
                )
            is_global = bool(chip.id) and await _stays_global(session, chip)
            return await chips.save(session, replace(chip, is_global=is_global))

    async def delete(self, chip: Chip) -> None:
        async with self._database.write() as session:
            await chips.delete(session, chip.space_id, [chip.id])

    async def mark_global(
        self, space_id: int, names: Iterable[str], book: str = "", *, on: bool = True
    ) -> int:
        """Make chips or a book work in Discord's DMs, and return the count. Host only."""
        ids = {(await self.find(space_id, name)).id for name in names}
        book = book and await self.find_book(space_id, book)
        async with self._database.write() as session:
            ids.update(await lorebooks.ids_in(session, space_id, book) if book else ())
            await chips.mark_global(session, space_id, ids, on)
        return len(ids)

    async def times_fired(self, space_id: int) -> dict[int, int]:
        """Return how many messages have fired each chip, by id. Unfired chips are omitted."""
        async with self._database.read() as session:
            return await chips.times_fired(session, space_id)

    async def channels(self, space_id: int) -> list[Channel]:
        """Return the known channels to which a chip could be limited."""
        async with self._database.read() as session:
            found = await places.channels_of(session, space_id)
        return [channel for channel in found if channel.visibility is not Visibility.DM]

    async def books(self, space_id: int) -> dict[str, int]:
        """Return each imported book's number of chips."""
        async with self._database.read() as session:
            return await lorebooks.sizes(session, space_id)

    async def find_book(self, space_id: int, name: str) -> str:
        """Return a book's name as it is stored."""
        books = await self.books(space_id)
        for book in books:
            if folded(book) == folded(name):
                return book
        raise _not_found("book", name, books)

    async def remove_book(self, space_id: int, name: str) -> int:
        """Delete every chip of a book, and return their number."""
        book = await self.find_book(space_id, name)
        async with self._database.write() as session:
            ids = await lorebooks.ids_in(session, space_id, book)
            await chips.delete(session, space_id, ids)
        return len(ids)


def search(some: Iterable[Chip], words: str) -> list[Chip]:
    """Return the chips that contain every word. Name and keyword matches come first."""
    wanted = words.casefold().split()
    by_label, by_content = [], []
    for chip in some:
        label = "\n".join([chip.name, chip.book, *chip.keywords, *chip.secondary]).casefold()
        if not (missing := [word for word in wanted if word not in label]):
            by_label.append(chip)
        elif all(map(chip.content.casefold().__contains__, missing)):
            by_content.append(chip)
    return by_label + by_content


async def _stays_global(session: Session, chip: Chip) -> bool:
    """An edit voids the host's approval, except in a project, where the editor is the host."""
    before = (await chips.get(session, {chip.id})).get(chip.id)
    if before is None:
        raise NotFoundError(f'The chip "{chip.name}" has just been deleted. Add it again.')
    space = await places.space(session, chip.space_id) if before.is_global else None
    return space is not None and space.platform is Platform.LOCAL


def _not_found(what: str, name: str, names: Iterable[str]) -> NotFoundError:
    nearest = get_close_matches(name[:NAME_LIMIT], names, n=1)
    hint = f'Did you mean "{nearest[0]}"?' if nearest else f"List the {what}s to see their names."
    return NotFoundError(f'There is no {what} named "{name}". {hint}')
