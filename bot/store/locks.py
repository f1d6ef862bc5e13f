"""Named locks, shared by both engines."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from hashlib import blake2b
from weakref import WeakValueDictionary

FIRST_PAUSE_SECONDS = 0.005
LONGEST_PAUSE_SECONDS = 0.1


class NamedLocks:
    """First-come, first-served locks within one process. Unused locks are discarded."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        async with self._locks.setdefault(name, asyncio.Lock()):
            yield


def lock_number(name: str) -> int:
    """Hash a lock's name to a 62-bit number that is the same in every process."""
    digest = blake2b(name.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


async def keep_trying(take: Callable[[], Awaitable[bool]]) -> None:
    """Wait for another process's lock, without tying up a thread or a connection."""
    pause = FIRST_PAUSE_SECONDS
    while not await take():
        await asyncio.sleep(pause)
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)
