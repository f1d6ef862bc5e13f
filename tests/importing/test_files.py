"""Damaged, unknown, large and re-saved files, and the command itself."""

import json
import struct
from io import BytesIO
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.exports import json_files
from adapters.exports.files import ExportFile
from bot.errors import InputError
from bot.text.cleaning import storable
from tests.fakes.claude import FakeClaude
from tests.fakes.exports import discord_file, discord_message, slack_files, slack_message, write
from tests.fakes.process import Host

LAST_DAY = "staff/2023-11-14.json"
CAFE = discord_file("10", "general", [discord_message(1, "Café at noon")])


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("a.zip", slack_files() | {LAST_DAY: b'[{"ts": "1'}, "staff/2023-11-14.json is damaged"),
        ("a.zip", slack_files() | {LAST_DAY: [slack_message(1, "U1", 5)]}, "wrong field"),
        ("a.zip", slack_files() | {LAST_DAY: [{"ts": "soon"}]}, "wrong field"),
        ("a.zip", slack_files() | {LAST_DAY: b"[" * 2**21}, "not valid JSON"),
        ("a.json", CAFE | {"messages": [*CAFE["messages"], {"id": "2"}]}, "type is missing"),
        ("a.json", json.dumps(CAFE).encode()[:-5], "cut short"),
        ("a.bin", b"PK\x03\x04 and no more", "zip is incomplete"),
        ("a.json", {"hello": "world"}, "I read exports from"),
        ("a.txt", bytes(range(256)), "I read exports from"),
        ("a.json", b"", "I read exports from"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_damaged_or_unknown_file_changes_nothing(world, run_import, name, content, problem):
    before = await world.stored_text()
    with pytest.raises(InputError, match=problem):
        await run_import(name, content)
    assert await world.stored_text() == before


async def test_a_zip_that_claims_to_be_huge_is_refused_unread(run_import):
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for number in range(6):
            archive.writestr(f"{number}.json", "12345")
    huge = buffer.getvalue().replace(struct.pack("<II", 5, 5), struct.pack("<II", 5, 4 * 10**9))
    with pytest.raises(InputError, match="more than 20 GB"):
        await run_import("a.bin", huge)


@pytest.mark.parametrize("padding", [0, json_files.WHOLE_BYTES])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
async def test_a_file_that_another_tool_saved_again(run_import, texts, encoding, padding):
    text = json.dumps(CAFE, indent=2, sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    await run_import("export.txt", (text + " " * padding).encode(encoding))
    assert await texts() == ["Café at noon"]


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from('a\\ud8"é🐝\udc1d'))), st.integers(0, 30))
def test_streaming_reads_the_same_text_wherever_a_chunk_ends(strings, shift):
    data = (" " * (2**16 - shift) + json.dumps(strings)).encode()
    large = ExportFile("a.json", json_files.WHOLE_BYTES + 1, lambda: BytesIO(data))
    assert list(map(storable, json_files.items(large))) == list(map(storable, strings))


async def test_a_newcomer_imports_an_export_and_asks_about_it(tmp_path):
    export = write(tmp_path / "export.zip", slack_files())
    async with FakeClaude() as claude, Host(tmp_path, claude.env) as host:
        done = await host.start("import", export, "--project", "team", terminal=True)
        assert await done.wait() == 0
        assert done.out.rstrip().endswith("wellkept chat --project team")
        assert not claude.requests
        await host.run("chat", "--project", "team", input="What did we choose for billing?\n")
        assert "Paddle" in claude.requests[0].text
