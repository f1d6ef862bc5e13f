import re
from datetime import UTC, datetime

from playwright.async_api import expect

from bot.events import Post
from bot.operations.history import HistoryPost, store_history
from bot.projects import project_place
from tests.fakes.model import Calls, text_of
from tests.fakes.world import ANA, BEN
from tests.web.steps import (
    IN_BROWSER,
    KITCHEN,
    OWNER,
    button,
    converse,
    open_chat,
    send,
    serious_faults,
)

pytestmark = IN_BROWSER

TEAM = project_place("Baking", "team")


async def import_posts(world, *posts):
    """Store each (day, author, text, thread) by itself, so that ids follow this order."""
    scene = await world.core.directory.scene(TEAM)
    for day, author, text, thread in posts:
        post = Post(f"day-{day}", author, text, datetime(2025, 12, day, 9, tzinfo=UTC))
        async with world.database.write() as session:
            await store_history(session, scene, [HistoryPost(post, thread)], world.clock())


async def test_imported_messages_are_dated_in_order_and_not_retried(world, page):
    await import_posts(
        world,
        (1, ANA, "Which oven?", ""),
        (28, BEN, "The Rofco.", "day-1"),
        *((day, ANA, f"Day {day}", "") for day in range(2, 25)),
    )
    await open_chat(world, page, TEAM)
    await button(page, "Earlier messages").dispatch_event("click")
    days = [f"Day {day}" for day in range(2, 25)]
    await expect(page.locator(".question p")).to_have_text(["Which oven?", *days, "The Rofco."])
    last = page.locator(".question").last
    await expect(last).to_contain_text("Ben 28 Dec 2025, 09:00")
    await expect(last).to_contain_text("In a thread on “Which oven?”")
    await expect(button(page, "Retry")).to_have_count(0)


async def test_a_citation_opens_its_source_among_its_neighbours(world, page):
    def cite(prompt):
        return "Paulino " + re.search(r"(\[m\d+\]).*Paulino", text_of(prompt))[1]

    world.model.answer = cite
    await import_posts(
        world,
        (1, ANA, "Good morning.", ""),
        (2, BEN, "Our flour comes from the Paulino mill.", ""),
        (3, ANA, "Thanks.", ""),
    )
    await open_chat(world, page)
    reply = await converse(page, "Which mill does our flour come from?")
    citation = reply.get_by_role("link", name="[1]")
    await citation.press("Enter")
    neighbours = page.get_by_role("dialog", name="Source in team").locator("li p")
    await expect(neighbours).to_contain_text(["Good morning.", "Paulino", "Thanks."])
    await expect(page.locator("dialog [aria-current]")).to_contain_text("Ben 2 Dec 2025")
    assert await serious_faults(page) == []
    await page.keyboard.press("Escape")
    await expect(citation).to_be_focused()

    address = await citation.get_attribute("href")
    await page.goto(address)
    await expect(page.locator(".neighbours [aria-current]")).to_contain_text("Paulino")
    await world.bot.platform_sync.posts_deleted(TEAM.space, TEAM.channel, ["day-2"])
    assert "has been forgotten" in await (await page.request.get(address)).text()


async def test_forgetting_in_a_chat_shows_what_goes_and_the_rest_can_be_released(world, page):
    world.model.learns("I live in Porto", "city", "Porto")
    await world.say(OWNER, "I live in Porto", KITCHEN)
    await world.idle()
    await world.say(OWNER, "Is Porto rainy?", KITCHEN)
    await open_chat(world, page)
    world.model.script(Calls("forget", what="city"), "Shall I?")
    await converse(page, "That town is old news")
    await expect(page.locator(".answer")).to_contain_text(
        "In all I would delete 1 fact, 1 message, 1 reply and 1 summary, and set aside 1 message"
    )

    await send(page, "/memory show")
    await button(page.locator(".answer .items > li", has_text="city:"), "Forget").click()
    dialog = page.get_by_role("dialog")
    await expect(dialog.locator("section", has_text="deleted")).to_contain_text("I live in Porto")
    await expect(dialog.locator("section", has_text="set aside")).to_contain_text("rainy")
    await button(dialog, "Forget").click()
    questions = page.locator(".question p")
    await expect(questions).to_have_text(["Is Porto rainy?", "That town is old news"])

    await button(page.locator(".question.set-aside"), "Use again").click()
    await expect(page.locator(".set-aside")).to_have_count(0)
    await button(page.locator(".question").first, "Forget this message").click()
    await button(dialog, "Forget").click()
    await expect(questions).to_have_text(["That town is old news"])
