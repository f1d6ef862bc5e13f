import json
from dataclasses import replace

import pytest

from tests.fakes.model import Calls
from tests.fakes.world import ANA, BEN, GENERAL, SERVER, Exchange, dm
from tests.schedules.steps import CHAT, ENG, OWNER, later, listing


async def ask(world, message, text, speaker=ANA, place=GENERAL):
    world.model.script(Calls("set_reminder", text=text, at="2d"), "Done.")
    exchange = await world.say(speaker, message, place)
    assert world.model.tool_results[-1].startswith("Set for")
    return exchange


async def texts(world):
    return [text for (text,) in await world.rows("SELECT text FROM schedules ORDER BY id")]


async def test_a_reminder_goes_with_its_own_source_and_no_other(world, outbox):
    other = await world.say(ANA, "Is the deck ready?")
    asked = await ask(world, "Remind me to send the deck", "send the deck")
    typed = await world.say(ANA, "/wellkept remind book the ferry at=1h")
    post = world.post(BEN, "The lease ends in May", ENG)
    await world.run(ANA, f"/wellkept remind {post.link} at=1h")

    await world.delete(other)
    assert await texts(world) == ["send the deck", "book the ferry", ""]
    await world.delete(asked)
    assert await texts(world) == ["book the ferry", ""]
    await world.delete(typed)
    assert await texts(world) == [""]
    await world.delete(Exchange(world, ENG, post))
    assert await world.rows("SELECT id FROM schedules UNION SELECT id FROM jobs") == []


@pytest.mark.parametrize("start", ["Remind me to", "/wellkept remind at=2d"])
async def test_an_edit_takes_out_only_what_it_removed(world, outbox, start):
    text = "email the landlrod. The code is 4417."
    if start.startswith("/"):
        source = await world.say(ANA, f"{start} {text}")
    else:
        source = await ask(world, f"{start} {text}", text)
    await world.edit(source, f"{start} email the landlord. The code is 4417. Thanks!")
    assert await texts(world) == [text]
    await world.edit(source, f"{start} email the landlord.")
    assert await texts(world) == ["email the landlrod. [forgotten]"]


async def test_a_forgotten_value_does_not_come_back_and_a_shared_word_cancels_nothing(
    world, outbox
):
    await world.run(ANA, "/memory set doctor Okafor")
    await world.say(ANA, "The clinic has a new car park")
    await world.say(ANA, "My locker code is 4417")
    for text in (
        "Call Okafor",
        "Buy milk. Thank Okafor.",
        "Pay the clinic",
        "Try 4417 on the locker",
    ):
        await world.run(ANA, f"/wellkept remind {text} at=1h")
    await world.run(BEN, "/wellkept remind Call Okafor at=1h")

    receipt = await world.command(ANA, "/memory forget doctor")
    assert "Forgot 1 fact and 1 reminder. I cut it from 1 reminder." in receipt
    await world.run(ANA, "/memory forget m1")
    await world.run(ANA, "/memory forget m3")
    assert await texts(world) == ["Buy milk. [forgotten]", "Pay the clinic", "Call Okafor"]


async def test_a_list_of_matches_has_the_reminders_that_it_deletes(world, outbox):
    await world.run(ANA, "/wellkept remind ask about the biopsy at=1h")
    await world.run(ANA, "/wellkept remind ask about the rent at=1h")
    await world.run(ANA, "/wellkept remind buy milk at=1h")
    matches = await world.run(ANA, "/memory forget biopsy")
    assert matches.items[0].text == "`r1` Reminder: ask about the biopsy"
    assert "Forgot 1 reminder." in await world.command(ANA, matches.actions[0].command)
    assert "Nothing" in await world.command(BEN, "/memory forget r3")
    assert "Forgot 1 reminder." in await world.command(ANA, "/memory forget r3")
    assert await texts(world) == ["ask about the rent"]


@pytest.mark.parametrize(
    "call",
    [
        Calls("cancel_schedule", id="r1"),
        Calls("forget", what="the deck reminder"),
        Calls("forget", what="r1"),
        Calls("forget", what="deck"),
    ],
)
async def test_forget_the_reminder_cancels_it(world, outbox, call):
    await ask(world, "Remind me to send the deck", "send the deck")
    await ask(world, "Remind me to buy milk", "buy milk")
    world.model.script(call, "I have forgotten it.")
    assert "Nothing was" not in (await world.say(ANA, "Forget the deck reminder")).remarks
    assert await texts(world) == ["buy milk"]


async def test_forgetting_the_reminder_asks_which_if_there_are_several(world, outbox):
    await ask(world, "Remind me to send the deck", "send the deck")
    await ask(world, "Remind me to buy milk", "buy milk")
    world.model.script(Calls("forget", what="reminder"), "Which?")
    await world.say(ANA, "Forget the reminder")
    assert await texts(world) == ["send the deck", "buy milk"]
    await world.run(ANA, "/wellkept cancel r2")
    world.model.script(Calls("forget", what="reminder"), "Done.")
    await world.say(ANA, "Forget the reminder")
    assert await texts(world) == []


async def test_a_request_to_forget_something_else_keeps_the_reminder_that_it_set(world, outbox):
    await world.run(ANA, "/memory set diet vegan")
    remind = Calls("set_reminder", text="buy milk", at="1h")
    world.model.script(Calls("forget", what="diet"), remind, "Done.")
    await world.say(ANA, "Forget my diet. And remind me to buy milk")
    assert await texts(world) == ["buy milk"]


async def test_schedules_are_exported_and_erased_with_their_owner(world, outbox):
    await world.run(ANA, "/wellkept remind call the clinic at=9:00 every=day", dm(ANA))
    await world.run(BEN, "/wellkept remind buy milk at=1h")
    [entry] = json.loads((await world.run(ANA, "/memory export")).file.data)["schedules"]
    assert (entry["text"], entry["rule"]) == ("call the clinic", "FREQ=DAILY")
    assert "1 reminder" in await world.command(ANA, "/memory erase confirm")
    await later(world, days=1)
    assert "clinic" not in await world.stored_text()
    assert len(outbox.sent) == 1


async def test_a_deleted_channel_or_thread_leaves_a_notice_with_no_text(world, outbox):
    await ask(world, "Remind me to send the deck", "send the deck", place=ENG)
    await world.run(ANA, "/wellkept remind book the ferry at=1h", replace(GENERAL, thread="t"))
    await world.run(ANA, "/wellkept remind buy milk at=1h")
    await world.bot.platform_sync.channel_deleted(SERVER, "eng")
    await world.bot.platform_sync.thread_deleted(SERVER, "general", "t")
    assert (await listing(world)).count("Its channel or thread was deleted.") == 2
    assert await texts(world) == ["", "", "buy milk"]


async def test_retention_takes_what_has_ended_and_leaves_what_waits(world):
    await world.restart(memory={"retention_days": 1})
    await ask(world, "Remind me to send the deck", "send the deck", OWNER, CHAT)
    await world.run(OWNER, "/wellkept remind buy milk at=1m", CHAT)
    await later(world, minutes=1)
    await later(world, hours=25)
    await world.bot.platform_sync.enforce_retention()
    await world.bot.operations.schedules.expire()
    assert await texts(world) == ["send the deck"]
    assert "milk" not in await world.stored_text()


@pytest.mark.parametrize(
    "line", ["/memory forget m1", "/memory forget biopsy all=yes", "/memory erase confirm"]
)
async def test_a_reminder_that_a_chat_has_stored_is_forgotten_too(world, line):
    await ask(world, "Remind me to ask about the biopsy", "ask about the biopsy", OWNER, CHAT)
    await world.run(BEN, "/wellkept remind buy milk at=1h", CHAT)
    await later(world, days=2)
    assert "**Reminder:** ask about the biopsy" in await world.stored_text()
    await world.run(OWNER, line, CHAT)
    assert "biopsy" not in await world.stored_text()
    assert "**Reminder:** buy milk" in await world.stored_text()


@pytest.mark.parametrize("line", ["/memory forget r1", "/memory forget doctor"])
async def test_a_reply_that_listed_a_reminder_loses_what_is_forgotten(world, outbox, line):
    await world.run(ANA, "/memory set doctor Okafor", dm(ANA))
    await world.run(ANA, "/wellkept remind Call Okafor. Take the scans. at=1h")
    await world.run(ANA, "/wellkept remind buy milk at=1h")
    world.model.script(Calls("list_schedules"), "One is to call Okafor. One is to buy milk.")
    await world.say(ANA, "What have I set?")
    await world.run(ANA, line)
    replies = await world.rows("SELECT text FROM messages WHERE person_id IS NULL")
    assert replies == [("[forgotten] One is to buy milk.",)]
