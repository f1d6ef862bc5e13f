import pytest

from adapters.cli.importing import import_path
from bot.importing.running import ImportOptions
from tests.fakes.exports import write


@pytest.fixture
def run_import(world, tmp_path):
    """Write a file, folder or zip, import it, and return the report."""

    async def run(name, content, account=None, **options):
        path = write(tmp_path / name, content)
        return await import_path(world.bot, path, ImportOptions(**options), [], account)

    return run


@pytest.fixture
def texts(world):
    async def stored():
        return [text for (text,) in await world.rows("SELECT text FROM messages ORDER BY id")]

    return stored
