from itertools import count

import pytest
from playwright.async_api import expect

from bot.llm.model import ModelUnavailableError
from bot.projects import project_place
from scripts.screenshots import VIEWS
from scripts.screenshots_story import play
from tests.fakes.model import text_of
from tests.web.steps import (
    DROP,
    IN_BROWSER,
    KITCHEN,
    OWNER,
    add_chip,
    button,
    converse,
    create,
    field,
    open_tab,
    pause_replies,
    send,
    serious_faults,
    urls_of,
)

pytestmark = IN_BROWSER

MARKUP = "\"><img src=x onerror=alert(1)>'{{7*7}}<b>"
SELECT_START = """(paragraph, length) =>
    getSelection().setBaseAndExtent(paragraph.firstChild, 0, paragraph.firstChild, length)"""


async def test_half_a_reply_is_remembered_in_another_chat_and_a_chip_fires(world, page):
    kept, rest = "Keep sourdough at 72% hydration.", " Pickles want a 3% brine instead."
    world.model.script(kept + rest)
    world.model.labels("72%", "Hydration", sourdough=9, water=4)
    assert await serious_faults(page) == []
    await create(page, "project", "Baking")
    await create(page, "chat", "First loaf")
    assist = page.get_by_role("switch", name="Memory Assist")
    await expect(assist).to_be_disabled()
    await expect(assist).to_have_accessible_description("Save a note first")

    reply = await converse(page, "Any advice?")
    await reply.locator(".prose p").evaluate(SELECT_START, len(kept))
    await page.locator("#remember button").click()
    await expect(field(page, "Title")).to_have_value("Hydration")
    await expect(field(page, "Text")).to_have_value(kept)
    await expect(field(page, "Weight of sourdough")).to_have_value("9")
    await field(page, "Weight of sourdough").fill("7")
    await button(page, "Save note").click()
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await expect(assist).to_be_checked()

    await create(page, "chat", "Second loaf")
    reply = await converse(page, "How wet should my sourdough be?")
    assert f"{kept}\n</note>" in world.model.prompts[-1].context
    await expect(reply.locator(".margin")).to_contain_text("Hydration Note · score 7")

    await open_tab(page, "Memory Chips")
    await add_chip(page, "My oven", "Rofco", "It has three stones.")
    await page.get_by_label("Try a sentence").fill("The Rofco's hot, unlike Rofcos")
    await expect(page.locator("output mark")).to_have_text(["Rofco"])
    await page.keyboard.press("Escape")
    reply = await converse(page, "Is the Rofco ready?")
    assert "It has three stones." in "".join(world.model.prompts[-1].system)
    await expect(reply.locator(".margin")).to_contain_text('fired by "Rofco"')


async def test_a_reply_streams_outlives_its_tab_and_can_be_stopped_and_retried(world, page):
    go_on = pause_replies(world)
    chat, *_ = await urls_of(world)
    await page.goto(chat)
    await send(page, "One")
    await expect(page.locator(".under-way strong", has_text="half")).to_be_visible()
    await page.get_by_label("Message", exact=True).fill("A draft")
    await page.goto("about:blank")
    await page.goto(chat)
    await expect(page.get_by_label("Message", exact=True)).to_have_value("A draft")
    await expect(page.locator(".under-way")).to_contain_text("First half")
    go_on.set()
    replies = page.locator("[data-post] > .prose")
    await expect(replies).to_have_text(["First half, second half."])

    await send(page, "Two")
    await expect(page.locator(".under-way")).to_contain_text("First half")
    await button(page, "Stop").click()
    await expect(replies).to_have_text(["First half, second half.", "First half"])

    del world.model.stream
    world.model.script(ModelUnavailableError("The model is down."), "Better.")
    await button(page, "Retry").click()
    await expect(page.locator(".answer.failed")).to_contain_text("The model is down.")
    await expect(replies).to_have_text(["First half, second half.", "First half"])
    await button(page, "Retry").click()
    await expect(replies).to_have_text(["First half, second half.", "Better."])
    await expect(page.locator(".question p")).to_have_text(["One", "Two"])


async def test_markup_typed_into_every_field_shows_as_text(world, page):
    async def shows_it(selector):
        await expect(page.locator(selector).last).to_contain_text(MARKUP)
        await expect(page.locator("img[src=x], b:not(.tag *, .keywords *)")).to_have_count(0)

    world.model.answer = lambda prompt: f"{MARKUP} ![pixel](https://example.invalid/x.png)"
    await create(page, "project", MARKUP)
    await create(page, "chat", MARKUP)
    await page.locator(".composer").evaluate(DROP, [f"{MARKUP}.txt", "Flour and water."])
    await shows_it(".files")
    reply = await converse(page, MARKUP)
    assert "Flour and water." in text_of(world.model.prompts[-1])
    await shows_it(".question")
    await shows_it(".reply .prose")
    await expect(reply.locator(".prose img")).to_have_count(0)
    await send(page, f"/memory set nickname '{MARKUP}'".replace("'\"", '"x '))
    await expect(page.locator(".answer").last).to_contain_text("<img src=x")

    await reply.get_by_role("button", name="Remember That").click()
    for name in ("Title", "Text", "Keyword"):
        await field(page, name).fill(MARKUP)
    await button(page, "Save note").click()
    await open_tab(page, "Instructions")
    await field(page, "Custom instructions").fill(f"</textarea>{MARKUP}")
    await button(page, "Save instructions").click()
    await expect(page.locator("#toast")).to_have_text("Instructions saved.")
    await page.get_by_role("tab", name="Examples").click()
    await field(page, "Example exchanges").fill(f"User: </textarea>\nBot: {MARKUP}")
    await button(page, "Save examples").click()
    await page.get_by_role("tab", name="Memory Chips").click()
    await add_chip(page, MARKUP, MARKUP, MARKUP)
    await shows_it("#chip-list .tag")
    await add_chip(page, MARKUP, "again", "again")
    await shows_it(".fault")
    await button(page, "Cancel").click()
    await page.get_by_label("Try a sentence").fill(MARKUP)
    await shows_it("output mark")

    await page.reload()
    await open_tab(page, "Instructions")
    await expect(field(page, "Custom instructions")).to_have_value(f"</textarea>{MARKUP}")
    await page.keyboard.press("Escape")
    await button(page, "Delete chat").click()
    await shows_it("#confirm")
    await button(page, "Cancel").click()
    await page.get_by_role("link", name="Memory").click()
    await shows_it(".notes h3")
    await page.get_by_label("Search memory").fill(MARKUP)
    await shows_it("[aria-label='Best matches']")


async def test_the_keyboard_alone_is_enough(world, page):
    async def tab_to(target, key="Tab"):
        await expect(target).to_be_visible()
        for presses in count():
            if await target.evaluate("element => element === document.activeElement"):
                return
            assert presses < 30
            await page.keyboard.press(key)

    async def press(*keys):
        for key in keys:
            await page.keyboard.press(key)

    await world.say(OWNER, "Hello", KITCHEN)
    await page.goto((await urls_of(world))[0])
    await page.keyboard.type("/wellkept he")
    await press("ArrowDown", "Enter", "Enter")
    await expect(page.locator(".answer")).to_contain_text("/remember")
    await tab_to(button(page, "Remember That"), "Shift+Tab")
    await press("Enter")
    await expect(field(page, "Title")).to_be_focused()
    await press("Enter")
    await expect(button(page, "Remember That")).to_be_focused()

    assist = page.get_by_role("switch")
    await expect(assist).to_be_checked()
    await tab_to(assist)
    await press("Space")
    await expect(assist).not_to_be_checked()
    await expect(assist).to_be_focused()

    await tab_to(button(page, "Chat Settings"), "Shift+Tab")
    await press("Enter")
    await expect(page.get_by_role("tab", name="Instructions")).to_be_focused()
    await press("ArrowLeft")
    await expect(page.get_by_label("Try a sentence")).to_be_visible()
    await press("Escape")
    await expect(button(page, "Chat Settings")).to_be_focused()

    await press("Shift+Tab", "Enter", "Tab", "Enter")
    await expect(page.get_by_text("No chats yet")).to_be_visible()


async def test_long_lists_come_a_page_at_a_time_and_a_lorebook_can_be_dropped(world, page):
    for number in range(15):
        await world.say(OWNER, f"Question {number}", KITCHEN)
    await page.goto((await urls_of(world))[0])
    questions = page.locator(".question p")
    await expect(questions).to_have_count(10)
    await expect(questions.last).to_be_in_viewport()
    await button(page, "Earlier messages").scroll_into_view_if_needed()
    await expect(questions).to_have_text([f"Question {number}" for number in range(15)])
    await expect(questions.nth(5)).to_be_in_viewport()

    await open_tab(page, "Memory Chips")
    entries = ", ".join(f'"{n}": {{"key": ["Isle{n}"], "content": "Lore."}}' for n in range(25))
    await page.locator(".chips").evaluate(DROP, ["isles.json", f'{{"entries": {{{entries}}}}}'])
    await expect(page.locator("#chip-report")).to_contain_text("25")
    await button(page, "Import the file").click()
    await button(page, "More chips").click()
    await expect(page.locator("#chip-list strong")).to_have_count(25)
    await page.get_by_label("Search chips").fill("isle7")
    await expect(page.locator("#chip-list strong")).to_have_count(1)


async def test_on_a_phone_the_menu_leads_to_memory_and_tokens(world, page):
    await world.run(OWNER, "/memory set city Porto", KITCHEN)
    await page.set_viewport_size({"width": 360, "height": 700})
    await page.goto((await urls_of(world))[0])
    await button(page, "Menu").click()
    await page.get_by_role("link", name="Memory").click()
    await button(page, "Edit city: Porto").click()
    await field(page, "City").fill("Lisbon")
    await button(page, "Save fact").click()
    await button(page, "Forget city: Lisbon").click()
    await button(page, "Forget").click()
    await expect(page.locator("#toast")).to_contain_text("Forgot 2 facts")
    await expect(page.locator(".facts")).to_have_count(0)

    await button(page, "Menu").click()
    await button(page, "Switch between light and dark").click()
    await page.get_by_role("link", name="Control room").click()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")
    await button(page, "New token").click()
    await button(page, "Create token").click()
    await expect(page.get_by_role("dialog", name="Your new token")).to_contain_text("wk_")
    await page.keyboard.press("Escape")
    await button(page, "Revoke default-1").click()
    await button(page, "Revoke").click()
    await expect(page.get_by_text("A token gives a program")).to_be_visible()


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 360)])
async def test_axe_finds_no_serious_fault_and_nothing_overflows(world, page, theme, width):
    await play(world)
    await world.core.directory.scene(project_place("W" * 100, "W" * 100))
    await page.emulate_media(color_scheme=theme)
    await page.set_viewport_size({"width": width, "height": 800})
    too_wide = "boxes => boxes.some(box => box.scrollWidth > box.clientWidth + 1)"
    for name, view in VIEWS.items():
        await view(page)
        assert await serious_faults(page) == [], name
        assert not await page.locator("html, .scroller, dialog").evaluate_all(too_wide), name
