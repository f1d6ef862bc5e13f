import asyncio
from datetime import UTC, datetime

from bot.events import DeliveryError, Platform, SpaceKey, UnreadableError, Visibility
from bot.jobs.worker import JOBS_AT_ONCE
from bot.operations import schedule_sending, schedules
from tests.fakes.model import Calls, ScriptedModel, text_of
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, channel, dm
from tests.schedules.steps import CHAT, OWNER, STAFF, later, listing

DECK = Calls("set_reminder", text="send the deck", at="2026-03-13T09:00:00")


async def test_a_reminder_in_plain_words_is_shown_back_and_sent_once(world, outbox):
    await world.run(ANA, "/memory timezone Europe/Berlin")
    world.model.script(DECK, "Done.")
    asked = await world.say(ANA, "Remind me on Friday at 9 to send the deck")
    assert "Fri 2026-03-13 09:00 (Europe/Berlin)" in asked.remarks
    assert [action.label for action in asked.said[0].actions] == ["Cancel"]

    await later(world, days=2, hours=19, minutes=59)
    assert outbox.sent == []
    await later(world, minutes=1)
    await later(world, days=1)
    [(place, message)] = outbox.sent
    assert (place, message.notify) == (GENERAL, ANA.key)
    assert (
        message.answer.text
        == f"**Reminder:** send the deck [Go to the message](<{asked.post.link}>)"
    )
    assert "no reminders" in await listing(world)


async def test_the_model_is_told_to_ask_and_may_use_only_the_speakers_words(world, outbox):
    await world.run(BEN, "/remember the safe code is 4417 for=everyone")
    past = Calls("set_reminder", text="send the deck", at="2026-03-01T09:00:00")
    world.model.script(past, Calls("set_reminder", text="the code 4417", at="1h"), "When?")
    await world.say(ANA, "Remind me to send the deck, and of the code")
    assert "When did you mean?" in world.model.tool_results[0]
    assert "Use only words" in world.model.tool_results[1]
    assert "no reminders" in await listing(world)

    world.model.script(DECK, "Done.")
    assert "send the deck" in (await world.say(ANA, "Friday at 9")).remarks


async def test_asking_twice_sets_one_reminder(world, outbox):
    world.model.script(DECK, DECK, "Done.")
    await world.say(ANA, "Remind me on Friday to send the deck")
    assert "1 schedule." in await listing(world)


async def test_a_command_with_no_time_asks_for_one(world, outbox):
    answer = await world.run(ANA, "/wellkept remind water the ferns")
    assert (answer.form.fields[0].name, answer.form.fields[1].value) == ("at", "water the ferns")
    assert "At what time?" in await world.command(ANA, "/wellkept remind ferns at=friday")
    assert "time of day" in await world.command(ANA, "/wellkept remind ferns every=day")
    assert "What should I" in await world.command(ANA, "/wellkept remind at=5m")
    assert "no reminders" in await listing(world)


async def test_only_its_owner_sees_snoozes_and_cancels_a_reminder(world, outbox):
    await world.run(ANA, "/wellkept remind call the *clinic* at=45m")
    for other in (BEN, ADMIN):
        assert "clinic" not in await listing(world, other)
        assert (await world.run(other, "/wellkept cancel r1")).failed
        assert (await world.run(other, "/wellkept snooze r1")).failed
    assert r"call the \*clinic\*" in await listing(world, ANA, dm(ANA))

    await later(world, minutes=45)
    assert not (await world.run(ANA, outbox.sent[0][1].answer.actions[0].command)).failed
    await later(world, minutes=10)
    assert len(outbox.sent) == 2

    await world.run(ANA, "/wellkept snooze 1 friday 9:00")
    assert "Fri 2026-03-13 09:00" in await listing(world)
    assert await world.command(ANA, "/wellkept cancel r1") == "Cancelled the reminder `r1`."
    await later(world, days=7)
    assert len(outbox.sent) == 2
    assert "clinic" not in await world.stored_text()


async def test_snoozing_a_repeat_keeps_its_usual_time(world, outbox):
    await world.run(ANA, "/wellkept remind pills at=13:00 every=day")
    await later(world, hours=1)
    await world.run(ANA, "/wellkept snooze r1")
    await later(world, hours=1)
    assert len(outbox.sent) == 2
    assert "Wed 2026-03-11 13:00 (UTC), then every day" in await listing(world)


async def test_the_model_lists_only_what_the_channel_may_hear(world, outbox):
    await world.run(ANA, "/wellkept remind call the clinic at=1h", dm(ANA))
    await world.run(ANA, "/wellkept remind buy milk at=1h")
    await world.run(BEN, "/wellkept remind sell shares at=1h")
    world.model.script(Calls("list_schedules"), Calls("cancel_schedule", id="r1"), "Here.")
    await world.say(ANA, "What are my reminders? Cancel the first")
    listed, refused = world.model.tool_results
    assert ("milk" in listed, "clinic" in listed, "shares" in listed) == (True, False, False)
    assert refused.startswith("error")
    assert "clinic" in await listing(world)


async def test_a_channel_that_was_opened_gets_no_private_text(world, outbox):
    await world.run(ANA, "/wellkept remind plan the layoffs at=1h", STAFF)
    outbox.places["staff"] = channel("staff")
    await later(world, hours=1)
    assert "`r1` is due" in outbox.texts()[0]
    assert "layoffs" not in outbox.texts()[0]
    assert "layoffs" in await listing(world)


async def test_after_a_week_of_downtime_missed_repeats_come_as_one(world, outbox):
    await world.run(ANA, "/wellkept remind pills at=13:00 every=day")
    await world.run(ANA, "/wellkept remind send the deck at=friday 9:00")
    await world.restart()
    await later(world, days=7)
    assert outbox.sent == []  # This process has no connection to the server yet.
    with world.bot.outboxes.registered(outbox):
        await later(world, seconds=1)
    deck, pills = sorted(outbox.texts(), reverse=True)
    assert "late. It was due on Fri 2026-03-13 09:00" in deck
    assert "also missed 6 later repeats" in pills
    assert "Next: Tue 2026-03-17 13:00" in await listing(world)


async def test_a_repeat_keeps_its_time_of_day_in_a_new_zone_and_over_a_clock_change(world, outbox):
    await world.run(ANA, "/memory timezone Europe/Berlin")
    await world.run(ANA, "/wellkept remind pills at=9:00 every=day")
    await world.run(ANA, "/wellkept remind the call at=2026-12-01T09:00")
    await world.run(ANA, "/memory timezone America/New_York")
    assert "Wed 2026-03-11 09:00 (America/New_York)" in await listing(world)
    assert "Tue 2026-12-01 03:00 (America/New_York)" in await listing(world)

    world.clock.now, hours = datetime(2026, 10, 30, 20, tzinfo=UTC), []
    await later(world, hours=0)
    for _ in range(72):
        before = len(outbox.sent)
        await later(world, hours=1)
        hours += [world.clock.now.hour] * (len(outbox.sent) - before)
    assert hours == [13, 14, 14]


async def test_a_lost_answer_does_not_send_it_twice(world, outbox):
    await world.run(ANA, "/wellkept remind stretch at=1m")
    outbox.loses_answers = 1
    await later(world, minutes=1)
    assert "Trying again. The line dropped." in await listing(world)
    await later(world, minutes=1)
    assert len(outbox.sent) == 1
    assert "no reminders" in await listing(world)


async def test_a_refusal_stops_it_visibly_until_it_is_tried_again(world, outbox):
    await world.run(ANA, "/wellkept remind stretch at=1m every=day", dm(ANA))
    outbox.error = UnreadableError("I can't send you DMs.")
    await later(world, minutes=1)
    [item] = (await world.run(ANA, "/wellkept schedules")).items
    assert "**Stopped.**" in item.text
    assert "I can't send you DMs." in item.text
    assert await world.rows("SELECT * FROM jobs") == []

    outbox.error = None
    await world.run(ANA, item.actions[0].command)
    await later(world, seconds=1)
    assert len(outbox.sent) == 1
    assert "Next: Wed" in await listing(world)


async def test_an_outage_is_not_retried_for_ever(world, outbox, monkeypatch):
    monkeypatch.setitem(schedule_sending.TRIES, "reminder", 10)
    await world.run(ANA, "/wellkept remind stretch at=1m")
    outbox.error = DeliveryError("It cannot be reached.")
    while await world.rows("SELECT * FROM jobs"):
        await later(world, minutes=5)
    assert world.clock.now.minute == 50
    assert "was not sent. It cannot be reached." in await listing(world)


async def test_slow_jobs_do_not_hold_up_a_reminder(world, outbox):
    archiving, release = asyncio.Semaphore(0), asyncio.Event()

    async def hang(_):
        archiving.release()
        await release.wait()

    world.model.before_fill = hang
    for number in range(JOBS_AT_ONCE + 1):
        await world.say(type(ANA)(f"u{number}", "Sam"), "hello", channel(f"room{number}"))
    await world.run(ANA, "/wellkept remind stretch at=2d")
    world.clock.advance(days=1)
    working = asyncio.create_task(world.bot.worker.run())
    for _ in range(JOBS_AT_ONCE):
        await archiving.acquire()
    world.clock.advance(days=1)
    async with asyncio.timeout(30):
        while not outbox.sent:
            await asyncio.sleep(0.02)
    working.cancel()
    await asyncio.wait([working])


async def test_limits(world, outbox, monkeypatch):
    monkeypatch.setitem(schedules.PER_PERSON, "reminder", 2)
    assert "too often" in await world.command(ANA, "/wellkept remind a every=14m")
    assert "too often" in await world.command(
        ANA, "/wellkept remind a every=FREQ=DAILY;BYHOUR=9;BYMINUTE=0,1"
    )
    assert "limit is 1,000" in await world.command(ANA, f"/wellkept remind {'a' * 1001} at=1h")
    assert not (await world.run(ANA, "/wellkept remind a every=15m")).failed
    assert not (await world.run(ANA, f"/wellkept remind {'a' * 1000} at=1h")).failed
    assert "at most 2 reminders" in await world.command(ANA, "/wellkept remind c at=1h")
    assert not (await world.run(BEN, "/wellkept remind c at=1h")).failed


async def test_nothing_is_set_off_the_record_or_with_a_secret(world, outbox):
    await world.run(ANA, f"/wellkept remind rotate sk-ant-api03-{'a1B2' * 12} at=1h")
    assert "a1B2" not in await world.stored_text()
    await world.run(ANA, "/memory pause")
    world.model.script(DECK, "No.")
    await world.say(ANA, "Remind me on Friday to send the deck")
    assert "memory is paused" in world.model.tool_results[0]
    assert "memory is paused" in await world.command(ANA, "/wellkept remind deck at=1h")
    await later(world, hours=1)
    assert len(outbox.sent) == 1


async def test_the_prompt_says_what_this_model_can_do_here(world):
    assert "only by setting them with a tool" in await world.seen_by_model(ANA, "hi")
    api = channel("api", Visibility.PRIVATE, SpaceKey(Platform.API, "tenant"))
    assert "You cannot send reminders" in await world.seen_by_model(ANA, "hi", api)
    await world.run(ADMIN, "/wellkept channel story", STAFF)
    assert "`/wellkept remind`" in await world.seen_by_model(ANA, "hi", STAFF)
    for traits in ({"tools": False}, {"tools": False, "small": True}):
        world.model = ScriptedModel(**traits)
        await world.restart()
        await world.say(OWNER, "Remind me on Friday to call my mother", CHAT)
        assert "`/wellkept remind`" in text_of(world.model.prompts[-1])


async def test_a_repeat_whose_time_has_passed_in_the_new_zone_waits_for_the_next(world, outbox):
    await world.run(ANA, "/wellkept remind pills at=14:00 every=day")
    await world.run(ANA, "/memory timezone Asia/Tokyo")
    await later(world, minutes=1)
    assert outbox.sent == []
    assert "Wed 2026-03-11 14:00 (Asia/Tokyo)" in await listing(world)
