import asyncio

from playwright.async_api import expect

from bot.llm.model import ModelSetupError, ModelUnavailableError
from tests.fakes.world import ANA, BEN, dm
from tests.web.steps import IN_BROWSER, button, serious_faults

pytestmark = IN_BROWSER


async def test_a_retried_job_shows_as_running_until_it_fails_or_works(world, page):
    def fail(shape):
        raise ModelUnavailableError("The model is down.")

    await world.say(ANA, "I keep bees")
    await world.say(BEN, "I keep wasps", dm(BEN))
    world.model.before_fill = fail
    await world.idle()
    await page.goto("/host")
    job = page.get_by_role("listitem").filter(has_text="a conversation in server, #general")
    await expect(page.get_by_text("a conversation in a direct message")).to_be_visible()

    await button(job, "Retry").click()
    await expect(job).to_contain_text("Running")
    await world.bot.worker.drain()
    await expect(job).to_contain_text("Failed 1 time")
    await expect(button(job, "Retry")).to_be_focused()

    world.model.before_fill = lambda shape: None
    await page.keyboard.press("Enter")
    await expect(job).to_contain_text("Running")
    _, faults = await asyncio.gather(world.bot.worker.drain(), serious_faults(page))
    assert faults == []
    await expect(job).to_have_count(0)


async def test_the_models_tile_says_when_its_key_is_refused(world, page):
    async def refuse():
        raise ModelSetupError("Anthropic rejected the key.")

    tile = page.locator(".tiles li", has_text="scripted")
    world.model.check = refuse
    await page.goto("/host")
    await expect(tile).to_contain_text("rejected the key")

    del world.model.check
    world.clock.advance(minutes=1)
    world.model.script(ModelSetupError("The account is out of credit."))
    await world.say(ANA, "Hello")
    await page.reload()
    await expect(tile).to_contain_text("Needs attention")
    await expect(tile).to_contain_text("out of credit")

    await world.say(ANA, "Hello again")
    await page.reload()
    await expect(tile).to_contain_text("Working")
