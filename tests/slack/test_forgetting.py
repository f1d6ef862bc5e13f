"""The controls of forgetting and moderation show in Slack, and can be pressed."""

from tests.fakes.model import Calls
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL


async def test_each_set_aside_message_has_a_button_each_way(bot, slack):
    for number in range(3):
        await bot.asked(BEN, GENERAL, f"errand {number} in Tartu")
    await slack.command(BEN, GENERAL, "/memory set town Tartu")
    receipt = await slack.command(BEN, GENERAL, "/memory forget town")
    assert "Set aside: errand 0 in Tartu" in receipt.words
    assert len(receipt.buttons) == 8
    assert "1 message again" in (await slack.press(receipt, "Use it again")).words
    listing = await slack.command(BEN, GENERAL, "/memory aside")
    assert "Forgot 1 message" in (await slack.press(listing, "Delete it")).words
    assert "Forgot 1 message" in (await slack.press(receipt, "Delete all 3")).words
    kept = await bot.world.rows("SELECT text FROM messages WHERE person_id > 0")
    assert kept == [("errand 0 in Tartu",)]


async def test_only_the_person_who_was_asked_can_confirm(bot, slack):
    await bot.asked(BEN, GENERAL, "lunch with Jake")
    bot.model.script(Calls("forget", what="Jake"), "Shall I?")
    await bot.asked(BEN, GENERAL, "that friend is old news")
    question = slack.said()[-1]
    await slack.press(question, "Forget", CLEO)
    assert "lunch with Jake" in await bot.world.stored_text()
    assert "Forgot 1 message" in (await slack.press(question, "Forget", BEN)).words


async def test_the_button_under_a_false_claim_asks_what_to_forget(bot, slack):
    await slack.command(BEN, GENERAL, "/memory set town Tartu")
    bot.model.script("Done, I have forgotten it!")
    await bot.asked(BEN, GENERAL, "Please forget where I live")
    form = await slack.press(slack.said()[-1], "Forget something", BEN)
    assert "Forgot 1 fact" in (await slack.submit(form, what="town")).words


async def test_an_admin_removes_a_shared_note_from_the_list(bot, slack):
    await slack.command(BEN, GENERAL, "/remember for=everyone Cleo is a thief")
    listing = await slack.command(ANA, GENERAL, "/wellkept shared")
    assert "shared with everyone by Ben" in listing.words
    assert "Removed 1" in (await slack.press(listing, "Forget")).words
