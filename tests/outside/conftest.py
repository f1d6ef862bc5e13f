import pytest

from tests.outside.steps import with_tools


@pytest.fixture
async def kit(world):
    """A tool server, whose `lookup` and `post` are on in #general."""
    async with with_tools(world) as server:
        yield server
