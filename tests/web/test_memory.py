import re

from bot.projects import local_speaker, project_place
from tests.web.steps import KITCHEN, OWNER, events_of, say, urls_of


async def address_of(owner, project, kind):
    page = await owner.get(f"{project}/memory")
    return re.search(rf'hx-get="(\S+/{kind}/\d+)/forget"', page.text)[1]


async def test_a_corrected_fact_keeps_its_history_until_it_is_forgotten(world, owner):
    _, project, _ = await urls_of(world)
    await world.run(OWNER, "/memory set city Porto", KITCHEN)
    await owner.post(await address_of(owner, project, "fact"), data={"value": "Lisbon"})
    page = (await owner.get(f"{project}/memory")).text
    assert "Lisbon</strong>" in page
    assert "<del>Porto</del>" in page
    forgot = await owner.delete(await address_of(owner, project, "fact"))
    assert "Forgot 2 facts" in events_of(forgot)["done"]
    assert not re.search("Porto|Lisbon", await world.stored_text())


async def test_an_edited_note_is_found_by_its_new_keywords_and_its_old_words_are_gone(world, owner):
    chat, project, _ = await urls_of(world)
    await world.run(OWNER, "/remember Use quince", KITCHEN)
    edit = {"title": "Fruit", "text": "Use medlar", "word": ["jam", ""], "weight": [9, 5]}
    await owner.post(await address_of(owner, project, "note"), data=edit)
    assert "quince" not in await world.stored_text()
    assert "score 9" in await say(owner, chat, "What about jam?")
    assert "Use medlar" in world.model.prompts[-1].context


async def test_a_rewritten_note_still_goes_with_its_source(world, owner):
    _, project, _ = await urls_of(world)
    exchange = await world.say(OWNER, "Hello", KITCHEN)
    await world.run(OWNER, "/remember", KITCHEN)
    await owner.post(await address_of(owner, project, "note"), data={"title": "T", "text": "New"})
    await world.bot.platform_sync.posts_deleted(
        KITCHEN.space, KITCHEN.channel, [exchange.reply_post.id]
    )
    assert await world.rows("SELECT text FROM memories") == []


async def test_summaries_form_a_timeline_and_search_finds_messages(world, owner):
    chat, project, _ = await urls_of(world)
    await say(owner, chat, "I keep bees")
    await world.idle()
    assert "They said: I keep bees" in (await owner.get(f"{project}/memory")).text
    found = await owner.get(f"{project}/memory", params={"words": "bees"})
    await owner.delete(re.search(r'hx-get="(\S+/message/\d+)/forget"', found.text)[1])
    assert "bees" not in await world.stored_text()


async def test_every_note_can_be_reached_by_paging(world, owner):
    _, project, _ = await urls_of(world)
    for number in range(23):
        await world.run(OWNER, f"/remember Note {number}", KITCHEN)
    first = (await owner.get(f"{project}/memory")).text
    rest = (await owner.get(re.search(r'hx-get="(\S+skip=\d+)"', first)[1])).text
    assert re.findall(r"<h3>Note (\d+)", first + rest) == [str(n) for n in range(22, -1, -1)]


async def test_another_project_and_another_user_stay_apart(world, owner):
    _, project, _ = await urls_of(world)
    await world.run(OWNER, "/remember Tax dates", project_place("Tax"))
    await world.run(local_speaker("Ana"), "/memory set city Faro", KITCHEN)
    assert not re.search("Tax dates|Faro", (await owner.get(f"{project}/memory")).text)
    for address in ("note/1", "fact/2"):
        assert "refused" in events_of(await owner.delete(f"{project}/memory/{address}"))
