import pytest

from bot.config.database import DatabaseSettings
from bot.store.opening import open_database
from tests.recall.past import Past


@pytest.fixture
async def past(tmp_path):
    async with open_database(DatabaseSettings(), tmp_path) as database:
        past = Past(database)
        yield past
        await past.close()
