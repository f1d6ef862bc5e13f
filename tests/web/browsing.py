"""The interface on a real server, and Chromium to look at it with."""

import asyncio
import shutil
import socket
from contextlib import asynccontextmanager, nullcontext

import uvicorn
from playwright.async_api import async_playwright

from adapters.cli.services import open_export_lazily
from adapters.web.app import web_app

TOKEN = "the-owners-token"
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def chromium_path():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@asynccontextmanager
async def serving(app):
    """Yield the address of an ASGI application."""
    config = uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    server.capture_signals = nullcontext
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        task = asyncio.create_task(server.serve([listener]))
        try:
            yield address
        finally:
            server.should_exit = True
            await task


def app_of(wellkept):
    return web_app(wellkept, TOKEN, open_export_lazily)


def served(wellkept):
    return serving(app_of(wellkept))


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        try:
            yield browser
        finally:
            await browser.close()


@asynccontextmanager
async def page_of(browser, address, **options):
    """Yield a page with cookies of its own, which has followed the login link."""
    async with await browser.new_context(
        base_url=address, timezone_id="UTC", reduced_motion="reduce", **options
    ) as context:
        context.set_default_timeout(30_000)
        page = await context.new_page()
        await page.goto(f"/login?token={TOKEN}")
        yield page


@asynccontextmanager
async def logged_in(address, **options):
    """Yield a logged-in page of a new browser."""
    async with chromium() as browser, page_of(browser, address, **options) as page:
        yield page
