"""The MCP SDK's client against the real processes, on both transports."""

import re
import signal
import sys

import httpx2
import mcp
from mcp.client.streamable_http import streamable_http_client

from tests.fakes.claude import FakeClaude
from tests.fakes.process import ROOT, Host


async def text_of(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.content[0].text


async def test_two_editors_share_a_project_over_stdio_and_http(tmp_path):
    async with FakeClaude() as claude, Host(tmp_path, claude.env) as host:
        bot = await host.start("run")
        token = (await host.run("token", "create", "cursor", "--project", "work")).out.strip()
        await bot.expect("/docs")
        url = re.search(r"The API is at (\S+)/docs", bot.err)[1]
        command = mcp.StdioServerParameters(
            command=sys.executable,
            args=["-m", "adapters.cli", "mcp", "--project", "Work"],
            env=host.env | {"PYTHONPATH": str(ROOT)},
            cwd=host.folder,
        )
        headers = {"Authorization": f"Bearer {token}"}

        async with (
            httpx2.AsyncClient(headers=headers, timeout=60, trust_env=False) as http,
            mcp.Client(command) as local,
        ):
            assert "Nothing was found" in await text_of(local, "search_memory", query="releases")
            for mode in ("auto", "legacy"):
                transport = streamable_http_client(f"{url}/mcp", http_client=http)
                async with mcp.Client(transport, mode=mode) as remote:
                    saved = await text_of(remote, "keep_note", text="Releases are on Thursdays")
                    assert "Thursdays" in await text_of(local, "search_memory", query="releases")
                    await text_of(local, "forget", what=re.search(r"n\d+", saved)[0])
                    assert "Thursdays" not in await text_of(
                        remote, "search_memory", query="releases"
                    )

        assert await bot.stop(signal.SIGTERM) == 0
        assert "Unexpected" not in bot.err
        assert token not in bot.err


async def test_the_stdio_server_survives_a_bad_line_and_stops_on_a_signal(tmp_path):
    async with FakeClaude() as claude, Host(tmp_path, claude.env) as host:
        server = await host.start("mcp")

        await server.type('not JSON\n{"jsonrpc": "2.0", "id": 7, "method": "ping"}\n')

        await server.expect('"id":7')
        assert all(line.startswith('{"jsonrpc"') for line in server.out.splitlines())
        await server.stop(signal.SIGTERM)
