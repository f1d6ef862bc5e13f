"""An in-memory index of a space's chips, kept in sync with the database.

Every change bumps the space's revision, which each message reads anyway. On a new revision, only
the chips whose versions differ are reloaded.
"""

import asyncio

from bot.chips.matching import Matcher
from bot.errors import StorageError, report_error
from bot.events import DISCORD_DMS, SpaceKey
from bot.records import Space
from bot.store import chips
from bot.store.database import Database

LARGE_CHANGE = 1000
"""A reply does not wait for more chips than this, as when another process has imported a book."""


class Index:
    """One space's keyword matcher and always-on chips."""

    def __init__(self, database: Database) -> None:
        self.matcher = Matcher()
        self.always_on: set[int] = set()
        self._database = database
        self._versions: dict[int, int] = {}
        self._revision = -1
        self._reading = asyncio.Lock()
        self._preparing = 0
        self._loading: asyncio.Task[None] | None = None

    async def catch_up(self, space: Space, *, for_reply: bool = False) -> None:
        """Load the changes up to the space's revision, unless `prepare` is doing so."""
        can_use_stale = self._preparing and self._revision >= 0
        if self._revision < space.chips_revision and not can_use_stale:
            await self._read(space, may_defer=for_reply and self._revision >= 0)

    async def prepare(self, space: Space) -> None:
        """Load an import before it is reported. Meanwhile, replies use the old index."""
        self._preparing += 1
        try:
            await self._read(space)
        finally:
            self._preparing -= 1

    async def close(self) -> None:
        if self._loading:
            self._loading.cancel()
            await asyncio.wait([self._loading])

    async def _load_in_background(self, space: Space) -> None:
        try:
            await self._read(space)
        except StorageError as error:
            report_error(error, "loading chips")
        finally:
            self._preparing -= 1

    async def _read(self, space: Space, *, may_defer: bool = False) -> None:
        async with self._reading:
            if self._revision >= space.chips_revision or (may_defer and self._preparing):
                return
            in_dms = SpaceKey(space.platform, space.key) == DISCORD_DMS
            async with self._database.read() as session:
                stored = await chips.versions(session, space.id, with_global=in_dms)
            changed = sorted({chip_id for chip_id, _ in stored.items() ^ self._versions.items()})
            if may_defer and len(changed) > LARGE_CHANGE:
                self._preparing += 1
                self._loading = asyncio.create_task(self._load_in_background(space))
                return
            for start in range(0, len(changed), chips.BATCH):
                await self._replace(changed[start : start + chips.BATCH], stored)
            self._revision = space.chips_revision

    async def _replace(self, ids: list[int], stored: dict[int, int]) -> None:
        async with self._database.read() as session:
            found = await chips.get(session, [chip_id for chip_id in ids if chip_id in stored])
        for chip_id in ids:
            self.always_on.discard(chip_id)
            if chip := found.get(chip_id):
                self.matcher.put(chip)
                self._versions[chip_id] = stored[chip_id]
                if chip.always_on and not chip.disabled:
                    self.always_on.add(chip_id)
            else:
                self.matcher.remove(chip_id)
                self._versions.pop(chip_id, None)
