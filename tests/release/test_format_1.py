"""The release's data opens whole: every row keeps its values, and the bot acts on them."""

import json
from contextlib import ExitStack

import pytest

from bot.events import Visibility
from bot.projects import local_speaker, project_place
from tests.fakes.process import Host
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, GENERAL, World, channel, dm
from tests.release.clients import api_client, call
from tests.release.released_data import (
    CHATMEMORY_KEY,
    DATABASE_KEY,
    FOLDER,
    SLACK_ANA,
    SLACK_DM,
    STAFF,
    STORY,
    copy_to,
    lost_rows,
    query,
    tables,
    token,
    wellkept,
)

FORMS = ("sqlite", "encrypted", "backup", "moved to postgres", "backup in postgres")
PARTNERS = channel("partners", Visibility.EXTERNAL)


@pytest.fixture(params=FORMS)
async def world(request, tmp_path):
    """The current bot, on the released data, put in place as a host would."""
    form, database = request.param, {}
    with ExitStack() as stack:
        async with Host(tmp_path) as host:
            if "postgres" in form:
                cluster = request.getfixturevalue("cluster")
                database["url"] = stack.enter_context(cluster.database(migrated=False))
                host.env["WELLKEPT_DATABASE__URL"] = database["url"]
            if "backup" in form:
                await wellkept(host, "restore", copy_to(host.folder, "backup.db") / "wellkept.db")
            elif form == "encrypted":
                copy_to(host.home, "encrypted.db")
                database["key"] = DATABASE_KEY
            else:
                copy_to(host.home)
            if form == "moved to postgres":
                await wellkept(host, "database", "to-postgres")
        async with World(host.home, database=database) as world:
            yield world


async def second_turn(world, speaker, text, place):
    """Return the prompt of a conversation's second turn, which is the first with summaries."""
    await world.say(speaker, "hello", place)
    return await world.seen_by_model(speaker, text, place)


def test_the_released_file_is_format_1_with_rows_in_every_table():
    assert tables()["migrations"].rows == [(1,)]
    assert len(tables()) == 33
    assert [name for name, table in tables().items() if not table.rows] == []


async def test_every_row_keeps_its_values_and_no_id_is_used_again(world):
    assert await lost_rows(world) == {}

    await world.say(BEN, "A new message")
    await world.run(BEN, "/memory set instrument tuba")
    counters = dict(query("SELECT name, seq FROM sqlite_sequence").rows)
    for table, text in (("messages", "A new message"), ("memories", "tuba")):
        ((highest,),) = query(f"SELECT MAX(id) FROM {table}").rows
        ((new,),) = await world.rows(f"SELECT id FROM {table} WHERE text = '{text}'")
        assert highest < counters[table] < new


async def test_a_lost_or_changed_row_is_found_and_additions_are_not(tmp_path):
    async with World(copy_to(tmp_path)) as world:
        async with world.database.write() as session:
            await session.script("ALTER TABLE people ADD COLUMN extra TEXT")
            await session.script("CREATE TABLE extras (id BIGINT)")
        await world.run(BEN, "/remember Something new")
        assert await lost_rows(world) == {}

        async with world.database.write() as session:
            await session.rows("DELETE FROM shares")
            await session.rows("UPDATE personas SET instructions = '' WHERE name = 'pirate'")
        lost = await lost_rows(world)
        assert {name: len(rows) for name, rows in lost.items()} == {"shares": 1, "personas": 1}


async def test_memories_reach_their_audience_and_no_other(world):
    public = await second_turn(world, ANA, "my sourdough, locker code and walnuts?", channel("new"))
    for fact in ('"home_city": "Ghent"', '"nickname": "みっちゃん"', '"tea": "sencha"'):
        assert fact in public
    assert '"likes"' not in public
    assert "75% hydration" in public
    assert "They said: I moved to Ghent" in public
    assert "marigold" not in public
    assert "allerg" not in public

    for speaker, place in ((ANA, dm(ANA)), (SLACK_ANA, SLACK_DM)):
        private = await second_turn(world, speaker, "what is the locker code?", place)
        assert '"allergy": "walnuts"' in private
        assert "marigold" in private
        assert "They said: I am allergic to walnuts" in private
    assert "marigold" not in await second_turn(world, BEN, "what is the locker code?", dm(BEN))

    owner, garden = local_speaker(), project_place("Garden", "Beds")
    for speaker, question, answer, right, wrong in (
        (BEN, "where is the spare key?", "blue flowerpot", channel("other"), PARTNERS),
        (BEN, "when does the merger close?", "Halcyon", STAFF, GENERAL),
        (BEN, "who guards the crown?", "amber", STORY, GENERAL),
        (owner, "when do I prune the roses?", "in February", garden, project_place()),
    ):
        assert answer not in await second_turn(world, speaker, question, wrong)
        assert answer in await second_turn(world, speaker, question, right)

    assert "flowerpot" in await world.command(BEN, "/memory search spare key")
    assert "Halcyon" in await world.command(BEN, "/memory search merger", STAFF)
    assert "Halcyon" not in await world.command(BEN, "/memory search merger")


async def test_chips_personas_and_switches_still_apply(world):
    assert "Forges swords." not in await world.seen_by_model(BEN, "hello")
    seen = await world.seen_by_model(BEN, "Is john at the relic, or the reef?")
    assert "Forges swords." in seen
    assert "No longer told." not in seen
    assert "Never published." not in seen
    assert "Its lamp is green." in await world.seen_by_model(BEN, "the lighthouse", dm(BEN))
    assert "Its lamp is green." in await world.seen_by_model(BEN, "hello", channel("waiting"))

    resumed = await world.seen_by_model(BEN, "and tomorrow?", channel("open"))
    for kept in ("The ferry was late today", "Sails at noon.", "Be a pirate.", "Arr, matey"):
        assert kept in resumed

    assert not (await world.say(BEN, "hello", channel("quiet"))).reply
    assert (await world.chatter(BEN, "anybody?", channel("help"))).reply
    await world.chatter(BEN, "Bring lemonade", channel("lounge"))
    await world.say(CLEO, "I have a tortoise")
    stored = await world.stored_text()
    assert "Bring lemonade" in stored
    assert "tortoise" not in stored
    assert "quillfish" not in stored


async def test_tokens_and_chatmemory_rows_still_work(world):
    facts, fact = "/v1/channels/orders/facts", {"person": "Zoe", "key": "hat", "value": "felt"}
    for name, reads, writes in (("revoked", 401, 401), ("reader", 200, 403), ("writer", 200, 200)):
        async with api_client(world, token(name)) as client:
            assert (await client.get(facts, params={"person": "Zoe"})).status_code == reads
            assert (await client.post(facts, json=fact)).status_code == writes

    async with api_client(world, token("reader")) as client:
        found = await call(client, "POST", "/v1/channels/orders/recall", {"query": "order number"})
        assert "4471" in json.dumps(found)
        for user, headers in (("clear", {}), ("sealed", {"encryption-key": CHATMEMORY_KEY})):
            histories, archives, entities = [
                await call(client, "GET", f"/{kind}/{user}", headers=headers)
                for kind in ("histories", "archives", "entities")
            ]
            assert [line["content"] for line in histories["messages"]] == ["I keep bees", None]
            assert archives["archives"][0]["archive"] == "They said: I keep bees"
            assert entities["entities"] == {"age": 28, "zip": "28"}
        wrong = await client.get("/histories/sealed", headers={"encryption-key": "another"})
        assert wrong.status_code == 400


async def test_work_that_was_waiting_is_done(world):
    world.model.learns("play the cello", "instrument", "cello")
    world.model.labels("Oil the hinges", "Door care", hinges=9)
    assert "Failing: 2 background jobs" in await world.command(ADMIN, "/wellkept usage")

    assert await world.bot.worker.drain() == []
    shown = await world.command(BEN, "/memory show")
    assert "cello" in shown
    stored = await world.stored_text()
    assert "Door care" in stored
    assert "They said: This one is retried" in stored
    assert "They said: This one is given up" not in stored
    assert "Failing: 1 background job" in await world.command(ADMIN, "/wellkept usage")

    left = "SELECT key FROM spaces WHERE key IN ('left', 'server') ORDER BY key"
    assert await world.rows(left) == [("left",), ("server",)]
    world.clock.advance(days=8)
    assert await world.bot.worker.drain() == []
    assert await world.rows(left) == [("server",)]


def holds(now, before):
    """Tell whether a JSON value has all of an earlier one. It may have more keys."""
    if isinstance(before, dict):
        return all(key in now and holds(now[key], value) for key, value in before.items())
    if isinstance(before, list):
        return len(now) == len(before) and all(map(holds, now, before))
    return now == before


async def test_a_memory_export_has_all_that_it_had(tmp_path):
    released = json.loads((FOLDER / "memory_export.json").read_bytes())
    async with World(copy_to(tmp_path)) as world:
        now = json.loads((await world.run(ANA, "/memory export", dm(ANA))).file.data)
    assert [key for key in released if not holds(now.get(key), released[key])] == []
    assert not holds(now, released | {"name": "Ben"})


async def test_exported_notes_and_chips_can_be_imported(tmp_path):
    async with Host(tmp_path) as host:
        await wellkept(host, "import", FOLDER / "notes_export" / "Garden")
        await wellkept(host, "chips", "import", FOLDER / "chips_export.json", "--project", "Garden")
        exported = await wellkept(host, "chips", "export", "--project", "Garden")
    released = json.loads((FOLDER / "chips_export.json").read_bytes())
    for field in ("name", "keywords", "secondary", "logic", "content"):
        assert [chip.get(field) for chip in json.loads(exported)["chips"]] == [
            chip.get(field) for chip in released["chips"]
        ]
    async with World(host.home) as world:
        question = "Should John prune the roses?"
        seen = await world.seen_by_model(local_speaker(), question, project_place("Garden"))
    assert "Prune the roses in February" in seen
    assert "Forges swords." in seen


async def test_forgetting_a_released_fact_cuts_and_sets_aside_and_keeps_the_rest(tmp_path):
    async with World(copy_to(tmp_path)) as world:
        # The released replies had Ana's tea in their prompts, but none of them repeats it.
        async with world.database.write() as session:
            await session.rows("UPDATE messages SET text = 'Sure. Have a sencha.' WHERE id = 18")
        await world.say(ANA, "is sencha bitter?", dm(ANA))
        before = dict(await world.rows("SELECT id, text FROM messages"))
        kept = "SELECT * FROM memories WHERE kind <> 'summary' AND title <> 'tea' ORDER BY id"
        others = await world.rows(kept)

        receipt = await world.command(ANA, "/memory forget tea")

        assert receipt.startswith("Forgot 1 fact")
        assert "from 1 reply. I set aside 1 message" in receipt
        after = dict(await world.rows("SELECT id, text FROM messages"))
        assert after == before | {18: "Sure. [forgotten]"}
        assert await world.rows(kept) == others
        await world.idle()
        seen = await second_turn(world, ANA, "what do I drink, and is it bitter?", dm(ANA))
        assert ("sencha" in seen, "walnuts" in seen) == (False, True)

        await world.run(ANA, "/memory forget home_city")
        await world.idle()
        stored = await world.stored_text()
        assert ("Porto" in stored, "Ghent" in stored) == (False, False)
        assert set(after) - set(dict(await world.rows("SELECT id, 1 FROM messages"))) == {
            1,
            2,
            13,
            14,
        }
        assert await world.rows(kept) == [row for row in others if "home_city" not in row]
