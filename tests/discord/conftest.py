import asyncio

import pytest
import simcord

from adapters.discord.client import Client
from tests.discord.run import Run
from tests.discord.server import Server
from tests.fakes.discord import FakeDiscord
from tests.fakes.discord_rules import faults_in


@pytest.fixture(autouse=True)
def no_unexpected_faults(caplog):
    """The bot outlives its own bugs by logging them, so a test must look there."""
    yield
    assert not [
        r.getMessage() for r in caplog.get_records("call") if "Unexpected" in r.getMessage()
    ]


@pytest.fixture
async def env(world):
    """The real adapter and core on simcord. Requests must also keep the limits that it skips."""
    await world.restart(discord={"edit_seconds": 0})
    env = simcord.Env(Client(world.bot), settle_timeout=30)
    await env.start()
    yield env
    await env.shutdown()
    env.raise_errors()
    assert not [fault for r in env.http_requests for fault in faults_in(r.method, r.path, r.json)]


@pytest.fixture
async def server(env, world):
    server = Server(env, world)
    await env.settle()
    return server


@pytest.fixture
async def service():
    async with FakeDiscord() as service:
        yield service


@pytest.fixture
async def run(world, service):
    run = Run(world, service)
    yield run
    run.stop.set()
    await asyncio.wait([run.task])
