"""A space's pages by keyboard alone, and on a phone in the dark."""

import re

import pytest
from playwright.async_api import expect

from tests.fakes.exports import slack_files, write
from tests.fakes.world import BEN, GENERAL, channel
from tests.outside.steps import with_tools
from tests.web.steps import DROP, IN_BROWSER, KITCHEN, all_faults, button, texts
from tests.web.team import Source, space_url, team_life

pytestmark = [*IN_BROWSER, pytest.mark.usefixtures("quick_parsing")]

DARK_PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
PAGES = ("", "/decisions", "/documents", "/shared", "/schedules", "/tools", "/tokens")
OVERFLOWS = "scroller => scroller.scrollWidth > scroller.clientWidth"


async def press(page, control, key="Enter"):
    """Tab to a control, and press a key on it."""
    await expect(control).to_be_visible()
    for _ in range(60):
        if await control.evaluate("control => control === document.activeElement"):
            return await page.keyboard.press(key)
        await page.keyboard.press("Tab")
    pytest.fail(f"Tab does not reach {control}")


async def test_learning_and_asking(world, page):
    eng = channel("eng")
    world.post(BEN, "We chose Paddle for billing", eng)
    world.post(BEN, "Lunch is at one", GENERAL)
    world.model.answer = lambda prompt: "Paddle " + re.search(r"\[m\d+\]", prompt.context)[0]
    with world.bot.history_sources.registered(Source(world, eng, GENERAL)):
        await page.goto(await space_url(world))
        await expect(page.get_by_text("Nothing learned yet")).to_be_visible()
        await press(page, button(page, "Learn"))
        await press(page, page.get_by_label("#general"), "Space")
        await press(page, page.get_by_label("Also write summaries"), "Space")
        await expect(page.get_by_role("dialog")).to_contain_text("Summaries use a model")
        assert await all_faults(page) == []
        await press(page, button(page, "Start learning"))
        await expect(page.get_by_role("progressbar", name="Learning 1 channel")).to_be_visible()
        await expect(button(page, "Learn")).to_be_focused()
        await world.bot.worker.drain()
    await expect(page.locator("#known-channels strong")).to_have_text(["#eng"])
    await expect(page.get_by_role("progressbar")).to_be_hidden()

    await press(page, page.get_by_label("Question"), "End")
    await page.keyboard.type("What did we choose for billing?\n")
    await expect(page.get_by_label("Sources")).to_contain_text("We chose Paddle for billing")
    assert await all_faults(page) == []
    assert await texts(world) == ["We chose Paddle for billing"]


async def test_importing(world, page, tmp_path):
    await page.goto("/import")
    await page.locator("#upload").evaluate(DROP, ["empty.zip", ""])
    await expect(page.get_by_role("alert")).to_contain_text("That file is empty")
    assert await all_faults(page) == []
    write(path := tmp_path / "export.zip", slack_files())
    async with page.expect_file_chooser() as chooser:
        await press(page, button(page, "Choose a file"))
    await (await chooser.value).set_files(path)

    await press(page, page.get_by_role("radio", name="A project"), "ArrowUp")
    await press(page, page.get_by_label("All are public"), "Space")
    await press(page, page.get_by_label("#café"), "Space")
    assert await all_faults(page) == []
    await press(page, button(page, "Import"))
    await expect(page.get_by_role("heading", name="Imported a Slack export")).to_be_visible()
    assert await all_faults(page) == []
    await press(page, page.get_by_role("link", name="Open"))
    await expect(page.locator("#known-channels strong")).to_have_text(["#billing"])


async def test_adding_searching_and_removing(world, page):
    await page.goto(f"{await space_url(world, KITCHEN)}/documents")
    names = page.locator("#entries strong")
    for name in ("rye.txt", "spelt.txt"):
        await page.locator(".drop").evaluate(DROP, [name, "Bake it."])
        await expect(names.first).to_have_text(name)
    await press(page, page.get_by_label("Search by name"), "r")
    await expect(names).to_have_text(["rye.txt"])
    await press(page, button(page, "Remove rye.txt"))
    await press(page, button(page, "Remove"))
    await expect(page.get_by_text("No document has that name")).to_be_visible()
    assert await world.rows("SELECT title FROM memories") == [("spelt.txt",)]


async def test_switching_a_tool_and_making_a_token(world, server, page):
    async with with_tools(world):
        server.start(world)
        await page.goto(f"{await space_url(world)}/tools")
        await press(page, button(page, "Turn kit.lookup off in #general"))
        await press(page, button(page, "Turn on kit.lookup"))
        await expect(button(page, "Turn kit.lookup off in #general")).to_be_visible()
        assert await all_faults(page) == []
        await page.goto(f"{await space_url(world, KITCHEN)}/tools")
        await press(page, switch := page.get_by_role("switch", name="kit.lookup"), "Space")
        await expect(switch).to_be_checked()
        await expect(switch).to_be_focused()
    await page.goto(f"{await space_url(world)}/tokens")
    await press(page, button(page, "New token"))
    await page.keyboard.type("laptop\n")
    await expect(page.get_by_role("dialog", name="Your new token")).to_contain_text("/mcp")
    await page.keyboard.press("Escape")
    await press(page, button(page, "Revoke laptop"))
    await press(page, button(page, "Revoke"))
    await expect(page.get_by_text("No tokens yet")).to_be_visible()


@pytest.mark.parametrize("page", [DARK_PHONE], ids=[""], indirect=True)
async def test_each_page_fits_a_phone_and_passes_axe_in_the_dark(world, page):
    space = await team_life(world)
    for path in (*(space + ending for ending in PAGES), "/import"):
        await page.goto(path)
        assert await all_faults(page) == [], path
        assert not await page.locator(".scroller").evaluate(OVERFLOWS), path
