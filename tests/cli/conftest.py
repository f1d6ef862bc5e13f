import pytest

from tests.fakes.claude import FakeClaude
from tests.fakes.discord import FakeDiscord
from tests.fakes.process import Host
from tests.fakes.slack import FakeSlack


@pytest.fixture
async def claude():
    async with FakeClaude() as server:
        yield server


@pytest.fixture
async def host(tmp_path, claude):
    async with Host(tmp_path, claude.env) as machine:
        yield machine


@pytest.fixture
async def discord():
    async with FakeDiscord() as server:
        yield server


@pytest.fixture
async def slack():
    async with FakeSlack() as server:
        yield server
        assert not server.violations
