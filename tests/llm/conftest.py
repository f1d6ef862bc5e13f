import pytest

from tests.fakes.claude import FakeClaude


@pytest.fixture
async def claude():
    async with FakeClaude() as claude:
        yield claude
