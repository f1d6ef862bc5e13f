import re

from bot.llm.model import ModelUnavailableError
from bot.projects import project_place
from tests.fakes.model import text_of
from tests.fakes.world import ANA, dm
from tests.web.steps import KITCHEN, OWNER, events_of, say, urls_of


async def test_a_cited_note_opens_with_the_message_that_it_came_from(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script("Use quince for jam.")
    await world.say(OWNER, "Which fruit?", KITCHEN)
    await world.run(OWNER, "/remember", KITCHEN)
    world.model.answer = lambda prompt: "Yes " + re.search(r"\[n\d+\]", text_of(prompt))[0]
    other, *_ = await urls_of(world, project_place("Baking", "Cellar"))
    reply = await say(owner, other, "Is quince good for jam?")
    source = (await owner.get(re.search(r'href="(\S+)" class="citation"', reply)[1])).text
    assert source.count("Use quince for jam.</p>") == 2
    assert "Which fruit?" in source
    assert f'href="{chat}"' in source


async def test_nothing_outside_the_project_opens_as_a_source_or_a_message(world, owner):
    chat, *_ = await urls_of(world)
    await world.say(ANA, "Zanzibar", dm(ANA))
    await world.say(ANA, "Zanzibar")
    await world.say(OWNER, "Zanzibar", project_place("Travel"))
    await world.say(OWNER, "Porto", KITCHEN)
    for item_id in ("m1", "m3", "m5", "m99", "nonsense"):
        assert "refused" in events_of(await owner.get(f"{chat}/sources/{item_id}"))
    assert "Porto" in (await owner.get(f"{chat}/sources/m7")).text
    current = (await owner.post(f"{chat}/current", data={"message": [1, 3, 5, 7]})).text
    assert re.findall("Zanzibar|Porto", current) == ["Porto"]


async def test_a_transcript_is_paged_by_time_and_marks_a_broken_reply(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script(["Half", ModelUnavailableError("Down.")])
    await world.say(OWNER, "Later", KITCHEN)
    world.clock.advance(days=-1)
    await world.say(OWNER, "Sooner", KITCHEN)
    page = (await owner.get(chat)).text
    assert re.findall("Sooner|Later|Cut short", page) == ["Sooner", "Later", "Cut short"]
    earlier = (await owner.get(f"{chat}/earlier?before=1")).text
    assert re.findall("Sooner|Later", earlier) == ["Sooner"]
