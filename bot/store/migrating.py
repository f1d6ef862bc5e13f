"""Numbered, forward-only migrations. Each is a folder of SQL, and commits with its version."""

from pathlib import Path

from bot.errors import StorageError
from bot.store.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")


async def migrate(database: Database, migrations: Path = MIGRATIONS) -> None:
    """Bring the schema up to date, or refuse a database from a later release."""
    folders = sorted(migrations.glob("[0-9]*"))
    async with database.write() as session:
        await session.script("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        (row,) = await session.rows("SELECT COALESCE(MAX(version), 0) FROM migrations")
        if row[0] > len(folders):
            raise StorageError(
                "The database was written by a newer Wellkept. Upgrade Wellkept to open it."
            )
        for folder in folders[row[0] :]:
            for file in sorted(folder.glob("*.sql")):
                await session.script(file.read_text(encoding="utf-8"))
            await session.rows("INSERT INTO migrations VALUES (:version)", version=int(folder.name))
