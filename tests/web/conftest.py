import os

import pytest
from playwright.async_api import expect

from tests.web.browsing import chromium_path, logged_in, served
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


@pytest.fixture
async def page(world):
    """Chromium, logged in. The test fails if the console is not clean at its end."""
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=20_000)
    async with served(world.bot) as address, logged_in(address) as page:
        complaints = []
        page.context.on("console", lambda message: complaints.append(message.text))
        page.context.on("weberror", lambda error: complaints.append(str(error.error)))
        yield page
        assert complaints == []
