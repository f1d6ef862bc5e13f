"""What each kind of token reaches at /mcp, through the SDK's own client."""

import re
from contextlib import asynccontextmanager
from dataclasses import dataclass

import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client

from adapters.cli.importing import import_path
from bot.errors import NotFoundError
from bot.events import Platform, SpaceKey, Visibility
from bot.importing.running import ImportOptions
from bot.projects import local_speaker, project_place
from tests.fakes.exports import discord_file, discord_message, write
from tests.fakes.files import attached, handbook
from tests.fakes.model import Calls
from tests.fakes.parsing import without_child_processes
from tests.fakes.world import ANA, BEN, SERVER, channel, dm

READING = {"search_memory", "read_history", "list_decisions"}
WRITING = {"keep_note", "remember_fact", "forget"}
GUILD = "123456789012345678"


@dataclass
class Editor:
    client: mcp.Client

    async def names(self):
        return {tool.name for tool in (await self.client.list_tools()).tools}

    async def ok(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return result.content[0].text

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def everything(self, words):
        """Return all that the reading tools give, without naming a channel."""
        found = [await self.ok("search_memory", query=words), await self.ok("list_decisions")]
        return "\n".join([*found, await self.ok("read_history", since="2000-01-01")])


@asynccontextmanager
async def editor_with(server, made):
    _, secret = await made
    transport = streamable_http_client("http://127.0.0.1/mcp", http_client=server.caller(secret))
    async with mcp.Client(transport) as client:
        yield Editor(client)


def of_community(server, key=SERVER.key):
    return editor_with(server, server.tokens.create_for_community(key))


def of_project(server, name="work", read_only=False):
    return editor_with(server, server.tokens.create_for_project(name, read_only=read_only))


async def test_a_community_token_finds_public_messages_and_decisions_with_links(world, server):
    world.model.decides("use Stripe", topic="Billing", outcome="Use Stripe for billing")
    said = await world.say(ANA, "Let's use Stripe for billing")
    await world.say(BEN, "Lunch is at noon", channel("random"))
    await world.idle()

    async with of_community(server) as editor:
        assert await editor.names() == READING
        found = await editor.ok("search_memory", query="billing", author="Ana")
        own_id = re.search(r'(\[m\d+\]) #general .* "Ana": "Let', found)[1]
        assert f"{own_id} {said.post.link}" in found
        decided = await editor.ok("list_decisions", query="billing")
        assert "Use Stripe for billing" in decided
        assert said.post.link in decided
        assert "Lunch" in await editor.ok("read_history")
        assert "Lunch" not in await editor.ok("read_history", channel="general")
        assert "Stripe" in await editor.ok("read_history", link=said.post.link)
        assert "No such tool" in await editor.refused("keep_note", text="Hello")


async def test_a_community_token_sees_nothing_that_is_not_public_there(world, server):
    world.model.decides("code is staffword", topic="Door code", outcome="The code is staffword")
    closed, opened = channel("closed"), channel("opened", Visibility.PRIVATE)
    places = {
        "dmword": dm(ANA),
        "staffword": channel("staff", Visibility.PRIVATE),
        "partnerword": channel("partners", Visibility.EXTERNAL),
        "otherword": channel("general", space=SpaceKey(Platform.DISCORD, "other")),
        "closedword": closed,
        "openedword": opened,
    }
    for word, place in places.items():
        await world.say(ANA, f"The door code is {word}", place)
    await world.say(ANA, "The door code is publicword")
    await world.command(ANA, "/remember The door code is noteword", dm(ANA))
    await world.command(ANA, "/remember The door code is ownword")
    await world.idle()
    await world.change_channel(channel("closed", Visibility.PRIVATE))
    await world.change_channel(channel("opened"))
    assert "noteword" in await world.stored_text()

    async with of_community(server) as editor:
        seen = await editor.everything("door code")
        for (number,) in await world.rows("SELECT id FROM messages"):
            for way in ("around", "thread"):
                result = await editor.client.call_tool("read_history", {way: f"m{number}"})
                seen += result.content[0].text
        refusal = await editor.refused("search_memory", query="code", channel="staff")

    assert set(re.findall(r"\w+word", seen)) == {"publicword"}
    assert "#general" in refusal
    assert "staff" not in refusal


async def test_what_is_set_aside_is_left_out_until_it_is_released(world, server):
    await world.say(ANA, "Lisbon was lovely today")
    await world.command(ANA, "/memory set city Lisbon")
    assert "set aside 1 message" in await world.command(ANA, "/memory forget city")

    async with of_community(server) as editor:
        assert "lovely" not in await editor.everything("Lisbon")
        await world.command(ANA, "/memory aside release all")
        assert "lovely" in await editor.everything("Lisbon")


@pytest.mark.parametrize("public", [False, True])
async def test_an_imported_channel_is_read_only_once_it_is_marked_public(
    world, server, tmp_path, public
):
    export = discord_file("7", "eng", [discord_message(1, "The deploy is on Friday")])
    export["guild"]["id"] = GUILD
    options = ImportOptions(public=("all",) if public else ())
    await import_path(world.bot, write(tmp_path / "eng.json", export), options, [], None)

    async with of_community(server, GUILD) as editor:
        assert ("Friday" in await editor.everything("deploy")) is public


async def test_only_a_server_or_a_workspace_is_a_community(world, server):
    await world.say(ANA, "Hello")
    await world.say(ANA, "Hello", dm(ANA))
    await server.tokens.create("shop", read_only=False)

    for wrong in ("shop", "dm", "", "nonsense"):
        with pytest.raises(NotFoundError, match=r"I know: server \(server\)\.$"):
            await server.tokens.create_for_community(wrong)


async def test_a_project_token_saves_for_that_projects_chats_alone(world, server):
    await world.say(local_speaker(), "The hives are in the orchard", project_place("home"))

    async with of_project(server, "Work") as editor:
        assert await editor.names() == READING | WRITING | {"list_memory"}
        await editor.ok("keep_note", text="Releases are cut on Thursdays")
        await editor.ok("remember_fact", key="editor", value="Helix")
        assert "Thursdays" in await editor.ok("search_memory", query="releases")
        assert "Helix" in await editor.ok("search_memory", query="which editor")
        assert re.search("Helix.*Thursdays", await editor.ok("list_memory"), re.DOTALL)
        assert "orchard" not in await editor.everything("hives")

    assert "Helix" in await world.seen_by_model(local_speaker(), "Hi", project_place("work"))
    assert "Helix" not in await world.seen_by_model(local_speaker(), "Hi", project_place("home"))


async def test_forgetting_shows_what_would_go_and_deletes_only_exact_ids(world, server):
    await world.say(local_speaker(), "The safe is at home", project_place("home"))
    await world.say(local_speaker(), "The safe is in the cellar", project_place("work"))

    async with of_project(server) as editor:
        await editor.ok("keep_note", text="The safe opens with 4711")
        await editor.ok("keep_note", text="Water the ferns")
        before = await world.stored_text()
        shown = await editor.ok("forget", what="safe")
        ids = re.search(r'what="(.*?)"', shown)[1]
        assert "m1" in await editor.refused("forget", what=f"{ids} m1")
        assert await world.stored_text() == before
        assert "4711" in shown
        assert "at home" not in shown

        planned = re.search(r"would delete (.*?)\.", shown)[1]
        assert f"Forgot {planned}." in await editor.ok("forget", what=ids)

    stored = await world.stored_text()
    assert [word in stored for word in ("4711", "cellar")] == [False, False]
    assert [word in stored for word in ("ferns", "at home")] == [True, True]


async def test_a_document_is_found_and_a_passages_id_shows_that_all_of_it_would_go(world, server):
    world.model.script(Calls("keep_document"), "Done.")
    files = (attached("handbook.pdf", handbook()),)
    with without_child_processes():
        await world.say(local_speaker(), "Remember this", project_place("work"), attachments=files)
        await world.idle()

    async with of_project(server) as editor:
        found = await editor.ok("search_memory", query="How long is parental leave?")
        passage = re.search(r"\[(p\d+)\].*nineteen", found)[1]
        shown = await editor.ok("forget", what=passage)
        assert "would delete 1 document" in shown
        assert "nineteen" in await world.stored_text()
        await editor.ok("forget", what=re.search(r'what="(.*?)"', shown)[1])

    assert "nineteen" not in await world.stored_text()


async def test_a_read_only_token_has_no_tool_that_writes_and_records_nothing(world, server):
    async with of_project(server, read_only=True) as editor:
        before = await world.stored_text()
        assert await editor.names() == READING | {"list_memory"}
        await editor.everything("anything")
        for name in WRITING:
            assert "No such tool" in await editor.refused(name)
        assert await world.stored_text() == before


async def test_a_project_token_follows_a_rename_and_ends_with_its_project(world, server):
    projects = world.bot.operations.projects
    token, secret = await server.tokens.create_for_project("My Work", read_only=False)
    await projects.rename(await projects.named("my work"), "Job")

    grant = await server.tokens.any_grant_of(secret, "the owner's")
    assert (token.name, grant.space) == ("project-1", "job")
    await projects.delete(await projects.named("job"))
    assert (await server.caller(secret).post("/mcp", json={})).status_code == 401


async def test_an_api_token_reads_its_own_space_one_private_channel_at_a_time(world, server):
    shop, other = await server.tenant("shop"), await server.tenant("other")
    await shop.add("ana", "My parcel went to Porto")
    await other.add("ana", "My parcel went to Quito")
    await world.say(local_speaker(), "My parcel went to Oslo", project_place("shop"))

    async with editor_with(server, server.tokens.create("shop", read_only=False)) as editor:
        unnamed = await editor.everything("parcel")
        named = await editor.ok("search_memory", query="parcel", channel="ana")
        await editor.ok("remember_fact", key="city", value="Braga", channel="ana", person="Ana")
        assert "channel" in await editor.refused("list_memory", channel="a\0b")

    assert "went to" not in unnamed
    assert 'There are: ["ana"]' in unnamed
    assert re.findall(r"went to (\w+)", named) == ["Porto"]
    assert (await shop.items("/v1/channels/ana/facts", person="Ana"))[0]["value"] == "Braga"


async def test_the_new_kinds_of_token_work_nowhere_else(world, server, api):
    await world.say(ANA, "Hello")
    made = [
        await server.tokens.create_for_project("default", read_only=False),
        await server.tokens.create_for_community(SERVER.key),
    ]
    for path in ("/v1/channels", "/histories/ana", "/metrics"):
        assert (await api.get(path)).is_success
        for _, secret in made:
            assert await server.caller(secret).refused("GET", path) == (403, None)


async def test_a_request_needs_a_live_token_and_keeps_within_the_limits(server):
    await server.restart(web={"requests_per_minute": 3})
    token, secret = await server.tokens.create_for_project("work", read_only=False)
    caller, listing = server.caller(secret), {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}

    assert await server.caller("").refused("POST", "/mcp", listing) == (401, None)
    assert "search_memory" in (await caller.post("/mcp", json=listing)).text
    assert (await caller.post("/mcp", json=listing | {"x": "x" * 2**20})).status_code == 413
    assert (await caller.get("/mcp")).status_code == 405
    assert await caller.refused("POST", "/mcp", listing) == (429, None)
    await server.tokens.revoke(token.name)
    assert await caller.refused("POST", "/mcp", listing) == (401, None)


async def test_bad_arguments_are_explained_and_long_lists_go_on(server):
    async with of_project(server) as editor:
        assert "query" in await editor.refused("search_memory")
        assert "Try 2026-03-09" in await editor.refused("read_history", since="whenever")
        assert "40000" in await editor.refused("keep_note", text="x" * 40_001)
        assert "no text" in await editor.refused("keep_note", text=" \0")
        assert "nothing was forgotten" in await editor.refused("forget", what=" ")
        for tool in ("search_memory", "list_decisions"):
            await editor.ok(tool, query="'; \0 %_\\")
        for number in range(31):
            await editor.ok("keep_note", text=f"Note number {number}")
        assert "skip=30" in await editor.ok("list_memory")
        assert re.findall(r"number \d+", await editor.ok("list_memory", skip=30)) == ["number 0"]
