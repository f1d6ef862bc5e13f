import pytest

from tests.recall.past import Past


@pytest.fixture
async def past(database):
    past = Past(database)
    yield past
    await past.close()
