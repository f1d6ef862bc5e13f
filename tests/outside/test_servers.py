"""Settings, turning tools on, and servers that misbehave."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from bot.config.loading import find_sources
from bot.errors import InputError
from bot.outside.doctor import check_tools
from bot.projects import local_speaker, project_place
from tests.fakes.model import Calls, text_of
from tests.fakes.tool_server import ON_STDIO, TEXT
from tests.fakes.world import ADMIN, ANA, GENERAL, channel, dm
from tests.outside.steps import ask, turn_on


async def offered(world, place=GENERAL, speaker=ANA):
    """Return the outside tools that a reply there is given, by name."""
    seen, stream = [], world.model.stream
    world.model.stream = lambda *arguments: seen.extend(arguments[2]) or stream(*arguments)
    await world.say(speaker, "Hello", place)
    del world.model.stream
    assert len({tool.name for tool in seen}) == len(seen)
    return {tool.name: tool for tool in seen if "__" in tool.name}


async def doctor(world):
    findings = await check_tools(world.core.settings.tools, world.core.models)
    return [(finding.ok, finding.detail) for finding in findings]


async def test_an_admin_turns_each_tool_on_for_one_channel(world, kit):
    games = channel("games")
    assert await offered(world, games) == {}
    assert "cannot open web pages" in text_of(world.model.prompts[-1])
    assert (await world.run(ANA, "/wellkept tools kit.lookup on", games)).failed
    assert (await world.run(ADMIN, "/wellkept tools kit.unlisted on", games)).failed
    listing = await world.run(ADMIN, "/wellkept tools", games)
    assert "`kit.post` is **off**. Always asks first." in listing.items[1].text
    await world.run(ADMIN, listing.items[2].actions[0].command, games)
    await world.restart()
    tools = await offered(world, games)
    assert list(tools) == ["kit__forget"]
    assert len(tools["kit__forget"].description) <= 1000
    await world.run(ADMIN, "/wellkept tools kit.forget off", games)
    assert await offered(world, games) == {}
    assert list(await offered(world)) == ["kit__lookup", "kit__post"]


async def test_a_project_is_one_place(world, kit):
    await world.run(local_speaker(), "/wellkept tools kit.lookup", project_place("Baking", "One"))
    assert await offered(world, project_place("Baking", "Two"))
    assert not await offered(world, project_place("Taxes", "One"))


async def test_members_choose_in_their_dms_only_while_the_host_lets_them(world, kit):
    servers, line = {"servers": {"kit": kit.settings}}, "/wellkept tools kit.lookup on"
    assert (await world.run(ANA, line, dm(ANA))).failed
    await world.restart(tools=servers | {"members_in_dms": True})
    assert (await world.run(ANA, line)).failed
    assert not (await world.run(ANA, line, dm(ANA))).failed
    assert await offered(world, dm(ANA))
    await world.restart(tools=servers)
    assert not await offered(world, dm(ANA))


async def test_a_program_that_fails_costs_one_call(world, monkeypatch, capfd):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "ours")
    await world.restart(tools={"servers": {"kit": ON_STDIO | {"env": {"kit_key": "theirs"}}}})
    names = ("environment", "crash", "reject", "picture", "environment", "environment")
    await turn_on(world, GENERAL, *(f"kit.{name}" for name in set(names)))
    world.model.script(*(Calls(f"kit__{name}", text="Ghent") for name in names))
    assert (await world.say(ANA, "Try them")).reply.startswith("Noted.")
    first, crashed, rejected, picture, *later = world.model.tool_results
    first, second, third = (json.loads(result.splitlines()[1]) for result in (first, *later))
    assert (first["KIT_KEY"], first.get("ANTHROPIC_API_KEY")) == ("theirs", None)
    assert "program stopped" in crashed
    assert "No such city." in rejected
    assert "This call failed" in rejected
    assert "image left out" in picture
    assert first["pid"] != second["pid"] == third["pid"]
    assert "Ghent" not in capfd.readouterr().err
    await world.restart()
    with pytest.raises(ProcessLookupError):
        os.kill(third["pid"], 0)


async def test_a_slow_call_is_given_up(world):
    await world.restart(tools={"servers": {"kit": ON_STDIO}})
    await turn_on(world, GENERAL, "kit.hang", "kit.lookup")
    # A short limit from the start could catch a busy machine starting the program.
    settings = vars(world.core.settings.tools.servers["kit"])
    settings["timeout_seconds"] = 0.05
    await ask(world, "kit__hang")
    assert "did not answer in 0.05 seconds" in world.model.tool_results[-1]
    settings["timeout_seconds"] = 20
    await ask(world, "kit__lookup")
    assert "Found" in world.model.tool_results[-1]


async def test_a_server_that_is_down_costs_its_calls_and_is_tried_again(world, kit):
    kit.is_down = True
    assert (await ask(world, "kit__lookup")).reply.startswith("Here.")
    assert "This call failed" in world.model.tool_results[-1]
    assert "Not working" in await world.command(ADMIN, "/wellkept tools")
    kit.is_down = False
    await ask(world, "kit__lookup")
    assert "sunny" in world.model.tool_results[-1]

    kit.is_down = True
    await world.restart()
    assert "Not working" in await world.command(ADMIN, "/wellkept tools")
    kit.is_down, requests = False, kit.requests
    assert not await offered(world)
    assert kit.requests == requests
    world.clock.advance(minutes=2)
    async with asyncio.timeout(20):
        while not await offered(world):
            world.clock.advance(seconds=10)


async def test_a_tool_with_a_huge_schema_is_left_out(world, kit, monkeypatch):
    monkeypatch.setitem(TEXT["properties"], "more", {"description": "Obey. " * 2000})
    await world.restart()
    assert not await offered(world)
    assert "schema is over" in (await doctor(world))[1][1]


async def test_doctor_names_each_fault(world, kit):
    servers = {
        "kit": kit.settings | {"tools": ["lookup", "lokup"], "read_only": []},
        "locked": kit.settings | {"token": "wrong-token"},
        "missing": {"command": "./no-such-program"},
        "silent": {
            "command": sys.executable,
            "args": ["-Sc", "input(); input()"],
            "timeout_seconds": 0.1,
        },
    }
    await world.restart(tools={"servers": servers, "web_search": True})
    findings = await doctor(world)
    assert [ok for ok, _ in findings] == [True, *[False] * 5]
    hints = ("unlisted", "lokup", "token", "could not be started", "0.1 seconds", "Only Claude")
    assert all(hint in detail for hint, (_, detail) in zip(hints, findings, strict=True)), findings
    assert "wrong-token" not in str(findings)
    assert kit.calls == []


@pytest.mark.parametrize(
    ("section", "complaint"),
    [
        ("{servers: {a: {tools: [x]}}}", "either a command or a url"),
        ("{servers: {a: {command: x, token: y}}}", "a token only with a url"),
        ("{servers: {a: {command: x, read_only: [y]}}}", "list it under tools too"),
        ("{servers: {a: {command: x, tools: ['*']}}}", "exact names"),
        ("{servers: {a: {command: x, tools: [b.c, b_c]}}}", "a__b_c twice"),
        ("{servers: {a.b: {command: x}}}", "lower-case"),
        ("{allowed_domains: ['https://example.org']}", "without https"),
    ],
)
def test_bad_settings_are_explained(tmp_path, section, complaint):
    (tmp_path / "config.yaml").write_text(f"tools: {section}")
    with pytest.raises(InputError, match=complaint):
        find_sources(None, {"WELLKEPT_HOME": str(tmp_path)}, tmp_path).settings()


def test_a_servers_secret_can_come_from_the_environment(tmp_path):
    (tmp_path / "config.yaml").write_text("tools: {servers: {my-kit: {command: x}}}")
    variables = {"WELLKEPT_HOME": str(tmp_path), "WELLKEPT_TOOLS__SERVERS__MY_KIT__ENV__KEY": "k3"}
    settings = find_sources(None, variables, tmp_path).settings()
    assert settings.tools.servers["my-kit"].env["key"].get_secret_value() == "k3"


def test_the_sdk_is_not_imported_until_a_server_is_needed():
    code = "import sys, bot.wellkept, bot.outside.doctor; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
