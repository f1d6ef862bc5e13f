from playwright.async_api import expect

from tests.schedules.steps import later
from tests.web.steps import IN_BROWSER, KITCHEN, OWNER, button, serious_faults, urls_of

pytestmark = IN_BROWSER


async def test_a_reminder_appears_in_the_open_chat_and_is_snoozed(world, page):
    await world.run(OWNER, "/wellkept remind feed the starter at=1h", KITCHEN)
    await page.goto((await urls_of(world))[0])
    await later(world, hours=1)
    await expect(page.locator("#transcript .reply")).to_contain_text("Reminder: feed the starter")
    assert await serious_faults(page) == []
    await button(page, "Snooze 1 hour").click()
    await expect(page.locator("#transcript .answer")).to_contain_text("I'll remind you")
