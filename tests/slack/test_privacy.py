import asyncio
from dataclasses import replace

import pytest

from adapters.slack.permissions import EVENTS
from tests.fakes.slack import ANA, BEN, GENERAL, MENTION, RANDOM


async def test_one_persons_dm_is_not_anothers(bot, slack):
    await bot.learns(ANA, slack.dm(ANA), "I keep bees", "hobby", "bees")
    assert "bees" not in await bot.asked(BEN, slack.dm(BEN), "what are my hobbies?")
    assert "bees" not in (await slack.command(BEN, slack.dm(BEN), "/memory show")).words
    assert "bees" in (await slack.command(ANA, slack.dm(ANA), "/memory show")).words


@pytest.mark.parametrize("kind", ["im", "group", "mpim"])
async def test_what_is_private_stays_where_it_was_said(bot, slack, kind):
    private = slack.dm(ANA) if kind == "im" else slack.add_channel("CPRIVATE", ANA, BEN, kind=kind)
    await bot.learns(ANA, private, "I am interviewing at Northwind", "news", "Northwind")
    assert "Northwind" not in await bot.asked(ANA, GENERAL, "any news about me interviewing?")
    assert "Northwind" in await bot.asked(ANA, private, "any news about me?")


async def test_namesakes_in_one_thread_keep_their_own_facts(bot, slack):
    twin = slack.add_user("UTWIN", "Ana")
    slack.channels[GENERAL].members.add(twin)
    bot.model.learns("I play cello", "instrument", "cello")
    bot.model.learns("I play drums", "instrument", "drums")
    first = await bot.hears(ANA, GENERAL, f"{MENTION} I play cello")
    await bot.asked(twin, GENERAL, "I play drums, and Ana hates jazz", first)
    await bot.world.idle()
    for user, own, other in [(ANA, "cello", "drums"), (twin, "drums", "cello")]:
        listing = (await slack.command(user, GENERAL, "/memory show")).words
        assert f"*instrument*: {own}" in listing
        assert f"*instrument*: {other}" not in listing


@pytest.fixture
async def wren(bot):
    await bot.learns(ANA, GENERAL, "Call me Wren", "nickname", "Wren")

    async def is_known_in(channel):
        return "Wren" in await bot.asked(ANA, channel, "what should you call me?")

    return is_known_in


async def test_public_memory_travels_but_not_to_guests_or_outsiders(bot, slack, wren):
    guest = slack.add_user("UGUS", "Gus", is_restricted=True)
    assert await wren(RANDOM)
    assert await wren(slack.dm(ANA))
    assert not await wren(slack.add_channel("CGUESTS", ANA, guest))
    assert not await wren(slack.add_channel("CCONNECT", ANA, shared=True))
    assert "Wren" not in await bot.asked(guest, slack.dm(guest), "who said call me something?")


async def test_a_guest_who_joins_is_noticed_at_once(bot, slack, wren):
    assert await wren(RANDOM)
    slack.channels[RANDOM].members.add(slack.add_user("UGUS", "Gus", is_restricted=True))
    await slack.event({"type": "member_joined_channel", "user": "UGUS", "channel": RANDOM})
    assert not await wren(RANDOM)


async def test_a_guests_command_gets_nothing_from_elsewhere_if_their_joining_was_missed(
    bot, slack, wren
):
    assert "Call me" in (await slack.command(BEN, RANDOM, "/memory search Wren")).words
    slack.channels[RANDOM].members.add(slack.add_user("UGUS", "Gus", is_restricted=True))
    assert "Call me" not in (await slack.command("UGUS", RANDOM, "/memory search Wren")).words


async def test_a_channel_whose_members_are_withheld_gets_nothing_from_elsewhere(bot, slack, wren):
    slack.channels[RANDOM].members.clear()
    assert "Call me" not in (await slack.command(BEN, RANDOM, "/memory search Wren")).words


async def test_so_is_a_member_who_becomes_a_guest(bot, slack, wren):
    assert await wren(RANDOM)
    slack.users[BEN]["is_restricted"] = True
    await slack.event({"type": "user_change", "user": slack.users[BEN]})
    assert not await wren(RANDOM)


async def test_a_message_itself_can_show_that_its_channel_was_shared(bot, slack, wren):
    assert await wren(RANDOM)
    slack.channels[RANDOM].shared = True
    assert not await wren(RANDOM)


@pytest.mark.parametrize("sign", ["event", "message", "restart", "reconnection"])
async def test_closing_a_channel_withdraws_its_memory(bot, slack, wren, sign):
    slack.channels[GENERAL].kind = "group"
    match sign:
        case "event":
            await bot.hears(ANA, GENERAL, "made it private", subtype="channel_convert_to_private")
        case "message":
            await bot.hears(BEN, GENERAL, "alone at last")
        case "restart":
            await bot.start()
        case "reconnection":
            await slack.disconnect()
    async with asyncio.timeout(10):
        while (GENERAL, "public") in await bot.world.rows("SELECT key, visibility FROM channels"):
            await asyncio.sleep(0.02)
    assert not await wren(RANDOM)
    assert await wren(GENERAL)


async def test_an_outsider_is_no_admin_and_can_type_a_command(bot, slack):
    outsider = slack.add_user("UOUT", "Olu", team_id="TELSE", is_admin=True)
    shared = slack.add_channel("CCONNECT", ANA, outsider, shared=True)
    await bot.asked(outsider, shared, "my word is quillfish", user_team="TELSE")
    await bot.hears(outsider, shared, f"{MENTION} /chips list")
    assert "Only admins" in slack.whispered(outsider)[-1].words
    await bot.hears(outsider, shared, f"{MENTION} /memory erase confirm")
    assert "quillfish" not in await bot.world.stored_text()


@pytest.mark.parametrize("has_a_thread", [False, True])
async def test_a_message_deleted_after_a_restart_is_forgotten(bot, slack, has_a_thread):
    channel = GENERAL if has_a_thread else slack.dm(ANA)
    message = await bot.hears(ANA, channel, f"{MENTION} my word is quillfish")
    await bot.world.idle()
    await bot.start()
    await slack.delete(message)
    await bot.quiet()
    assert "quillfish" not in await bot.world.stored_text()


async def test_a_deleted_reply_is_forgotten(bot, slack):
    bot.model.script("Quillfish is the word.")
    await bot.asked(ANA, GENERAL, "make up a word")
    await slack.delete(slack.said()[0])
    await bot.quiet()
    assert "Quillfish" not in await bot.world.stored_text()


async def test_an_edit_replaces_the_words_and_a_preview_does_not(bot, slack):
    message = await bot.hears(ANA, slack.dm(ANA), "my word is quillfish")
    before = await bot.world.stored_text()
    await slack.change(message, attachments=[{"text": "A preview"}])
    await bot.quiet()
    assert await bot.world.stored_text() == before
    await slack.edit(message, "my word is marlinspike")
    await bot.quiet()
    stored = await bot.world.stored_text()
    assert "marlinspike" in stored
    assert "quillfish" not in stored
    assert len(slack.said()) == 1


async def test_a_deleted_channel_is_forgotten(bot, slack, wren):
    await slack.event({"type": "channel_deleted", "channel": GENERAL})
    await bot.quiet()
    assert "Wren" not in await bot.world.stored_text()


async def test_a_channel_is_followed_to_the_id_that_sharing_gives_it(bot, slack):
    old = slack.add_channel("GPLANS", ANA, BEN, kind="group")
    said = await bot.hears(ANA, old, f"{MENTION} I am interviewing at Northwind")
    new = await slack.share(old)
    await bot.quiet()
    assert "channel_id_changed" in EVENTS
    assert "Northwind" not in await bot.asked(ANA, new, "where am I interviewing?")
    await slack.delete(said)
    await bot.quiet()
    assert "Northwind" not in await bot.world.stored_text()


async def test_a_new_id_that_is_already_in_use_leaves_both_channels_as_they_are(bot, slack):
    for key, word in (("GPLANS", "Northwind"), ("CPLANS", "Contoso")):
        await bot.asked(ANA, slack.add_channel(key, ANA, kind="group"), f"I work at {word}")
    await slack.share("GPLANS")
    await bot.quiet()
    stored = await bot.world.stored_text()
    assert "Northwind" in stored
    assert "Contoso" in stored


async def test_a_privacy_notice_that_was_not_delivered_is_given_next_time(bot, slack):
    slack.fail("chat.postEphemeral", "restricted_action")
    slack.fail("chat.postMessage", "restricted_action", times=2)
    await bot.hears(ANA, GENERAL, f"{MENTION} hello")
    assert not slack.whispered(ANA)
    for _ in range(2):
        await bot.hears(ANA, GENERAL, f"{MENTION} hello again")
    assert ["What I keep" in notice.words for notice in slack.whispered(ANA)] == [True]


@pytest.mark.parametrize("small", [False, True])
async def test_a_forward_gives_no_facts_about_whoever_forwards_it(bot, slack, small):
    bot.model.traits = replace(bot.model.traits, small=small)
    bot.model.learns("I live in Tartu", "home_city", "Tartu")
    bot.model.learns("I am allergic to peanuts", "allergies", "peanuts")
    bot.model.learns("Call me Wren", "nickname", "Wren")
    text = "Big news!\nI live in Tartu.\n\nI am allergic to peanuts."
    forward = [{"is_share": True, "author_name": "Cleo", "text": text}]
    await bot.hears(ANA, slack.dm(ANA), "Call me Wren.", attachments=forward)
    await bot.world.idle()
    assert await bot.world.rows("SELECT text FROM memories WHERE kind = 'fact'") == [("Wren",)]
