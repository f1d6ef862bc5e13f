"""Takes the screenshots: `python -m scripts.screenshots`.

Given a folder, it takes every page there instead, at both widths and in both themes.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.async_api import Page

from scripts.screenshots_story import play
from scripts.screenshots_team import QUESTION
from tests.fakes.world import World
from tests.web.browsing import logged_in, served

SIZES = {"wide": {"width": 1360, "height": 850}, "phone": {"width": 390, "height": 800}}
PUBLISHED = (
    ("chat", "wide", "light"),
    ("chat", "phone", "dark"),
    ("note", "phone", "light"),
    ("memory", "wide", "light"),
    ("chips", "wide", "dark"),
    ("host", "wide", "light"),
    ("workspace", "wide", "light"),
    ("workspace", "wide", "dark"),
)


async def follow(page: Page, *links: str) -> None:
    await page.goto("/")
    for name in links:
        link = page.get_by_role("main").get_by_role("link", name=name).first
        await page.goto(await link.get_attribute("href") or "/")


async def chat(page: Page) -> None:
    await follow(page, "Sourdough", "Weekend rye")
    await page.get_by_label("Message", exact=True).blur()
    await page.locator(".reply .prose p").first.select_text()


async def chips(page: Page) -> None:
    await follow(page, "Sourdough", "Weekend rye")
    await page.get_by_role("button", name="Chat Settings").click()
    await page.get_by_role("tab", name="Memory Chips").click()
    await page.get_by_label("Try a sentence").fill(
        "Is the oven hot enough for the market, or just bubbles?"
    )
    await page.locator("output mark").first.wait_for()


async def note(page: Page) -> None:
    await follow(page, "Sourdough", "Memory")
    await page.get_by_role("button", name="Edit Hydration").click()
    await page.get_by_role("dialog").wait_for()


async def workspace(page: Page) -> None:
    await follow(page, "Studio")
    await page.get_by_label("Question").fill(QUESTION)
    await page.keyboard.press("Enter")
    await page.get_by_label("Sources").wait_for()
    await page.get_by_label("Question").blur()


async def in_workspace(page: Page, name: str) -> None:
    await follow(page, "Studio")
    await page.goto(f"{page.url}/{name}")


VIEWS: dict[str, Callable[[Page], Awaitable[object]]] = {
    "home": follow,
    "project": lambda page: follow(page, "Sourdough"),
    "new-chat": lambda page: follow(page, "Novel", "main"),
    "chat": chat,
    "chips": chips,
    "note": note,
    "memory": lambda page: follow(page, "Sourdough", "Memory"),
    "personas": lambda page: follow(page, "Lantern Guild", "Settings", "Personas"),
    "channels": lambda page: follow(page, "Lantern Guild", "Settings", "Channels"),
    "host": lambda page: page.goto("/host"),
    "workspace": workspace,
    "import": lambda page: page.goto("/import"),
    **{
        name: partial(in_workspace, name=name)
        for name in ("decisions", "documents", "shared", "schedules", "tools", "tokens")
    },
}


async def main(folder: Path | None) -> None:
    shots = product(VIEWS, SIZES, ("light", "dark")) if folder else PUBLISHED
    with TemporaryDirectory() as home:
        async with World(Path(home)) as world:
            await play(world)
            async with (
                served(world.bot) as address,
                logged_in(address, device_scale_factor=1.5) as page,
            ):
                for view, size, theme in shots:
                    await page.set_viewport_size(SIZES[size])
                    await page.emulate_media(color_scheme=theme)
                    await VIEWS[view](page)
                    path = (folder or Path("docs/images")) / f"web-{view}-{size}-{theme}.png"
                    await page.screenshot(path=path)
                    print(path)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else None))
