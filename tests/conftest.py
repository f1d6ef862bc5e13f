import pytest
from hypothesis import HealthCheck, settings

from tests.fakes.world import World

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
async def world(tmp_path):
    async with World(tmp_path) as world:
        yield world
