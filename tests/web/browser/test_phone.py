import pytest
from playwright.async_api import expect

from tests.fakes.world import GENERAL
from tests.web.steps import IN_BROWSER, KITCHEN, OWNER, button, open_chat, texts, urls_of

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
TOO_SMALL = """controls => controls.filter(control => {
    const { width, height } = control.getBoundingClientRect();
    return control.checkVisibility() && Math.min(width, height) < 43.5;
}).map(control => control.outerHTML.slice(0, 100))"""
CONTROLS = "button, .button, select, summary, input:not([type=checkbox], [type=radio]), nav a"

pytestmark = [*IN_BROWSER, pytest.mark.parametrize("page", [PHONE], ids=[""], indirect=True)]


async def test_enter_starts_a_line_and_the_button_sends(world, page):
    await open_chat(world, page)
    await page.get_by_label("Message", exact=True).press_sequentially("One\nTwo")
    await button(page, "Send").tap()
    await expect(page.locator("[data-post]")).to_be_visible()
    assert await texts(world) == ["One\nTwo", "Noted."]


async def test_every_control_is_large_enough_for_a_finger(world, page):
    await world.say(OWNER, "Hello", KITCHEN)
    await world.run(OWNER, "/remember", KITCHEN)
    chat, project, _ = await urls_of(world)
    _, _, space = await urls_of(world, GENERAL)
    for path, opener in (
        (chat, "Chat Settings"),
        (f"{project}/memory", "Edit Noted."),
        (f"{space}/channels", ""),
        ("/host", "New token"),
    ):
        await page.goto(path)
        if opener:
            await button(page, opener).tap()
            await expect(page.get_by_role("dialog")).to_be_visible()
        else:
            await button(page, "Menu").tap()
        assert await page.locator(CONTROLS).evaluate_all(TOO_SMALL) == [], path
