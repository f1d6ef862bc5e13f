"""Makes the files in tests/release/format_1/, by using the bot until every table has rows.

The files are evidence of what the release wrote, so later code must never remake them. Run this
only from the released commit, 28b5f9e, with this script and tests/release/ copied in:

    python -m scripts.record_format_1
"""

import asyncio
import gzip
import json
import re
import shutil
from contextlib import asynccontextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx2
from aiohttp import web

from adapters.web.app import web_app
from bot.events import Delivered, Incoming, Platform, SpaceKey, Visibility
from bot.llm.model import ModelCutOffError, ModelUnavailableError
from bot.projects import local_speaker, project_place
from tests.chips.books import attached, card, entry, world_info
from tests.fakes.process import Host
from tests.fakes.world import ADMIN, ANA, BEN, CLEO, GENERAL, Exchange, Speaker, World, channel, dm
from tests.release import released_data
from tests.release.clients import OWNER_TOKEN, api_client, call
from tests.release.released_data import (
    CHATMEMORY_KEY,
    DATABASE_KEY,
    FOLDER,
    SLACK_ANA,
    SLACK_DM,
    STAFF,
    STORY,
)

DEV, ELI = Speaker("4", "Dev"), Speaker("5", "Eli", zone="Asia/Tokyo")


class SplitReply(Exchange):
    """A platform that needs two posts for the reply."""

    async def deliver(self, thread, pieces):
        delivered = await super().deliver(thread, pieces)
        return Delivered((*delivered.ids, "second-part"), delivered.link)


async def run(world, speaker, line, place=GENERAL, **arguments):
    answer = await world.run(speaker, line, place, **arguments)
    assert not answer.failed, f"{line}: {answer.text}"
    return answer


async def archive(world):
    assert await world.idle() == []


async def add_chips_and_personas(world):
    for line in (
        '/chips add name=John keywords="John, the smith" content="Forges swords."',
        '/chips add name=Rules keywords=rules content="Be kind." always_on=on channels=<#crypt>',
        '/chips add name=Old keywords=relic content="No longer told." disabled=on',
        '/chips add name=Gate keywords=gate content="Shut at dusk." secondary=north logic=all',
        '/chips add name=Well keywords=well content="Dry." secondary=very logic=none order=7',
        '/chips add name=Mill keywords=mill content="Idle." secondary="wind, corn" logic=not_all',
        "/chips edit John ignore_case=on",
        "/wellkept space timezone=Europe/Lisbon member_role=77",
    ):
        await run(world, ADMIN, line)
    book = world_info(entry("Lighthouse", ["lighthouse"], "Its lamp is green."))
    await run(world, ADMIN, "/chips import book=Coast", file=attached(book))
    lore = {"name": "Ferry", "keys": ["ferry"], "content": "Sails at noon.", "priority": 5}
    mira = card(lore, description="A harbour pilot.")
    await run(world, ADMIN, "/chips import persona=on", file=attached(mira))
    pirate = {"instructions": "Be a pirate.", "examples": "User: hi\nBot: Arr, matey"}
    await run(world, ADMIN, "/wellkept persona pirate", **pirate)
    await run(world, ADMIN, "/wellkept channel story persona=pirate idle=20m", STORY)


async def talk_on_discord(world):
    learns = world.model.learns
    learns("live in Porto", "home_city", "Porto")
    learns("moved to Ghent", "home_city", "Ghent")
    learns("enjoy running", "likes", "running", "add")
    learns("gave up running", "likes", "running", "drop")
    learns("みっちゃん", "nickname", "みっちゃん")
    learns("allergic to walnuts", "allergy", "walnuts")
    world.model.labels("Sourdough", "Bread", sourdough=9, hydration=4)
    await world.say(ANA, "I live in Porto and I enjoy running")
    await world.say(ANA, "みっちゃんと呼んでください 🐝")
    await world.say(BEN, "The spare key is under the blue flowerpot, says John")
    await world.say(ANA, "I am allergic to walnuts", dm(ANA))
    await world.say(BEN, "The merger with Halcyon closes on Friday", STAFF)
    await world.chatter(ANA, "I am a lich who guards the amber crown", STORY)
    await archive(world)
    world.clock.advance(days=1)
    await world.say(ANA, "I moved to Ghent and gave up running")
    await run(world, ANA, "/remember Sourdough wants 75% hydration")
    await run(world, ANA, "/remember The locker code is marigold", dm(ANA))
    tip = world.post(BEN, "Gutters are cleared in October")
    await run(world, ANA, f"/remember {tip.link} for=everyone")
    await run(world, ANA, "/memory set tea sencha", dm(ANA))
    await run(world, ANA, "/memory share tea with=server", dm(ANA))
    await run(world, ANA, "/memory timezone Europe/Brussels")
    await world.chatter(CLEO, "Lovely weather for kites at Zandvoort")
    world.model.script("Cleo says it is lovely weather for kites at Zandvoort.")
    asked = await world.say(ANA, "How wet is my sourdough, and where is the spare key?")
    post = world.post(BEN, "Tell me more", replies_to=asked.reply_post.id)
    await world.bot.receive(Incoming(GENERAL, post, True), SplitReply(world, GENERAL, post))
    await run(world, ANA, "/wellkept new")
    await archive(world)


async def use_other_channels(world):
    listening = channel("lounge")
    await run(world, ADMIN, "/wellkept channel listen", listening)
    await world.chatter(BEN, "The picnic is by the old oak", listening)
    await run(world, ADMIN, "/wellkept channel everything", channel("help"))
    await run(world, ADMIN, "/wellkept channel off", channel("quiet"))
    await world.say(BEN, "Welcome, partners", channel("partners", Visibility.EXTERNAL))
    await world.say(BEN, "Welcome, guests", channel("visitors", guests=True))
    await world.say(BEN, "A thread of my own", replace(GENERAL, thread="alone"))
    for speaker in (BEN, CLEO):
        await world.say(speaker, "A thread for two", replace(GENERAL, thread="together"))
    hidden = channel("hidden", Visibility.PRIVATE, thread="hidden", parent="general")
    await world.say(BEN, "A private thread", hidden)
    await archive(world)
    await world.restart(memory={"conversation_messages": 2})
    for line in ("One", "Two"):
        await world.say(BEN, line, channel("busy"))
    await archive(world)
    await world.restart(memory={})


async def link_pause_and_erase(world):
    await world.say(SLACK_ANA, "Hello from Slack", SLACK_DM)
    code = re.search(r"link (\S+)`", (await run(world, ANA, "/memory link", dm(ANA))).text)[1]
    await run(world, SLACK_ANA, f"/memory link {code}", SLACK_DM)
    assert (await world.run(CLEO, "/memory link WRONG", dm(CLEO))).failed
    team = channel("team", space=SLACK_DM.space)
    await run(world, ADMIN, "/wellkept channel threads=off", team)
    await run(world, ADMIN, '/wellkept persona clerk instructions="Be brief." use=on', team)
    world.core.models.choices["other"] = world.model
    await run(world, ADMIN, "/wellkept model other", team)
    for need in ("wind", "string", "tails"):
        await run(world, CLEO, f"/remember Kites need {need}")
    await world.say(CLEO, "Do kites need wind, string and tails?")
    await run(world, CLEO, "/memory assist off")
    await run(world, CLEO, "/memory pause")
    await world.say(CLEO, "This is off the record")
    await world.say(DEV, "My secret word is quillfish", dm(DEV))
    await world.edit(await world.say(ELI, "The meeting is at three"), "The meeting is at four")
    await archive(world)
    await run(world, DEV, "/memory erase confirm", dm(DEV))
    await run(world, ELI, "/memory set pet ferret")
    await run(world, ELI, "/memory forget pet")


async def use_a_project(world):
    owner, place = local_speaker(), project_place("Garden", "Beds")
    await world.say(owner, "The tulips go in the east bed", place)
    await run(world, owner, "/remember Prune the roses in February", place)
    await archive(world)
    transport = httpx2.ASGITransport(web_app(world.bot, OWNER_TOKEN))
    async with httpx2.AsyncClient(transport=transport, base_url="http://127.0.0.1") as browser:
        home = await browser.get(f"/login?token={OWNER_TOKEN}", follow_redirects=True)
        browser.headers["X-CSRF-Token"] = re.search(r'csrf-token" content="(\w+)"', home.text)[1]
        ((space, busy),) = await world.rows("SELECT space_id, id FROM channels WHERE key = 'busy'")
        response = await browser.post(f"/spaces/{space}/channels/{busy}", data={"mode": "listen"})
        assert not response.is_error, response.text


async def use_the_api(world):
    """Return the tokens, by name."""
    tokens = {}
    for name in ("writer", "reader", "revoked"):
        _, tokens[name] = await world.core.tokens.create("shop", name, read_only=name == "reader")
    await world.core.tokens.revoke("revoked")
    async with api_client(world, tokens["writer"]) as client:
        said = [{"id": "m1", "author": "Zoe", "text": "My order number is 4471"}]
        await call(client, "POST", "/v1/channels/orders/messages", {"messages": said})
        history = {"messages": said, "archive": False}
        await call(client, "POST", "/v1/channels/history/messages", history)
        fact = {"person": "Zoe", "key": "size", "value": "medium"}
        await call(client, "POST", "/v1/channels/orders/facts", fact)
        messages = [{"role": "user", "content": "I keep bees"}, {"role": "assistant"}]
        for user, headers in (("clear", {}), ("sealed", {"encryption-key": CHATMEMORY_KEY})):
            for kind, body in (
                ("histories", {"messages": messages}),
                ("archives", {}),
                ("entities", {"entities": {"age": 28, "zip": "28"}}),
            ):
                await call(client, "POST", f"/{kind}/{user}", body, headers=headers)
        await call(client, "GET", "/healthz")
    await archive(world)
    return tokens


def fail_with(world, error):
    def fail(_shape):
        raise error

    world.model.before_fill = fail


async def leave_work_undone(world):
    fail_with(world, ModelCutOffError("The answer was cut off."))
    await world.say(BEN, "This one is given up", channel("given-up"))
    for _ in range(12):
        world.clock.advance(hours=2)
        assert await world.bot.worker.drain()
    world.clock.now = datetime(2026, 3, 10, 11, 50, tzinfo=UTC)
    fail_with(world, ModelUnavailableError("The model is down."))
    await world.say(BEN, "This one is retried", channel("retried"))
    await run(world, BEN, "/wellkept new", channel("retried"))
    await run(world, BEN, "/remember Oil the hinges")
    assert await world.bot.worker.drain()
    await world.say(BEN, "I play the cello", channel("pending"))
    await run(world, BEN, "/wellkept new", channel("pending"))
    await run(world, ADMIN, "/wellkept channel persona=pirate", channel("open"))
    await world.say(BEN, "The ferry was late today", channel("open"))
    await world.chatter(BEN, "Look, the lighthouse", channel("waiting"))
    await run(world, BEN, "/memory link", dm(BEN))
    left = SpaceKey(Platform.DISCORD, "left")
    await run(world, BEN, "/memory set team red", channel("lobby", space=left))
    await world.bot.upkeep.space_left(left)
    # As when the process is killed during an import: it neither publishes nor cleans up.
    with (
        patch("bot.store.lorebooks.publish", side_effect=ModelUnavailableError("Killed.")),
        patch("bot.store.lorebooks.unstage", return_value=False),
    ):
        book = world_info(entry("Reef", ["reef"], "Never published."))
        assert (await world.run(ADMIN, "/chips import book=Reef", file=attached(book))).failed
    # The highest ids are deleted, so that only the counters can keep them from being used again.
    await world.delete(await world.say(ELI, "Posted by mistake", channel("mistakes")))
    await run(world, ELI, "/memory set colour mauve")
    await run(world, ELI, "/memory forget colour")


@asynccontextmanager
async def embedder():
    """Yield the settings for an embedding server on this machine."""

    async def embed(request):
        texts = (await request.json())["input"]
        vectors = [[1, len(text) % 7, -text.count("e"), text.count(" ")] for text in texts]
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return web.json_response({"data": data})

    app = web.Application()
    app.router.add_post("/v1/embeddings", embed)
    await (runner := web.AppRunner(app)).setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    try:
        yield {"url": f"http://127.0.0.1:{runner.addresses[0][1]}/v1", "model": "small"}
    finally:
        await runner.cleanup()


async def fill(home):
    async with World(home) as world, embedder() as endpoint:
        assert await world.rows("SELECT version FROM migrations") == [(1,)], "Use the release."
        world.model.traits = replace(world.model.traits, name="claude-sonnet-5-5")
        world.clock.now = datetime(2026, 3, 6, 9, tzinfo=UTC)
        # A test's own posts are numbered from 1000, and a known id counts as a redelivery.
        world._ids = count(100)
        await add_chips_and_personas(world)
        await talk_on_discord(world)
        await use_other_channels(world)
        await link_pause_and_erase(world)
        await use_a_project(world)
        tokens = await use_the_api(world)
        await leave_work_undone(world)
        export = await run(world, ANA, "/memory export", dm(ANA))
        await world.restart(recall={"embedder": endpoint})
        while await world.core.recall.embed_more():
            pass
    (FOLDER / "tokens.json").write_text(json.dumps(tokens, indent=2) + "\n")
    (FOLDER / "memory_export.json").write_bytes(export.file.data)


def keep(file, name):
    (FOLDER / f"{name}.gz").write_bytes(gzip.compress(file.read_bytes(), mtime=0))


async def record(folder):
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    async with Host(folder) as host:
        await fill(host.home)
        wellkept = released_data.wellkept
        await wellkept(host, "chips", "global", "Lighthouse", "--space", "server")
        chips = await wellkept(host, "chips", "export", "--space", "server")
        (FOLDER / "chips_export.json").write_text(chips, encoding="utf-8")
        await wellkept(host, "export", "--project", "Garden", "--to", FOLDER / "notes_export")
        await wellkept(host, "backup", "backup.db")
        keep(host.folder / "backup.db", "backup.db")
        keep(host.home / "wellkept.db", "wellkept.db")
        host.env["WELLKEPT_DATABASE__KEY"] = DATABASE_KEY
        await wellkept(host, "database", "encrypt")
        keep(host.home / "wellkept.db", "encrypted.db")
    counts = {name: len(table.rows) for name, table in released_data.tables().items()}
    print(counts)
    assert all(counts.values()), "Every table needs a row."


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        asyncio.run(record(Path(temporary)))
