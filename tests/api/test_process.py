"""The real `wellkept run`, with real clients."""

import asyncio
import json
import os
import re
import signal
import socket
import sys
from dataclasses import dataclass, replace

import httpx2
import pytest
import pytest_asyncio

from tests.api.old_database import NOW, encrypted, old_database
from tests.fakes.claude import FakeClaude
from tests.fakes.model_server import Answer
from tests.fakes.process import ROOT, Host, Process
from tests.fakes.slack import ANA, GENERAL, MENTION, FakeSlack

pytestmark = pytest.mark.asyncio(loop_scope="module")


@dataclass
class Running:
    host: Host
    claude: FakeClaude
    url: str
    token: str

    async def python(self, *arguments):
        """Start a program that knows where the server and Claude are."""
        env = self.host.env | self.claude.env | {"MEMORY_URL": self.url, "MEMORY_TOKEN": self.token}
        process = Process()
        await process.launch([sys.executable, *map(str, arguments)], cwd=self.host.folder, env=env)
        return process


def background(request):
    """Answer as a model that has noticed the bees."""
    fields = request.schema["properties"] if request.schema else {}
    if "summary" in fields:
        return {"summary": "They talked of hives."}
    if "facts" in fields and "I keep bees" in request.last:
        line = json.loads(re.search(r'^{"message".*I keep bees.*$', request.last, re.MULTILINE)[0])
        fact = {"quote": "I keep bees", "key": "hobby", "value": "bees", "change": "set"}
        return {"facts": [fact | {"message": line["message"], "about": line["speaker"]}]}
    return None


async def serving(host, *flags, env=None):
    bot = await host.start("run", "--port", 0, *flags, env=env)
    await bot.expect("/docs")
    return bot, re.search(r"The API is at (\S+)/docs", bot.err)[1]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def running(tmp_path_factory):
    async with FakeClaude(background) as claude, Host(tmp_path_factory.mktemp("api")) as host:
        host.env["ANTHROPIC_BASE_URL"] = claude.url
        bot, url = await serving(host, "--key", claude.key, "--host", "127.0.0.1")
        token = (await host.run("token", "create", "tests")).out.strip()
        yield Running(host, claude, url, token)
        assert await bot.stop(signal.SIGTERM) == 0
        assert "Unexpected" not in bot.err
        assert token not in bot.err


def chatmemory_client(url):
    try:
        from chatmemoryc.client import ChatMemoryClient
    except ImportError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chatmemoryc is not installed.")
    return ChatMemoryClient(url)


async def test_chatmemorys_own_client_works_with_only_its_url_changed(running):
    client = chatmemory_client(running.url.replace("//", f"//:{running.token}@"))
    talk = [{"role": "user", "content": "I keep bees"}, {"role": "assistant", "content": "Nice."}]

    def converse():
        client.add_histories("ana", talk)
        # Two days, so that midnight may fall in between.
        assert set(client.archive("ana", days=2)) == {"message"}
        assert set(client.extract_entities("ana", days=2)) == {"message"}
        messages = [{"role": "system", "content": client.get_entities_content("ana")}, *talk]
        client.set_archived_histories_message("ana", messages)
        return messages

    system, archives, *rest = await asyncio.to_thread(converse)

    assert "- entities: {'hobby': 'bees'}" in system["content"]
    assert re.search(r"- \d{4}-\d\d-\d\d: They talked of hives\.", archives["content"])
    assert rest == talk


async def test_the_chatbot_archives_on_ctrl_c_and_then_remembers(running):
    running.claude.script("How many hives?")
    first = await running.python(ROOT / "examples/chatbot.py", "Cleo")
    await first.type("I keep bees\n")
    await first.expect("How many hives?\nCleo: ")
    await asyncio.sleep(0.5)  # `input` misses a signal that falls between its prompt and its read.
    assert await first.stop(signal.SIGINT) == 0
    assert "Conversations archived: 1" in first.out

    asked = len(running.claude.requests)
    second = await running.python(ROOT / "examples/chatbot.py", "Cleo")
    await second.type("What is my hobby?\nAnd before?\n")
    second.close_input()
    assert await second.wait() == 0

    one, two = running.claude.requests[asked : asked + 2]
    assert re.search(r'"hobby": ?"bees"', one.system)
    assert "They talked of hives." in two.messages[0][1]


@pytest.mark.parametrize("example", ["chatbot.py", "sentiment.py"])
async def test_an_example_says_so_when_the_server_is_not_running(running, example):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        stopped = replace(running, url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        process = await stopped.python(ROOT / "examples" / example)
        process.close_input()
        assert await process.wait() == 1
    assert process.err.strip().endswith("Start it with: wellkept run")


async def test_the_classifier_shows_its_examples_and_one_text_at_a_time(running):
    running.claude.script("positive", "negative")

    classifier = await running.python(ROOT / "examples/sentiment.py", "Splendid", "Dreadful")

    assert await classifier.wait() == 0
    assert classifier.out == "positive\tSplendid\nnegative\tDreadful\n"
    last = running.claude.requests[-1]
    assert [text for role, text in last.messages if role == "assistant"] == [
        "positive",
        "negative",
        "neutral",
    ]
    assert "Splendid" not in last.text


async def test_the_manuals_first_steps_lead_to_a_remembered_fact(running):
    manual = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    steps = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)[0]
    steps = steps.replace("$(wellkept token create)", running.token)
    shell = Process()

    await shell.launch(
        ["sh", "-ec", steps.replace("http://127.0.0.1:8124", running.url)], env=running.host.env
    )

    assert await shell.wait() == 0
    assert '"key":"hobby","value":"bees"' in shell.out


async def test_a_stream_arrives_as_it_is_written_and_can_be_retried_if_dropped(running):
    running.claude.script(Answer(["Half of it, "], ending="hang"), "All of it.")
    body, path = {"id": "q", "author": "Dan", "text": "Hi"}, "/v1/channels/dropped/chat"
    headers = {"Authorization": f"Bearer {running.token}"}

    async with httpx2.AsyncClient(base_url=running.url, headers=headers, timeout=30) as client:
        async with client.stream("POST", path, json=body | {"stream": True}) as response:
            assert "Half of it" in await anext(response.aiter_text())
        assert (await client.post(path, json=body)).json()["text"] == "All of it."


async def test_tokens_and_imports_take_effect_in_the_running_server(running, tmp_path):
    host = running.host
    old = old_database(tmp_path / "old.db", [(NOW, "eve", "user", encrypted("Hello", "pw"))])
    made, imported = await asyncio.gather(
        host.run("token", "create", "shop", "--space", "Shop", "--read-only"),
        host.run("import", old, "--space", "shop", "--encryption-key", "pw"),
    )
    headers = {"Authorization": f"Bearer {made.out.strip()}", "encryption-key": "pw"}

    async with httpx2.AsyncClient(base_url=running.url, headers=headers, timeout=30) as client:
        assert imported.out.startswith("Imported 1 message,")
        assert "Hello" in (await client.get("/histories/eve")).text
        assert re.search(r"shop +shop +read-only", (await host.run("token", "list")).out)
        assert (await host.run("token", "revoke", "shop")).status == 0
        assert (await client.get("/histories/eve")).status_code == 401


async def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(running):
    owner = (running.host.home / "owner-token").read_text().strip()
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    fuzzer = await running.python(
        *("-m", "schemathesis.cli", "run", f"{running.url}/openapi.json"),
        *("--header", f"Authorization: Bearer {owner}"),
        *("--checks", f"{checks},response_schema_conformance"),
        *("--phases", "examples,fuzzing", "--max-examples", 10, "--seed", 1),
        *("--generation-database", "none", "--suppress-health-check", "all", "--no-color"),
    )

    assert await fuzzer.wait() == 0, fuzzer.out
    selected, tested = re.search(r"Selected: \d+/(\d+)\s+Tested: (\d+)", fuzzer.out).groups()
    assert selected == tested


async def test_the_owners_token_is_made_once_and_is_private(running):
    path = running.host.home / "owner-token"

    bot, url = await serving(running.host, env=running.claude.env)

    await bot.expect(f"{url}/login?token={path.read_text().strip()}")
    assert path.read_text().strip() not in bot.err
    assert path.stat().st_mode & 0o777 == 0o600
    assert await bot.stop(signal.SIGTERM) == 0


async def test_a_port_in_use_is_one_sentence_and_the_platforms_keep_running(tmp_path):
    async with FakeClaude() as claude, FakeSlack() as slack, Host(tmp_path, claude.env) as host:
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = taken.getsockname()[1]
            bot = await host.start("run", "--port", port, env=slack.environment)
            await bot.expect(f"Port {port} is in use, so the web interface and the API are off")
        await slack.connected(seconds=60)

        message = await slack.write(ANA, GENERAL, f"{MENTION} Hello")

        assert (await slack.reply_to(message, ".")).text == "Noted."
        assert await bot.stop(signal.SIGTERM) == 0
