import os
import re

import httpx2
import pytest
from playwright.async_api import expect

from adapters.web.app import web_app
from tests.web.browsing import TOKEN, chromium_path, logged_in, served


@pytest.fixture
async def stranger(world):
    """A client that has not logged in."""
    transport = httpx2.ASGITransport(web_app(world.bot, TOKEN))
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
async def owner(stranger):
    """A client that has logged in, and sends what a page would."""
    home = await stranger.get(f"/login?token={TOKEN}", follow_redirects=True)
    csrf_token = re.search(r'name="csrf-token" content="(\w+)"', home.text)[1]
    stranger.headers.update({"X-CSRF-Token": csrf_token, "HX-Request": "true"})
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
