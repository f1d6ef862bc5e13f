"""On the web, forgetting first shows what it will do, and then does only that."""

import re

from bot.projects import local_speaker, project_place
from tests.fakes.model import text_of
from tests.web.steps import KITCHEN, OWNER, events_of, say, texts, urls_of

PANTRY = project_place("Baking", "Pantry")


async def open_dialog(owner, project, kind, words=""):
    page = await owner.get(f"{project}/memory", params={"words": words})
    return (await owner.get(re.search(rf'hx-get="(\S+/{kind}/\d+/forget)"', page.text)[1])).text


def outcomes(dialog):
    return re.findall(r"<h3>Will be (.+)</h3>", dialog)


async def confirm(owner, dialog):
    return events_of(await owner.delete(re.search(r'hx-delete="(\S+)"', dialog)[1]))["done"]


async def seen_by_model(world, owner, chat, text):
    await say(owner, chat, text)
    return text_of(world.model.prompts[-1])


async def test_a_word_that_only_looks_like_the_value_is_untouched(world, owner):
    chat, project, _ = await urls_of(world)
    for text in ("the meter read 40211", "please read the lease"):
        await say(owner, chat, text)
    await world.run(OWNER, "/memory set hometown Reading", KITCHEN)
    before, dialog = await texts(world), await open_dialog(owner, project, "fact")
    assert outcomes(dialog) == ["deleted: 1 fact"]
    assert (await confirm(owner, dialog)).startswith("Forgot 1 fact. Backups")
    assert await texts(world) == before


async def test_a_message_with_the_value_stays_marked_in_its_chat_until_used_again(world, owner):
    chat, project, _ = await urls_of(world, PANTRY)
    other = (await urls_of(world, project_place("Tax")))[1]
    world.model.script("Add coconut milk.")
    await say(owner, chat, "a <b>green</b> curry recipe?")
    await world.run(OWNER, "/memory set colour green", KITCHEN)
    dialog = await open_dialog(owner, project, "fact")
    assert "&lt;b&gt;green" in dialog
    assert "I set aside 1 message" in await confirm(owner, dialog)
    transcript = (await owner.get(chat)).text
    assert "coconut" in transcript
    assert transcript.count("Set aside") == 2
    assert "set aside" in events_of(await owner.post(f"{chat}/retry"))["refused"]
    assert not re.search("green|coconut", await seen_by_model(world, owner, chat, "that recipe?"))

    page = (await owner.get(f"{project}/memory")).text
    assert "&lt;b&gt;green" in page
    assert "green" not in (await owner.get(f"{other}/memory")).text
    release = re.search(r'hx-post="(\S+/release)"', page)[1]
    assert "refused" in events_of(await owner.post(release.replace(project, other)))
    await owner.post(release)
    assert "Set aside" not in (await owner.get(chat)).text
    assert "coconut" in await seen_by_model(world, owner, chat, "that recipe?")


async def test_forgetting_one_topic_of_a_conversation_keeps_the_others(world, owner):
    chat, project, _ = await urls_of(world)
    world.model.learns("allergic", "allergies", "sesame")
    for text in ("I am allergic to sesame", "my lease ends in June", "I had a row with Jake"):
        await say(owner, chat, text)
    await world.idle()
    dialog = await open_dialog(owner, project, "message", "Jake")
    assert outcomes(dialog) == ["deleted: 1 message, 1 reply and 1 summary"]
    await confirm(owner, dialog)
    await world.idle()
    assert "Jake" not in await world.stored_text()
    page = (await owner.get(f"{project}/memory")).text
    assert "sesame</strong>" in page
    assert "lease ends" in page


async def test_the_dialog_changes_nothing_and_the_receipt_agrees_with_it(world, owner):
    chat, project, _ = await urls_of(world)
    await world.run(OWNER, "/memory set condition HIV", KITCHEN)
    world.model.script("Rest. With HIV, see a doctor.", "Yes.")
    await say(owner, chat, "any advice?")
    await say(owner, chat, "as you know I have HIV, is this vaccine safe?")
    before, dialog = await world.stored_text(), await open_dialog(owner, project, "fact")
    assert outcomes(dialog) == ["deleted: 1 fact", "cut: 1 reply", "set aside: 1 message"]
    assert await world.stored_text() == before
    assert re.match("Forgot 1 fact.*from 1 reply.*aside 1 message", await confirm(owner, dialog))
    assert "HIV" not in await seen_by_model(world, owner, chat, "the vaccine?")

    dialog = await open_dialog(owner, project, "message")
    assert outcomes(dialog) == ["deleted: 1 message and 1 reply"]
    await confirm(owner, dialog)
    assert await texts(world) == ["any advice?", "Rest. [forgotten]", "the vaccine?", "Noted."]


async def test_every_set_aside_message_can_be_reached_by_paging(world, owner):
    chat, project, _ = await urls_of(world)
    for number in range(21):
        await world.say(OWNER, f"errand {number} in Tartu", KITCHEN)
    await world.run(OWNER, "/memory set town Tartu", KITCHEN)
    dialog = await open_dialog(owner, project, "fact")
    assert "And 16 more" in dialog
    await confirm(owner, dialog)
    first = (await owner.get(f"{project}/memory")).text
    rest = (await owner.get(re.search(r'hx-get="(\S+skip=\d+)"', first)[1])).text
    assert re.findall(r"errand (\d+)", first + rest) == [str(n) for n in range(20, -1, -1)]
    assert "Tartu" not in await seen_by_model(world, owner, chat, "which errands?")


async def test_deleting_a_message_spares_other_answers_and_a_shared_note(world, owner):
    chat, project, _ = await urls_of(world)
    await say(owner, chat, "oops wrong server")
    world.model.answer, ben = lambda _: "Restart the server.", local_speaker("Ben")
    for number in range(3):
        await world.say(ben, f"server tip {number}?", KITCHEN)
    await world.run(ben, "/remember for=everyone", KITCHEN)
    await world.run(OWNER, "/remember My own note", KITCHEN)
    before = await texts(world)
    await confirm(owner, await open_dialog(owner, project, "message", "oops"))
    assert await texts(world) == before[2:]
    page = (await owner.get(f"{project}/memory")).text
    assert "Restart the server" in page
    assert re.findall(r"Shared by (\w+)", page) == ["Ben"]
