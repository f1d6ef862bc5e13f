import html
import json
import re

from bot.events import Visibility
from bot.llm.model import ModelUnavailableError
from bot.status import Finding
from tests.fakes.world import ADMIN, ANA, GENERAL, channel, dm
from tests.web.steps import events_of, urls_of


async def test_a_chip_and_a_persona_made_here_work_in_the_server(world, owner):
    chat, _, space = await urls_of(world, GENERAL)
    await owner.post(f"{space}/chips/0", data={"name": "J", "keywords": "John", "content": "Smith"})
    await owner.post(f"{space}/personas", data={"name": "bard"})
    await owner.post(f"{space}/instructions", data={"persona": "bard", "instructions": "Rhyme."})
    general = f"{space}/channels/{chat.rpartition('/')[2]}"
    await owner.post(general, data={"mode": "mentions", "persona": "bard"})
    seen = await world.seen_by_model(ANA, "Who is John?")
    assert "Smith" in seen
    assert "Rhyme." in seen


async def test_a_mode_set_here_and_then_by_command_is_announced_once(world, owner):
    chat, _, space = await urls_of(world, GENERAL)
    await owner.post(f"{space}/channels/{chat.rpartition('/')[2]}", data={"mode": "listen"})
    assert not (await world.run(ADMIN, "/wellkept channel idle=1h")).announcement
    assert (await world.run(ADMIN, "/wellkept channel listen")).announcement
    assert not (await world.chatter(ANA, "hello")).said
    assert await world.rows("SELECT text FROM messages") == [("hello",)]


async def test_listening_is_announced_before_anything_is_kept(world, owner):
    chat, _, space = await urls_of(world, GENERAL)
    await owner.post(f"{space}/channels/{chat.rpartition('/')[2]}", data={"mode": "listen"})
    assert "From now on" in (await world.chatter(ANA, "Unwarned")).remarks
    await world.chatter(ANA, "Warned")
    assert await world.rows("SELECT text FROM messages") == [("Warned",)]


async def test_no_page_shows_members_messages_or_memory(world, owner):
    in_server = channel("Zanzibar", Visibility.DM)
    paths = ["/", "/host"]
    for place in (GENERAL, dm(ANA), in_server):
        await world.say(ANA, "I live in Zanzibar", place)
        await world.run(ANA, "/remember Zanzibar", place)
        chat, project, space = await urls_of(world, place)
        paths += [chat, f"{chat}/earlier?before=99", project, f"{project}/notes.zip"]
        paths += [f"{project}/memory{rest}" for rest in ("", "?words=live", "/note/1")]
        paths += [f"{space}{rest}" for rest in ("", "/channels", "/personas", "/usage", "/chips/0")]
    for path in paths:
        response = await owner.get(path)
        assert "Zanzibar" not in response.text, path
        assert "zip" not in response.headers.get("Content-Type", ""), path


async def test_chips_are_searched_as_text(world, owner):
    _, _, space = await urls_of(world, GENERAL)
    for name, content in {"Tax": "20% due", "Moon": "Луна rises", "Sun": "a_b"}.items():
        await owner.post(
            f"{space}/chips/0", data={"name": name, "keywords": "x", "content": content}
        )
    for words, name in {
        "%": "Tax",
        "_": "Sun",
        "Луна": "Moon",
        "MOON": "Moon",
        "DUE": "Tax",
    }.items():
        listing = await owner.get(f"{space}/chips/list", params={"words": words})
        assert re.findall("<strong>(.*?)</strong>", listing.text) == [name]


async def test_an_imported_chip_survives_editing_and_its_book_can_be_deleted(world, owner):
    _, _, space = await urls_of(world, GENERAL)
    keys = ["Paris, Texas", *"abcdef"]
    book = json.dumps({"entries": {"0": {"key": keys, "content": "A town."}}})
    await owner.post(f"{space}/chips/import", files={"files": ("Atlas.json", book)})
    shown = re.search(r'name="keywords" value="(.*?)"', (await owner.get(f"{space}/chips/1")).text)
    edit = {"name": "Paris", "keywords": html.unescape(shown[1]), "content": "A city."}
    await owner.post(f"{space}/chips/1", data=edit)
    (chip,) = (await owner.get(f"{space}/chips/export")).json()["chips"]
    assert (chip["keywords"], chip["content"]) == (keys, "A city.")
    assert events_of(await owner.delete(f"{space}/chips/1/book"))["done"] == "Deleted 1 chip."


async def test_connections_and_usage_are_shown(world, owner):
    world.core.connections.report(Finding("Slack", False, "The token was revoked."))
    await world.say(ANA, "Hello")
    page = (await owner.get("/host")).text
    assert "The token was revoked." in page
    assert "10 Mar 2026: 1.0k, 1 request" in page


async def test_a_failed_job_can_be_retried(world, owner):
    def fail(shape):
        raise ModelUnavailableError("The model is down.")

    await world.say(ANA, "I keep bees")
    world.model.before_fill = fail
    await world.idle()
    page = (await owner.get("/host")).text
    assert "The model is down." in page
    world.model.before_fill = lambda shape: None
    await owner.post(re.search(r'hx-post="(/host/jobs/\S+)"', page)[1])
    await world.bot.worker.drain()
    assert await world.rows("SELECT kind FROM memories") == [("summary",)]


async def test_a_token_is_shown_once_and_can_be_revoked(world, owner):
    tokens = world.core.tokens
    made = await owner.post("/host/tokens", data={"name": "app", "read_only": "on"})
    secret = re.search(r"wk_\w+", made.text)[0]
    assert (await tokens.grant_of(secret, "other")).read_only
    assert secret not in (await owner.get("/host")).text
    assert "done" in events_of(await owner.delete("/host/tokens/app"))
    assert await tokens.grant_of(secret, "other") is None


async def test_a_guessed_encoding_is_shown_and_can_be_overridden(world, owner):
    _, _, space = await urls_of(world, GENERAL)
    book = {"files": ("Polska.csv", "name;content\nŁódź;Duże miasto w Polsce.".encode("cp1250"))}
    guessed = (await owner.post(f"{space}/chips/import", files=book)).text
    assert "<details open>" in guessed
    assert "I guessed cp1250" in guessed
    named = await owner.post(f"{space}/chips/import", files=book, data={"encoding": "cp1250"})
    assert "1 unchanged" in named.text
    assert "I guessed" not in named.text
