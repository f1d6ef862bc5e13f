import json
from dataclasses import replace
from types import SimpleNamespace

from playwright.async_api import expect

from bot.records import Chip
from bot.status import Finding
from tests.fakes.world import ADMIN, ANA, GENERAL, SERVER, channel
from tests.web.steps import DROP, IN_BROWSER, button, field, serious_faults, urls_of

pytestmark = IN_BROWSER


async def server_of(world):
    """Return the id and the address of the space."""
    return (await world.core.directory.scene(GENERAL)).space.id, (await urls_of(world, GENERAL))[2]


async def chips_page(world, page):
    await page.goto(f"{(await server_of(world))[1]}/chips")


async def drop_book(page, name, *keys):
    entries = {key: {"key": [key], "comment": key, "content": f"About {key}."} for key in keys}
    await page.locator(".chips").evaluate(DROP, [f"{name}.json", json.dumps({"entries": entries})])


async def test_an_open_page_saves_only_what_was_changed_on_it(world, page):
    space_id, space = await server_of(world)
    await world.core.personas.save(space_id, "bard", "Rhyme.", ())
    await page.goto(f"{space}/channels")
    await world.run(ADMIN, "/wellkept channel off")
    await page.get_by_label("Persona of general").select_option("bard")
    await button(page, "Save general").click()
    await expect(page.get_by_label("Mode of general")).to_have_value("off")
    assert await world.rows("SELECT mode, persona FROM channels") == [("off", "bard")]

    chip = Chip(space_id, "John", "Line one.\nLine two.", ("John", "Smith, J"))
    chip = await world.core.chips.save(chip)
    await chips_page(world, page)
    await button(page, "Edit John").click()
    await field(page, "Name").fill("Johnny")
    elsewhere = replace(chip, content="New.", keywords=("J",), disabled=True, channels=("general",))
    await world.core.chips.save(elsewhere)
    await button(page, "Save chip").click()
    await expect(button(page, "Edit Johnny")).to_be_visible()
    assert await world.core.chips.all(space_id) == [replace(elsewhere, name="Johnny")]

    await page.goto(f"{space}/personas")
    await world.core.personas.save(space_id, "default", "Set in Slack.", ())
    await button(page.locator(".persona[open]"), "Save instructions").click()
    await expect(page.locator("#toast")).to_be_visible()
    assert (await world.core.personas.get(space_id, "default")).instructions == "Set in Slack."


async def test_trying_a_sentence_agrees_with_the_bot_in_the_chosen_channel(world, server, page):
    await world.restart(chips={"active_characters": 1000})
    server.start(world)
    space_id, _ = await server_of(world)
    await urls_of(world, tavern := channel("tavern"))
    for name, size, more in (
        ("Ale", 10, {"channels": ("tavern",)}),
        ("Bard", 600, {"order": 500}),
        ("Cook", 600, {"order": 1}),
    ):
        await world.core.chips.save(
            Chip(space_id, name, f"{name}-lore".ljust(size, "."), (name,), **more)
        )
    await chips_page(world, page)
    await page.get_by_label("Try a sentence").fill("Ale, Bard, Cook")
    for place, fired in ((GENERAL, ["Bard"]), (tavern, ["Ale", "Bard"])):
        await page.get_by_label("In the channel").select_option(label=f"#{place.channel}")
        await expect(page.locator("output mark")).to_have_text(fired)
        await expect(page.locator("output")).to_contain_text("Not Cook: it does not fit")
        seen = await world.seen_by_model(ANA, "Ale, Bard, Cook", place)
        assert [name for name in ("Ale", "Bard", "Cook") if f"{name}-lore" in seen] == fired


async def test_books_are_previewed_with_options_listed_and_deleted(world, page):
    report, books = page.locator("#chip-report"), page.locator(".books li")
    await chips_page(world, page)
    for name, keys in (("Isles", "AB"), ("Peaks", "CDE")):
        await drop_book(page, name, *keys)
        await expect(report).to_contain_text(f'"{name}"')
        assert await world.rows(f"SELECT 1 FROM chips WHERE book = '{name}'") == []
        await button(page, "Import the file").click()
        await expect(report).to_contain_text(f'Imported "{name}"')
    await expect(books).to_contain_text(["Book of 2 chips", "Book of 3 chips"])

    await drop_book(page, "Peaks", "C", "D")
    await expect(report).to_contain_text("not in the file, but kept", ignore_case=True)
    await page.get_by_label("Prune").check()
    await expect(report).to_contain_text("1 removed")
    assert await serious_faults(page) == []
    await button(page, "Import the file").click()
    await expect(books).to_contain_text(["Book of 2 chips", "Book of 2 chips"])

    await drop_book(page, "Empty")
    await expect(report.locator(".fault")).to_contain_text("no entries")
    await expect(report).not_to_contain_text("Imported")
    await button(page, "Cancel").click()
    await expect(report).to_be_hidden()

    await button(page, "Delete the book Isles").click()
    await button(page, "Delete book").click()
    await expect(books).to_contain_text(["Peaks"])
    await expect(page.locator("#chip-list strong")).to_have_text(["C", "D"])


async def test_saving_a_chip_keeps_the_place_in_the_list(world, page):
    space_id, _ = await server_of(world)
    for number in range(10, 40):
        await world.core.chips.save(Chip(space_id, f"Isle {number}", "Lore.", ("C#", "🍞")))
    await chips_page(world, page)
    await button(page, "More chips").click()
    await button(page, "Edit Isle 39").click()
    await field(page, "Content").fill("Sunk.")
    await button(page, "Save chip").click()
    await expect(page.get_by_text("Sunk.", exact=True).first).to_be_in_viewport()
    await expect(page.locator("#chip-list li").last).to_contain_text("C#🍞 Sunk.")
    await expect(button(page, "Edit Isle 39")).to_be_focused()


async def test_a_persona_that_reset_would_delete_says_so(world, page):
    space_id, space = await server_of(world)
    await world.core.personas.save(space_id, "bard", "Rhyme.", ())
    await page.goto(f"{space}/personas")
    await expect(button(page, "Reset")).to_be_visible()
    await page.locator("summary", has_text="bard").click()
    await button(page, "Delete persona").click()
    await expect(page.locator("#confirm")).to_contain_text("The persona “bard” will be deleted")
    await button(page, "Delete persona").click()
    await expect(page.locator(".persona summary")).to_have_text(["default"])


async def test_home_knows_of_a_connection_and_a_silent_server_has_its_page(world, page):
    await expect(page.get_by_text("wellkept init")).to_be_visible()
    world.core.connections.report(Finding("Discord", True, "Connected to 0 servers."))
    await page.reload()
    await expect(page.get_by_role("main")).to_contain_text("Discord: Connected")
    await expect(page.get_by_text("wellkept init")).to_have_count(0)

    with world.bot.history_sources.registered(
        SimpleNamespace(platform=SERVER.platform, serves=bool)
    ):
        await world.bot.resync(SERVER, "Guild")
    await page.reload()
    await page.get_by_role("main").get_by_role("link", name="Guild").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Guild")
