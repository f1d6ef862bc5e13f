from playwright.async_api import expect

from tests.web.browsing import TOKEN
from tests.web.steps import IN_BROWSER, button, urls_of

pytestmark = IN_BROWSER


async def test_logging_out_ends_that_login_for_good_and_no_other(world, server, page):
    other_login = await page.context.cookies()
    await page.goto(f"/login?token={TOKEN}")
    copied = await page.context.cookies()
    await button(page, "Log out").click()
    await expect(button(page, "Log in")).to_be_visible()
    await world.restart()
    server.start(world)

    await page.context.add_cookies(copied)
    await page.goto("/host")
    await expect(button(page, "Log in")).to_be_visible()
    await page.context.add_cookies(other_login)
    await page.goto("/host")
    await expect(button(page, "New token")).to_be_visible()


async def test_logging_in_leads_to_the_page_that_was_asked_for(world, page):
    _, project, _ = await urls_of(world)
    await page.context.clear_cookies()
    await page.goto(f"{project}/memory?words=rye")
    await page.get_by_label("Token").fill(TOKEN)
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Search memory")).to_have_value("rye")
    await page.goto(f"/login?token={TOKEN}")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Home")
