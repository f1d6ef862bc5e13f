"""`/remember` and Memory Assist."""

import pytest

from bot.events import Visibility
from bot.llm.model import ModelUnavailableError
from bot.projects import local_speaker, project_place
from tests.fakes.world import ANA, BEN, GENERAL, channel, dm


async def attached(world, text, speaker=ANA, place=GENERAL):
    await world.say(speaker, text, place)
    context = world.model.prompts[-1].context
    return [line.split('"')[1] for line in context.splitlines() if line.startswith("<note ")]


async def test_the_two_highest_sums_are_attached_and_none_with_assist_off(world):
    world.model.labels("one", "First", flour=3, oven=3)
    world.model.labels("two", "Second", flour=5)
    world.model.labels("three", "Third", oven=9, tax=10)
    for number in ("one", "two", "three"):
        await world.run(ANA, f"/remember {world.post(BEN, f'Tip {number}').link}")

    assert await attached(world, "Which FLOURS suit these ovens?") == ["Third", "First"]
    why = await world.command(ANA, "/memory why")
    assert "score 9" in why
    assert "score 5, but left out" in why

    await world.run(ANA, "/memory assist off")
    assert await attached(world, "Which flour suits my oven?") == []


async def test_small_talk_attaches_nothing_and_a_question_one_note(world):
    await world.run(ANA, "/remember Sourdough wants 75% hydration")
    await world.run(ANA, "/remember Tax returns are due on 31 January")
    assert await attached(world, "Morning!") == []
    assert await attached(world, "how wet should my sourdough be?") == [
        "Sourdough wants 75% hydration"
    ]


async def test_different_notes_leave_the_prefix_byte_for_byte_the_same(world):
    await world.run(ANA, "/remember Sourdough wants 75% hydration")
    await world.run(ANA, "/remember Tax returns are due on 31 January")
    await world.say(ANA, "about that sourdough")
    world.clock.advance(minutes=1)
    await world.say(ANA, "when are returns due?")

    first, second = world.model.prompts
    assert "75%" in first.context
    assert "75%" not in second.context
    assert "31 January" in second.context
    assert second.system == first.system
    assert second.lines[: len(first.lines)] == first.lines


async def test_assist_becomes_available_with_the_first_note(world):
    assert "needs a note" in await world.command(ANA, "/memory assist on")
    assert "Memory Assist is now on" in await world.command(ANA, "/remember oil the hinges")
    assert "Assist is on" in await world.command(ANA, "/memory assist")


async def test_a_note_is_for_its_owner_unless_it_is_for_everyone(world):
    await world.run(ANA, "/remember hinges squeak")
    await world.run(ANA, "/remember gutters leak for=everyone")
    assert await attached(world, "hinges and gutters", BEN) == ["gutters leak"]


async def test_a_note_keeps_its_sources_audience(world):
    staff = channel("staff", Visibility.PRIVATE)
    await world.run(ANA, f"/remember {world.post(BEN, 'layoffs loom', staff).link} for=everyone")
    assert await attached(world, "layoffs?") == []
    assert await attached(world, "layoffs?", place=dm(ANA)) == []
    assert await attached(world, "layoffs?", place=staff) == ["layoffs loom"]
    assert "other people's words" in await world.command(ANA, "/memory share n1")


async def test_a_link_that_the_caller_cannot_read_is_refused(world):
    answer = await world.run(ANA, "/remember https://chat.example/channels/1/1/404")
    assert answer.failed
    assert await world.rows("SELECT * FROM memories") == []


@pytest.mark.parametrize("place", [GENERAL, project_place()])
async def test_bare_keeps_the_last_reply_and_last_keeps_a_stretch(world, place):
    assert "not replied here yet" in await world.command(ANA, "/remember", place)
    world.model.script("Use rye.", "At 230 degrees.")
    await world.say(ANA, "Which flour?", place)
    await world.say(ANA, "How hot?", place)
    await world.run(ANA, "/remember", place)
    await world.run(ANA, "/remember last=3", place)
    assert await world.rows("SELECT text FROM memories ORDER BY id") == [
        ("At 230 degrees.",),
        ("Wellkept: Use rye.\nAna: How hot?\nWellkept: At 230 degrees.",),
    ]


async def test_a_message_is_trimmed_in_a_form_and_can_be_undone(world):
    said = await world.say(ANA, "Blah blah. The gate code changes on Friday.")
    form = (await world.run(ANA, "/remember", message=said.post.id, trim="yes")).form
    assert form.fields[0].value == said.post.text
    answer = await world.run(ANA, form.command, text="The gate code changes on Friday.")
    assert await world.rows("SELECT text FROM memories") == [("The gate code changes on Friday.",)]
    assert "I removed 1 note." in await world.command(ANA, answer.actions[0].command)


async def test_a_note_works_during_an_outage_and_is_labelled_after_it(world):
    def down(shape):
        raise ModelUnavailableError("Down.")

    world.model.before_fill = down
    assert not (await world.run(ANA, "/remember hinges squeak")).failed
    assert await attached(world, "those hinges") == ["hinges squeak"]

    world.model.before_fill = lambda shape: None
    world.model.labels("hinges", "Door care", **{f"word{n}": n * 2 for n in range(12)})
    await world.idle()
    note = await world.core.notes.get(1)
    assert note.memory.title == "Door care"
    assert len(note.keywords) == 10
    assert all(1 <= weight <= 10 for _, weight in note.keywords)


async def test_a_label_can_be_edited(world):
    await world.run(ANA, "/remember hinges squeak")
    await world.run(ANA, '/memory edit n1 title=Doors keywords="garden gate:9, oil"')
    assert (await world.core.notes.get(1)).keywords == [("garden gate", 9), ("oil", 5)]
    assert await attached(world, "the garden gates") == ["Doors"]


async def test_a_token_is_masked_and_a_commit_id_is_not(world):
    token, commit = "ghp_" + "aB3" * 12, "3eb6f2c" * 5 + "01234"
    said = await world.say(ANA, f"deploy {commit} with {token}")
    assert "password or key" in said.whispered[0].text
    assert "masked" in await world.command(ANA, f"/remember {said.post.link}")
    stored = await world.stored_text()
    assert commit in stored
    assert token.lower() not in stored.lower()


async def test_a_note_serves_every_chat_of_its_project_in_any_script(world):
    me = local_speaker()
    world.model.labels("たい焼き", "店", たい焼き=9)
    await world.run(me, "/remember 駅前のたい焼きは尻尾まで餡", project_place("p", "one"))
    assert await attached(world, "たい焼きが食べたい", me, project_place("p", "two")) == ["店"]
    assert await attached(world, "たい焼きが食べたい", me, project_place("q")) == []


async def test_long_notes_stay_within_the_budget_and_keep_the_relevant_part(world):
    filler = "Nothing to see on this line.\n" * 500
    for name in ("alpha", "bravo"):
        world.model.labels(name, name, gutters=5)
        await world.run(ANA, f"/remember {name}\n{filler}The {name} gutters leak.\n{filler}")
    await world.say(ANA, "gutters?")
    context = world.model.prompts[-1].context
    assert len(context) < 6500
    assert context.count("gutters leak") == 2
