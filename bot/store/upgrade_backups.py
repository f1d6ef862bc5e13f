"""The backup that is taken before a migration.

Nobody asked for this copy, and forgetting does not reach it. So there is only one for each schema,
however often an upgrade is interrupted, and it expires.
"""

import logging
import re
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.store.folder import dated, with_companions, writing_in

_NAME = re.compile(r"wellkept-schema-\d+-(\d{4}-\d\d-\d\d-\d{6})(?:-\d+)?\.db")

log = logging.getLogger(__name__)


async def take(home: Path, version: int, back_up: Callable[[Path], Awaitable[None]]) -> None:
    """Back up a database that is about to be migrated. Hold the lock for migrating."""
    label = f"schema-{version}"
    earlier = [path for path in listed(home) if path.name.startswith(f"wellkept-{label}-")]
    with writing_in(home):
        for left_by_a_kill in home.glob("wellkept-schema-*.draft*"):
            left_by_a_kill.unlink()
    backup = dated(home, label)
    log.warning("Upgrading the database, which may take minutes. Its backup is %s", backup)
    await back_up(backup)
    for path in earlier:
        _delete(path)


def listed(home: Path) -> dict[Path, datetime]:
    """Return each backup with its time. The name gives that, since copying changes a file's own."""
    return {
        path: datetime.strptime(found[1], "%Y-%m-%d-%H%M%S").replace(tzinfo=UTC)
        for path in sorted(home.glob("wellkept-schema-*.db"))
        if (found := _NAME.fullmatch(path.name))
    }


def expire(home: Path, days: int | None, now: datetime) -> None:
    """Delete the backups that are older than `days`. None keeps them."""
    for path, taken_at in listed(home).items():
        if days and taken_at + timedelta(days=days) <= now:
            _delete(path)
            log.info("Deleted %s, the backup from before an upgrade.", path)


def _delete(path: Path) -> None:
    with writing_in(path.parent):
        for file in with_companions(path):
            file.unlink(missing_ok=True)
