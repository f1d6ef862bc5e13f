import asyncio
import io
import re
import zipfile

from bot.projects import project_place
from tests.fakes.model import text_of
from tests.web.steps import KITCHEN, OWNER, events_of, say, urls_of, watched


async def test_the_terminal_finds_a_renamed_chat_with_its_past_and_its_chips(world, owner):
    chat, project, _ = await urls_of(world)
    await say(owner, chat, "I keep bees")
    await world.run(OWNER, "/chips add Hive hive Cedar channels=kitchen", KITCHEN)
    await owner.post(f"{chat}/name", data={"name": "Garden"})
    await owner.post(f"{project}/name", data={"name": "Home"})
    seen = await world.seen_by_model(OWNER, "My hive?", project_place("home", "garden"))
    assert "I keep bees" in seen
    assert "Cedar" in seen


async def test_a_name_that_is_taken_is_refused(world, owner):
    chat, project, _ = await urls_of(world)
    for path, name in (("/projects", "BAKING"), (f"{project}/chats", " kitchen ")):
        assert "already" in events_of(await owner.post(path, data={"name": name}))["refused"]
    assert "refused" not in events_of(await owner.post(f"{chat}/name", data={"name": "KITCHEN"}))


async def test_chats_without_names_are_numbered(world, owner):
    _, project, _ = await urls_of(world)
    for _ in range(2):
        await owner.post(f"{project}/chats")
    assert "New chat 2" in (await owner.get(project)).text


async def test_deleting_forgets_even_while_a_reply_is_under_way(world, owner):
    chat, project, _ = await urls_of(world)
    other, *_ = await urls_of(world, project_place("Baking", "Pantry"))
    await say(owner, other, "Quince jam")
    world.model.answer = lambda prompt: asyncio.Event().wait()
    await owner.post(f"{chat}/messages", data={"text": "Medlar jelly"})
    await owner.delete(chat)
    assert "Medlar" not in await world.stored_text()
    assert "Quince" in await world.stored_text()
    await owner.delete(project)
    assert "Quince" not in await world.stored_text()


async def test_a_reply_that_nobody_watches_is_stored(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script("Unwatched.")
    await owner.post(f"{chat}/messages", data={"text": "Hello"})
    await asyncio.sleep(0)
    await world.bot.settle(10)
    assert "Unwatched." in (await owner.get(chat)).text


async def test_a_chat_that_is_taken_up_again_goes_on_from_its_last_words(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script("Option one, or option two.")
    await say(owner, chat, "Ideas?")
    await world.idle()
    await say(owner, chat, "The latter")
    assert "option two" in text_of(world.model.prompts[-1])


async def test_a_retry_replaces_the_reply_and_keeps_the_file_and_the_note(world, owner):
    chat, *_ = await urls_of(world)
    world.model.script("Try quince.", "Try medlar.")
    await say(owner, chat, "Which?", files={"files": ("list.txt", b"Orchard inventory")})
    await world.run(OWNER, "/remember", KITCHEN)
    assert "Try medlar." in await watched(owner, await owner.post(f"{chat}/retry"))
    assert "Orchard inventory" in text_of(world.model.prompts[-1])
    assert await world.rows("SELECT text FROM memories") == [("Try quince.",)]
    assert await world.rows("SELECT text FROM messages ORDER BY id") == [
        ("Which?\n[attached: list.txt]",),
        ("Try medlar.",),
    ]


async def test_remember_keeps_each_attached_file(world, owner, quick_parsing):
    chat, *_ = await urls_of(world)
    files = [("files", ("a.md", b"# Trees\nPlant quince.")), ("files", ("b.txt", b"Medlar"))]
    answer = await owner.post(f"{chat}/messages", data={"text": "/remember"}, files=files)
    assert answer.text.count("as document") == 2
    world.model.script("Quince [p1].")
    assert "(a.md, Trees)" in await say(owner, chat, "Which trees do I plant?")


async def test_off_the_record_a_reply_is_shown_but_nothing_is_kept_or_lost(world, owner):
    chat, *_ = await urls_of(world)
    await say(owner, chat, "On record")
    await owner.post(f"{chat}/messages", data={"text": "/memory pause"})
    assert "Not saved" in await say(owner, chat, "Secret")
    assert "memory is paused" in events_of(await owner.post(f"{chat}/retry"))["refused"]
    assert await world.rows("SELECT text FROM messages WHERE person_id > 0") == [("On record",)]


async def test_a_command_opens_a_form_whose_values_become_arguments(world, owner):
    chat, *_ = await urls_of(world)
    form = await owner.post(f"{chat}/messages", data={"text": "/chips add"})
    values = dict.fromkeys(re.findall(r'name="(argument-\w+)"', form.text), "Rofco")
    added = await owner.post(f"{chat}/commands", data={"line": "/chips add", **values})
    assert "Added <strong>Rofco" in added.text


async def test_a_message_past_the_limit_is_refused_before_it_leaves_the_box(world, owner):
    chat, *_ = await urls_of(world)
    response = await owner.post(f"{chat}/messages", data={"text": "x" * 200_001})
    assert "200,000" in events_of(response)["refused"]


async def test_settings_shape_the_next_request(world, owner):
    chat, _, space = await urls_of(world)
    persona = {"persona": "default"}
    await owner.post(f"{space}/examples", data=persona | {"examples": "User: Ahoy\r\nBot: Arr"})
    await owner.post(f"{space}/instructions", data=persona | {"instructions": "Be a pirate."})
    odd = await owner.post(f"{space}/examples", data=persona | {"examples": "User: Alone"})
    assert "pairs" in events_of(odd)["refused"]
    await say(owner, chat, "Hello")
    prompt = world.model.prompts[-1]
    assert "Be a pirate." in "".join(prompt.system)
    assert [line.text for line in prompt.lines[:2]] == ["Ahoy", "Arr"]


async def test_the_notes_download_as_a_zip(world, owner):
    _, project, _ = await urls_of(world)
    await world.run(OWNER, "/remember Feed the starter", KITCHEN)
    archive = zipfile.ZipFile(io.BytesIO((await owner.get(f"{project}/notes.zip")).content))
    assert archive.read("Baking/Kitchen/Feed the s_2026-03-10.txt") == b"Feed the starter\n"
    assert b"<title>Feed the starter</title>" in archive.read("Baking/index.xml")


async def test_a_catch_up_names_its_sources_and_shows_no_html_from_the_model(world, owner):
    chat, *_ = await urls_of(world)
    await say(owner, chat, "We fire at cone 6")
    world.model.script("- Cone 6 <script>x</script> [m1]")
    answer = await owner.post(f"{chat}/messages", data={"text": "/wellkept catchup since=1d"})
    assert re.search(r"Cone 6 &lt;script.* \(#kitchen, 2026-03-10\)", answer.text, re.IGNORECASE)
