import zipfile

from playwright.async_api import expect

from bot.notebook.reading import read_notebook
from tests.web.steps import IN_BROWSER, KITCHEN, OWNER, button, field, urls_of

pytestmark = IN_BROWSER


async def open_memory(world, page):
    await page.goto(f"{(await urls_of(world))[1]}/memory")


async def test_the_download_holds_all_that_the_page_shows(world, page, tmp_path):
    await world.say(OWNER, "I keep bees", KITCHEN)
    await world.idle()
    await world.say(OWNER, "Is Rex hungry?", KITCHEN)
    for line in ("set city Porto", "set city Lisbon", "set dog Rex", "forget dog"):
        await world.run(OWNER, f"/memory {line}", KITCHEN)
    await world.run(OWNER, "/remember Use quince", KITCHEN)
    await open_memory(world, page)
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Download").click()
    with zipfile.ZipFile(await (await started.value).path()) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "Baking"
    assert "- Lisbon (2026-03-10" in (folder / "facts.md").read_text()
    assert "- Earlier: Porto" in (folder / "facts.md").read_text()
    assert "I keep bees" in (folder / "timeline.md").read_text()
    assert "Is Rex hungry?" in (folder / "set-aside.md").read_text()
    assert [note.text for note in read_notebook(folder).entries] == ["Use quince"]


async def test_today_finds_todays_messages_and_back_returns_to_the_search(world, page):
    await world.say(OWNER, "I keep bees", KITCHEN)
    world.clock.advance(days=5)
    await world.say(OWNER, "I bake rye", KITCHEN)
    await open_memory(world, page)
    await page.get_by_label("Search memory").fill("Today")
    found = page.get_by_label("Best matches")
    await expect(found).to_contain_text("I bake rye")
    await expect(found).not_to_contain_text("bees")
    await found.get_by_role("link").first.click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Kitchen")
    await page.go_back()
    await expect(page.get_by_label("Search memory")).to_have_value("Today")
    await expect(found).to_contain_text("I bake rye")


async def test_symbols_work_as_keywords_and_punctuation_is_refused(world, page):
    world.model.labels("quince", "Fruit", a1=9, b2=8, c3=7)
    await world.run(OWNER, "/remember Use quince", KITCHEN)
    await open_memory(world, page)
    await button(page, "Edit Fruit").click()
    boxes = page.get_by_label("Keyword", exact=True)
    for at, word in enumerate(("C#", "🍞", "???")):
        await boxes.nth(at).fill(word)
    await button(page, "Save note").click()
    await expect(page.locator(".fault")).to_contain_text('"???" needs a letter')
    await boxes.last.fill("C++")
    await button(page, "Save note").click()
    await expect(page.locator(".notes .tag")).to_have_text(["C# 9", "🍞 8", "C++ 7"])
    for message, attached in (("Is c# hard?", True), ("More🍞!", True), ("Vitamin C", False)):
        await world.say(OWNER, message, KITCHEN)
        assert ("Use quince\n</note>" in world.model.prompts[-1].context) is attached, message


async def test_saving_a_note_keeps_the_place_in_the_list(world, page):
    for number in range(23):
        await world.run(OWNER, f"/remember Note {number}", KITCHEN)
    await open_memory(world, page)
    await button(page, "Older notes").click()
    await button(page, "Edit Note 0").click()
    await field(page, "Title").fill("Oldest")
    await button(page, "Save note").click()
    await expect(button(page, "Edit Oldest")).to_be_in_viewport()
