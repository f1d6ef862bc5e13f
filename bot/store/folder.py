"""The data folder, and atomic creation of private files in it."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from bot.errors import StorageError

DATABASE_NAME = "wellkept.db"
COMPANIONS = ("-wal", "-shm", "-journal")
"""SQLite's side files. They would corrupt a different database put under the same name."""
CHANGE_HOME = "Set WELLKEPT_HOME to a writable data folder."


@contextmanager
def writing_in(folder: Path, advice: str = "Check its owner and its free space.") -> Iterator[None]:
    """Turn a file system error into a `StorageError`."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"The folder {folder} cannot be written ({error.strerror}). {advice}"
        ) from error


def make_home(home: Path) -> None:
    with writing_in(home, CHANGE_HOME):
        home.mkdir(mode=0o700, parents=True, exist_ok=True)


def make_private(path: Path) -> None:
    """Create a database file that only its owner can access, or restrict an existing one."""
    with writing_in(path.parent, CHANGE_HOME):
        if not path.exists():
            path.touch(mode=0o600)
    for file in with_companions(path):
        with suppress(OSError):  # It may be missing, or owned by another user.
            if (mode := stat.S_IMODE(file.stat().st_mode)) & 0o077:
                file.chmod(mode & 0o700)


def with_companions(path: Path) -> list[Path]:
    return [path.with_name(path.name + suffix) for suffix in ("", *COMPANIONS)]


def dated(folder: Path, label: str) -> Path:
    """Return a free name such as `wellkept-backup-2026-03-10-120000.db`, in UTC."""
    stem = f"wellkept-{label}-{datetime.now(UTC):%Y-%m-%d-%H%M%S}"
    names = (f"{stem}-{number}.db" if number > 1 else f"{stem}.db" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


@contextmanager
def atomic_file(target: Path) -> Iterator[Path]:
    """Yield an empty private file, and rename it to `target` if the block succeeds."""
    with writing_in(target.parent):
        descriptor, name = tempfile.mkstemp(".draft", f"{target.name[:100]}.", target.parent)
        os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        with writing_in(target.parent):
            _sync(draft, os.O_RDWR)
            draft.replace(target)
        with suppress(OSError):  # Not every system can sync a folder.
            _sync(target.parent, os.O_RDONLY)
    finally:
        for file in with_companions(draft):
            file.unlink(missing_ok=True)


def _sync(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
