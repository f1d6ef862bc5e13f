import pytest

from tests.web.steps import client_of, log_in


@pytest.fixture
async def stranger(world):
    """A client that has not logged in."""
    async with client_of(world) as client:
        yield client


@pytest.fixture
async def owner(stranger):
    """A client that has logged in, and sends what a page would."""
    await log_in(stranger)
    return stranger
