"""Widening a memory's audience, which only its own person may do, and narrowing it to their DMs."""

from collections.abc import Sequence

from bot.errors import InputError
from bot.records import Memory, Space
from bot.store import memories, places
from bot.store.database import Database


class Sharing:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def spaces_of(self, person_id: int) -> list[Space]:
        """Return the servers and workspaces in which a person has talked with the bot."""
        async with self._database.read() as session:
            return [one for one in await places.spaces_of(session, person_id) if one.key != "dm"]

    async def share(self, own: Sequence[Memory], space: Space) -> None:
        async with self._database.write() as session:
            await memories.share(session, _movable(own), space.id)

    async def keep_to_dms(self, own: Sequence[Memory]) -> None:
        async with self._database.write() as session:
            await memories.keep_to_dms(session, _movable(own))


def _movable(own: Sequence[Memory]) -> list[int]:
    if not all(memory.own_words for memory in own):
        raise InputError("That note holds other people's words, so it stays where they wrote them.")
    return [memory.id for memory in own]
