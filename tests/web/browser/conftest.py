"""These tests share one Chromium and one server. Each has its own bot, cookies and storage.

Sharing needs one event loop, so each module sets `pytestmark = IN_BROWSER`.
"""

import os

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.fakes.world import World
from tests.web.browsing import app_of, chromium, chromium_path, page_of, serving


class Server:
    """Serves the bot of the current test."""

    address = app = None

    def start(self, world):
        self.app = app_of(world.bot)

    async def __call__(self, scope, receive, send):
        await self.app(scope, receive, send)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def browser():
    if not chromium_path():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=20_000)
    async with chromium() as browser:
        yield browser


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def server():
    server = Server()
    async with serving(server) as server.address:
        yield server


@pytest_asyncio.fixture(loop_scope="session")
async def world(database_section, tmp_path):
    async with World(tmp_path, database=database_section) as world:
        yield world


@pytest.fixture
def console():
    """What the browser has logged. A test that expects a message clears it."""
    return []


@pytest_asyncio.fixture(loop_scope="session")
async def page(browser, server, world, console, request):
    """A logged-in page. The test fails if the console is not clean at its end."""
    server.start(world)
    async with page_of(browser, server.address, **getattr(request, "param", {})) as page:
        page.context.on("console", lambda message: console.append(message.text))
        page.context.on("weberror", lambda error: console.append(str(error.error)))
        yield page
        assert console == []
