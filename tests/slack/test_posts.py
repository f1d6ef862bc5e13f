"""Alerts, tables, forwards, files and posts made through an app."""

from bot.operations.rate_limits import VIA_APP_REPLIES
from tests.fakes.model import text_of
from tests.fakes.slack import ANA, BEN, GENERAL, MENTION
from tests.fakes.slack_shapes import alert, block_alert, forward, pasted_table, through_app
from tests.slack.history import command, learn, stored

DISK = alert("Disk full", "db1 is at 99%")


async def listen(bot):
    await command(bot, "/wellkept channel mode=listen")
    await bot.quiet()


async def test_an_alert_is_seen_from_its_thread_even_after_it_changes(bot, slack):
    head = await bot.hears("", GENERAL, "", **DISK)
    assert "db1 is at 99%" in await bot.asked(ANA, GENERAL, "what broke?", head)
    await slack.change(head, attachments=alert("Resolved", "db1 is at 40%")["attachments"])
    await bot.quiet()
    request = await bot.asked(ANA, GENERAL, "and now?", head)
    assert "db1 is at 40%" in request
    assert "99%" not in request
    assert "db1" not in await bot.world.stored_text()


async def test_a_listen_channel_keeps_alerts_and_tables_and_answers_no_app(bot, slack):
    relay = slack.add_user("URELAY", "Relay", is_bot=True)
    await listen(bot)
    await bot.hears("", GENERAL, "", **DISK)
    await bot.hears(relay, GENERAL, MENTION, **block_alert("Deploy", "v2 is live"))
    await bot.hears(BEN, GENERAL, "", **pasted_table(["Plan", "Price"], ["Pro", "12"]))
    assert await stored(bot) == [
        "> Disk full\n> db1 is at 99%",
        "> Deploy\n> v2 is live",
        "Plan | Price\nPro | 12",
    ]
    assert bot.model.prompts == []


async def test_learning_keeps_alerts_but_not_those_of_a_denied_app(bot, slack):
    await bot.start(access={"users": {"deny": ["BNOISY"]}})
    slack.add_message("", GENERAL, "", days_ago=2, **DISK)
    slack.add_message("", GENERAL, "", days_ago=1, **alert("Noise", "x") | {"bot_id": "BNOISY"})
    await learn(bot)
    assert await stored(bot) == ["> Disk full\n> db1 is at 99%"]


async def test_remember_keeps_an_alert(bot, slack):
    head = await bot.hears("", GENERAL, "", **DISK)
    await slack.command(ANA, GENERAL, f"/remember {head.link}")
    assert "db1 is at 99%" in await bot.world.stored_text()


async def test_only_a_persons_own_words_become_facts(bot, slack):
    await listen(bot)
    for city in ("Tartu", "Oslo", "Lima", "Leeds"):
        bot.model.learns(f"I live in {city}", "city", city, change="add")
    await bot.hears("", GENERAL, "I live in Tartu", bot_id="BFAKE", username="Ana")
    card = {"attachments": [{"text": "I live in Oslo"}]}
    await bot.hears(ANA, GENERAL, "a ticket", **through_app(), **card)
    await bot.hears(ANA, GENERAL, "look", attachments=[forward("Ben", "Hi\nI live in Lima")])
    await bot.asked(ANA, GENERAL, "I live in Leeds")
    assert await bot.world.idle() == []
    assert await bot.world.rows("SELECT text FROM memories WHERE kind = 'fact'") == [("Leeds",)]


async def test_files_in_a_thread_are_read_until_their_message_is_deleted(bot, slack):
    head = await bot.hears(BEN, GENERAL, "", files=[slack.add_file("a.txt", b"high tide at six")])
    assert "high tide at six" in await bot.asked(ANA, GENERAL, "what does it say?", head)
    later = await bot.hears(BEN, GENERAL, "", head, files=[slack.add_file("b.txt", b"low at noon")])
    assert "low at noon" in await bot.asked(ANA, GENERAL, "and that one?", head)
    await slack.delete(later)
    await bot.quiet()
    request = await bot.asked(ANA, GENERAL, "again?", head)
    assert "low at noon" not in request
    assert "high tide at six" in request


async def test_a_paused_persons_file_is_not_read(bot, slack):
    await slack.command(BEN, GENERAL, "/memory pause")
    head = await bot.hears(BEN, GENERAL, "", files=[slack.add_file("a.txt", b"high tide at six")])
    assert "high tide" not in await bot.asked(ANA, GENERAL, "what does it say?", head)


async def test_a_file_in_a_forward_is_read(bot, slack):
    sent = forward("Ben", "Tides", files=[slack.add_file("a.txt", b"high tide at six")])
    assert "high tide at six" in await bot.asked(ANA, slack.dm(ANA), "", attachments=[sent])


async def test_a_person_is_answered_through_an_app_but_a_loop_is_cut(bot, slack):
    await bot.start(limits={"person_messages_per_minute": None})
    for _ in range(VIA_APP_REPLIES + 1):
        await bot.hears(ANA, slack.dm(ANA), "I am away", **through_app())
    assert len(bot.model.prompts) == VIA_APP_REPLIES
    await bot.asked(ANA, slack.dm(ANA), "typed by hand")
    bot.world.clock.advance(minutes=3)
    await bot.asked(ANA, slack.dm(ANA), "hello", **through_app())


async def test_a_mention_added_by_an_edit_is_answered_once(bot, slack):
    await listen(bot)
    message = await bot.hears(ANA, GENERAL, "when is the ferry?")
    for text in (f"{MENTION} when is the ferry?", "when is it?", f"{MENTION} when is it?"):
        await slack.edit(message, text)
        await bot.quiet()
    [prompt] = bot.model.prompts
    assert "when is the ferry?" in text_of(prompt)
