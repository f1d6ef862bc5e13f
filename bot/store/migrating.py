"""Numbered, forward-only migrations. Each is a folder of SQL, and commits with its version."""

from dataclasses import dataclass
from pathlib import Path

from bot.errors import StorageError
from bot.store.database import Session

FOLDER = Path(__file__).with_name("migrations")


@dataclass(frozen=True, slots=True)
class Migrations:
    """The migrations in a folder."""

    folder: Path = FOLDER

    @property
    def latest(self) -> int:
        return len(self._steps())

    def refuse_newer(self, version: int, subject: str = "The database") -> None:
        if version > self.latest:
            raise StorageError(
                f"{subject} was written by a newer Wellkept (schema {version}; this one supports "
                f"{self.latest}), and was left untouched. Upgrade Wellkept to open it."
            )

    async def apply(self, session: Session, until: int | None = None) -> None:
        """Migrate to a version (by default the latest). Call this in a write transaction."""
        await session.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        version = await version_of(session)
        self.refuse_newer(version)
        for step in self._steps()[version:until]:
            for file in sorted(step.glob("*.sql")):
                await session.script(file.read_text(encoding="utf-8"))
            await session.rows("INSERT INTO migrations VALUES (:version)", version=int(step.name))

    def _steps(self) -> list[Path]:
        return sorted(self.folder.glob("[0-9]*"))


async def version_of(session: Session) -> int:
    """Return the schema version. The `migrations` table must exist."""
    (row,) = await session.rows("SELECT COALESCE(MAX(version), 0) FROM migrations")
    return int(row[0])
