"""Locks between processes that share a data folder. The kernel releases a dead process's locks.

Windows has neither `lockf` nor `flock`. There a named lock covers one process only, and the system
itself refuses to replace an open file.
"""

import os
import sys
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from bot.errors import StorageError
from bot.store.locks import NamedLocks, keep_trying, lock_number

if sys.platform != "win32":
    import fcntl


class FileLocks:
    """Named locks, each on one byte of an empty file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file: int | None = None
        self._local = NamedLocks()

    @asynccontextmanager
    async def hold(self, name: str) -> AsyncIterator[None]:
        async with self._local.hold(name):
            if sys.platform == "win32":
                yield
                return
            byte = lock_number(name)
            await keep_trying(lambda: self._take(byte))
            try:
                yield
            finally:
                if self._file is not None:
                    fcntl.lockf(self._file, fcntl.LOCK_UN, 1, byte)

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)
            self._file = None

    async def _take(self, byte: int) -> bool:
        if self._file is None:
            self._file = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, byte)
        except (BlockingIOError, PermissionError):
            return False
        return True


@contextmanager
def lock_folder(folder: Path, *, alone: bool = False) -> Iterator[Callable[[], None]]:
    """Lock a data folder: shared, or exclusively (`alone`) to replace its database.

    Yields a check, for before a migration, that no other process has the shared lock.
    """
    if sys.platform == "win32":
        yield lambda: None
        return
    descriptor = os.open(folder, os.O_RDONLY)
    replacing = f"The database in {folder} is being replaced. Try again when that is done."

    def lock(kind: int, refusal: str) -> None:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StorageError(refusal) from None

    def require_alone() -> None:
        older = f"An older Wellkept is running in {folder}. Stop it, so that this one can upgrade."
        lock(fcntl.LOCK_EX, older)
        lock(fcntl.LOCK_SH, replacing)

    try:
        if alone:
            lock(fcntl.LOCK_EX, f"Wellkept is running in {folder}. Stop it first.")
        else:
            lock(fcntl.LOCK_SH, replacing)
        yield require_alone
    finally:
        os.close(descriptor)
