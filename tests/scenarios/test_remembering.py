"""Facts and summaries, from one conversation to the next."""

import asyncio
import re
from datetime import UTC, datetime

from bot.llm.model import ModelCutOffError, ModelUnavailableError
from tests.fakes.model import text_of
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, Speaker, channel, dm


def system(world):
    return "\n".join(world.model.prompts[-1].system)


async def test_facts_come_at_once_and_summaries_from_the_second_turn(world):
    world.model.learns("みっちゃん", "nickname", "みっちゃん")
    world.model.learns("たい焼き", "favourite_food", "たい焼き")
    for line in ("みっちゃんと呼んでください", "たい焼きが大好物です"):
        await world.say(ANA, line)
        await world.idle()
        await world.restart()

    first = await world.seen_by_model(ANA, "こんにちは")
    assert '{"Ana": {"favourite_food": "たい焼き", "nickname": "みっちゃん"}}' in system(world)
    assert "They said" not in first

    await world.say(ANA, "元気？")
    head = world.model.prompts[-1].lines[0]
    assert head.role == "user"
    assert "[s1] #general Tue 2026-03-10: They said: みっちゃんと呼んでください\n" in head.text
    assert "Tue 2026-03-10: They said: たい焼き" in head.text


async def test_only_the_five_latest_days_are_listed(world):
    for day in range(7):
        await world.say(ANA, f"entry{day}")
        await world.idle()
        world.clock.advance(days=1)
    await world.say(ANA, "hello")
    await world.say(ANA, "hello again")
    days = re.findall(r"2026.*", world.model.prompts[-1].lines[0].text)
    assert days == [f"2026-03-{10 + day}: They said: entry{day}" for day in range(2, 7)]


async def test_a_public_fact_is_known_in_another_public_channel(world):
    world.model.learns("Call me Wren", "nickname", "Wren")
    await world.say(ANA, "Call me Wren", channel("one"))
    await world.idle()
    await world.say(ANA, "hello", channel("two"))
    assert "Wren" in system(world)


async def test_namesakes_keep_their_own_facts_and_hearsay_is_nobodys(world):
    one, other = Speaker("5", "Sam"), Speaker("6", "Sam")
    world.model.learns("I play cello", "instrument", "cello")
    world.model.learns("I play drums", "instrument", "drums")
    world.model.learns("hates jazz", "dislikes", "jazz", about="Sam")
    await world.say(one, "I play cello")
    await world.say(other, "I play drums, and Sam hates jazz")
    await world.idle()

    facts = [
        await world.core.facts.about((await visit(world, who)).audience, number)
        for number, who in enumerate((one, other), 1)
    ]
    assert [[(fact.key, fact.value) for fact in own] for own in facts] == [
        [("instrument", "cello")],
        [("instrument", "drums")],
    ]


async def visit(world, speaker):
    return await world.core.directory.visit(await world.core.directory.scene(GENERAL), speaker)


async def test_archiving_sees_no_examples_and_extraction_no_chips(world):
    await world.restart(personas={"default": {"examples": ["I own a ferret", "Lovely."]}})
    await world.run(ADMIN, '/chips add name=Keep keywords=thanks content="A castle of basalt"')
    world.model.answer = lambda prompt: "The castle thanks you."
    for _ in range(5):
        assert "ferret" in await world.seen_by_model(ANA, "thanks")
        await world.idle()

    asked = list(map(text_of, world.model.background_prompts))
    extractions = [prompt for prompt in asked if "<facts>" in prompt]
    assert len(extractions) == 5
    assert not any("ferret" in prompt for prompt in asked)
    assert not any("castle" in prompt for prompt in extractions)


async def test_a_claim_that_the_message_does_not_support_is_dropped(world):
    claim = {
        "about": "Ana",
        "quote": "I own a ferret",
        "key": "pet",
        "value": "ferret",
        "change": "set",
    }
    answer = {"facts": [claim | {"message": number} for number in (1, 2, 99)]}
    world.model.before_fill = lambda shape: answer if "facts" in shape.model_fields else None
    world.model.script("I own a ferret")
    await world.say(ANA, "thanks")
    await world.idle()
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]


async def test_a_restart_after_the_idle_time_gives_exactly_one_summary(world):
    for line in ("one", "two", "three"):
        await world.say(ANA, line)
    await world.restart()
    await world.idle()
    await world.restart()
    await world.idle()
    assert await world.rows("SELECT text FROM memories") == [("They said: one / two / three",)]


async def test_a_message_during_archiving_starts_a_new_conversation(world):
    started, may_finish = asyncio.Event(), asyncio.Event()

    async def slowly(shape):
        started.set()
        await may_finish.wait()

    world.model.before_fill = slowly
    await world.say(ANA, "my boat is called Petrel")
    archiving = asyncio.create_task(world.idle())
    await started.wait()

    assert (await world.say(ANA, "Back again")).reply
    assert [line.text for line in world.model.prompts[-1].lines] == ["Back again"]
    assert "Petrel" in world.model.prompts[-1].context

    may_finish.set()
    await archiving
    await world.idle()
    assert await world.rows("SELECT text FROM memories ORDER BY id") == [
        ("They said: my boat is called Petrel",),
        ("They said: Back again",),
    ]


def failing_with(error, when=lambda shape: True):
    def fail(shape):
        if when(shape):
            raise error

    return fail


async def test_an_outage_is_waited_out_however_long(world):
    world.model.before_fill = failing_with(ModelUnavailableError("The model is down."))
    await world.say(ANA, "hello")
    for _ in range(14):
        assert await world.idle() == ["The model is down."]
    world.model.before_fill = lambda shape: None
    assert await world.idle() == []
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]
    assert await world.bot.worker.failed_jobs() == []


async def test_a_cut_off_answer_changes_nothing_is_retried_and_then_reported(world):
    cut_off = ModelCutOffError("The answer was cut off.")
    world.model.before_fill = failing_with(cut_off, lambda shape: "facts" in shape.model_fields)
    await world.say(ANA, "hello")
    errors = []
    for _ in range(13):
        world.clock.advance(hours=1)
        errors.append(await world.bot.worker.drain())

    assert errors == [["The answer was cut off."]] * 12 + [[]]
    assert await world.rows("SELECT * FROM memories") == []
    assert "Failing: 1 background job" in await world.command(ADMIN, "/wellkept usage")

    world.model.before_fill = lambda shape: None
    await world.bot.worker.retry(*await world.bot.worker.failed_jobs())
    await world.idle()
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]


async def test_a_correction_leaves_dated_history_and_languages_add_up(world):
    world.model.learns("live in Porto", "home_city", "Porto")
    world.model.learns("moved to Ghent", "home_city", "Ghent")
    world.model.learns("speak Dutch", "languages", "Dutch", "add")
    world.model.learns("speak French", "languages", "French", "add")
    await world.say(ANA, "I live in Porto and I speak Dutch")
    await world.idle()
    world.clock.advance(days=92)
    await world.say(ANA, "I moved to Ghent. I speak French")
    await world.idle()

    await world.say(ANA, "hello")
    assert '{"home_city": "Ghent", "languages": ["Dutch", "French"]}' in system(world)
    assert "earlier Porto from 2026-03-10" in await world.command(ANA, "/memory show")


async def test_a_liking_that_turns_leaves_one_current_fact(world):
    world.model.learns("enjoy running", "likes", "running", "add")
    world.model.learns("can't stand running", "likes", "running", "drop")
    world.model.learns("can't stand running", "dislikes", "running", "add")
    for line in ("I enjoy running", "I can't stand running any more"):
        await world.say(ANA, line)
        await world.idle()
    await world.say(ANA, "hello")
    assert '{"Ana": {"dislikes": "running"}}' in system(world)


async def test_a_move_mentioned_in_a_dm_changes_nothing_in_public(world):
    await world.run(ANA, "/memory set home_city Porto")
    await world.run(ANA, "/memory set home_city Ghent", dm(ANA))
    assert '"home_city": "Porto"' in await world.seen_by_model(ANA, "hello")
    assert '"home_city": "Ghent"' in await world.seen_by_model(ANA, "hello", dm(ANA))


async def test_dates_count_from_the_message_not_from_the_job(world):
    world.model.learns("recital is tomorrow", "recital", "tomorrow")
    await world.say(ANA, "my recital is tomorrow")
    world.clock.advance(days=3)
    await world.idle()
    assert '"time": "Tuesday 2026-03-10 12:00"' in text_of(world.model.background_prompts[-1])

    await world.say(ANA, "hello")
    seen = await world.seen_by_model(ANA, "hello again")
    assert '"recital": "2026-03-11"' in seen
    assert "Tue 2026-03-10: They said" in seen


async def test_a_day_is_the_persons_own(world):
    await world.run(ANA, "/memory timezone auckland")
    for hour, line in ((4, 21), "morning"), ((5, 8), "evening"):
        world.clock.now = datetime(2026, 6, *hour, tzinfo=UTC)
        await world.say(ANA, line)
        await world.idle()
    await world.say(ANA, "hello")
    seen = await world.seen_by_model(ANA, "hello again")
    assert re.findall(r"2026-06-05: They said: (\w+)", seen) == ["morning", "evening"]


async def test_the_later_source_wins_not_the_later_job(world):
    world.model.learns("sencha", "favourite_tea", "sencha")
    await world.say(ANA, "my favourite tea is sencha")
    await world.run(ANA, "/memory set favourite_tea rooibos")
    await world.idle()
    await world.say(ANA, "hello")
    assert '{"favourite_tea": "rooibos"}' in system(world)


async def test_past_the_budget_the_relevant_facts_go_in_and_none_is_deleted(world):
    await world.restart(memory={"fact_characters": 100})
    await world.run(ANA, "/memory set allergy peanuts")
    for number in range(12):
        await world.run(ANA, f"/memory set thing_{number} something or other")
    await world.say(ANA, "any allergies on file?")

    assert "peanuts" in system(world)
    assert "thing_0" not in system(world)
    assert "left out to save space" in await world.command(ANA, "/memory why")
    assert "13 facts" in await world.command(ANA, "/memory show")


async def test_a_story_is_summed_up_for_its_channel_and_makes_no_facts(world):
    crypt = channel("crypt")
    world.model.learns("300-year-old", "age", "300")
    assert (await world.run(ADMIN, "/wellkept channel story", crypt)).announcement
    assert (await world.chatter(ANA, "I'm a 300-year-old lich", crypt)).reply
    await world.idle()
    world.clock.advance(hours=9)

    assert await world.rows("SELECT kind FROM memories") == [("summary",)]
    assert "They said: I'm a 300-year-old lich" in await world.seen_by_model(BEN, "I knock", crypt)
    await world.say(ANA, "hello")
    assert "300" not in await world.seen_by_model(ANA, "how old is the lich?")


async def test_a_conversation_that_never_goes_idle_ends_at_its_cap_and_carries_over(world):
    await world.restart(memory={"conversation_messages": 4})
    for line in ("alpha", "bravo", "charlie"):
        await world.say(ANA, line)
    await world.bot.worker.drain()
    assert await world.rows("SELECT text FROM memories") == [("They said: alpha / bravo",)]
    await world.say(ANA, "delta")
    assert '"bravo"' in world.model.prompts[-1].context
