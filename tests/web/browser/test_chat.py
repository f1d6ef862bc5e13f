import asyncio

from playwright.async_api import expect

from bot.llm.model import ModelUnavailableError
from bot.projects import project_place
from tests.fakes.model import text_of
from tests.web.steps import (
    IN_BROWSER,
    KITCHEN,
    OWNER,
    button,
    converse,
    field,
    open_chat,
    open_tab,
    pause_replies,
    send,
    urls_of,
)

pytestmark = IN_BROWSER


async def test_new_examples_say_why_they_wait_and_offer_to_start_afresh(world, page):
    await world.say(OWNER, "Hello", KITCHEN)
    await open_chat(world, page)
    await open_tab(page, "Examples")
    await expect(button(page, "Start afresh")).to_have_count(0)
    await field(page, "Example exchanges").fill("User: Hi\nBot: Ahoy")
    await button(page, "Save examples").click()
    await button(page, "Start afresh").click()
    await expect(page.get_by_role("dialog")).to_contain_text("starts a new conversation")
    await button(page, "Close").click()
    await converse(page, "Hello again")
    assert "Ahoy" in text_of(world.model.prompts[-1])


async def test_closing_warns_of_what_is_not_saved_and_of_nothing_else(world, page):
    await open_chat(world, page)
    await open_tab(page, "Instructions")
    await field(page, "Custom instructions").fill("Be brief.")
    await page.get_by_role("tab", name="Examples").click()
    await field(page, "Example exchanges").fill("User: Hi\nBot: Ahoy")
    await button(page, "Save examples").click()
    await expect(page.locator("#toast")).to_be_visible()
    for _ in range(2):
        await page.keyboard.press("Escape")
        await expect(page.locator("#confirm[open] p")).to_have_text(
            "Your changes to the instructions are not saved."
        )
        await page.keyboard.press("Escape")
    await page.get_by_role("tab", name="Instructions").click()
    await button(page, "Save instructions").click()
    await expect(page.locator("#toast")).to_have_text("Instructions saved.")
    await field(page, "Custom instructions").fill("Be long.")
    await button(page, "Close").click()
    await button(page, "Discard changes").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    assert await world.rows("SELECT instructions FROM personas") == [("Be brief.",)]


async def test_a_stopped_or_broken_reply_stays_marked_as_cut_short(world, page):
    world.model.script("Whole.", ["Half", ModelUnavailableError("Down.")])
    for text in ("One", "Two"):
        await world.say(OWNER, text, KITCHEN)
    pause_replies(world)
    await open_chat(world, page)
    await send(page, "Three")
    await expect(page.locator(".under-way")).to_contain_text("First half")
    await button(page, "Stop").click()
    marked = page.locator("[data-post]", has_text="Cut short").locator(".prose")
    await expect(marked).to_have_text(["Half", "First half"])
    await page.reload()
    await expect(marked).to_have_text(["Half", "First half"])


async def test_losing_the_connection_or_the_server_is_shown(world, server, page, console):
    go_on, under_way = pause_replies(world), page.locator(".under-way")
    await open_chat(world, page)
    await send(page, "One")
    await expect(under_way).to_contain_text("First half")
    await page.context.set_offline(True)
    await expect(under_way.get_by_text("Cut short")).to_be_visible()
    await expect(under_way).not_to_contain_text("Writing")
    go_on.set()
    await page.context.set_offline(False)
    await expect(page.locator("[data-post] > .prose")).to_have_text("First half, second half.")
    await expect(page.get_by_text("Cut short")).to_be_hidden()

    await send(page, "Two")
    await expect(under_way).to_contain_text("First half")
    exchanges = server.app.state.site.exchanges
    await page.context.set_offline(True)
    server.start(world)  # It knows nothing of the reply, as after a crash.
    await page.context.set_offline(False)
    await expect(page.locator(".question").last).to_contain_text("No reply: it failed or was cut")
    await expect(button(page, "Retry")).to_be_visible()
    await expect(button(page, "Send")).to_be_visible()
    await exchanges.stop_in(1)
    console[:] = [line for line in console if "ERR_INTERNET_DISCONNECTED" not in line]


async def test_a_double_click_does_one_thing(world, page):
    _, project, _ = await urls_of(world)
    await page.goto(project)
    await button(page, "New chat").click()
    async with page.expect_navigation():
        await button(page, "Create chat").dblclick()
    assert len(await world.rows("SELECT id FROM channels")) == 2

    go_on = pause_replies(world)
    await page.get_by_label("Message", exact=True).fill("One")
    await button(page, "Send").click()
    await expect(page.locator(".under-way")).to_contain_text("First half")
    await page.mouse.down(click_count=2)  # The second click, on what is now Stop.
    await page.mouse.up(click_count=2)

    await button(page, "Chat Settings").evaluate("button => (button.click(), button.click())")
    await expect(page.get_by_role("dialog")).to_be_visible()
    await page.keyboard.press("Escape")
    go_on.set()
    await expect(page.locator("[data-post] > .prose")).to_have_text("First half, second half.")
    await expect(page.locator("dialog[open]")).to_have_count(0)

    await button(page, "Remember That").dblclick()
    await button(page, "Save note").click()
    await expect(page.locator("dialog[open]")).to_have_count(0)
    assert await world.rows("SELECT kind FROM memories") == [("note",)]


async def test_a_note_opens_before_its_label_which_never_replaces_typing(world, page):
    labelled = asyncio.Event()

    async def slowly(shape):
        await labelled.wait()
        labelled.clear()

    world.model.before_fill = slowly
    world.model.labels("Noted", "From the model", rye=9)
    await world.say(OWNER, "Hello", KITCHEN)
    await open_chat(world, page)
    await button(page, "Remember That").click()
    await expect(field(page, "Title")).to_have_value("Noted.", timeout=10_000)
    await field(page, "Text").focus()
    labelled.set()
    await expect(field(page, "Title")).to_have_value("From the model")
    await expect(field(page, "Text")).to_be_focused()
    await page.keyboard.press("Escape")

    await button(page, "Remember That").click()
    await field(page, "Title").fill("Mine")
    labelled.set()
    await expect(page.locator("[data-labelling]")).to_have_count(0)
    await button(page, "Save note").click()
    await expect(page.locator("#toast")).to_have_text("Note saved.")
    titles = await world.rows("SELECT title FROM memories ORDER BY id")
    assert titles == [("From the model",), ("Mine",)]


async def test_only_a_deleted_chats_draft_leaves_the_browser(world, page):
    await open_chat(world, page)
    await page.get_by_label("Message", exact=True).fill("Kept")
    await open_chat(world, page, project_place("Baking", "Cellar"))
    await page.get_by_label("Message", exact=True).fill("Secret")
    await button(page, "Delete chat").click()
    async with page.expect_response("**/deleted-chats"):
        await button(page, "Delete chat").click()
    await page.wait_for_function("() => localStorage.length === 1")
    assert await page.evaluate("Object.values(localStorage)") == ["Kept"]
