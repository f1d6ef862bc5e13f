"""`wellkept import --documents`."""

import pytest

from adapters.cli.importing import import_as_documents
from bot.errors import InputError
from bot.events import Visibility
from bot.importing.documents import DocumentOptions
from bot.projects import local_speaker, project_place
from tests.fakes.claude import FakeClaude
from tests.fakes.files import handbook, pdf
from tests.fakes.parsing import without_child_processes
from tests.fakes.process import Host
from tests.fakes.world import ANA, GENERAL, channel

QUESTION = "How long is parental leave?"
FILES = {
    "handbook.pdf": handbook(),
    "scan.pdf": pdf(""),
    "a/README.md": b"# Kiln",
    "b/README.md": "Zażółć gęślą jaźń, a potem pojedź do Łodzi.".encode("cp1250"),
    "logo.png": b"\x89PNG",
    ".env": b"PASSWORD=hunter2",
    ".git/config": b"hunter2",
}


@pytest.fixture
def folder(tmp_path):
    for name, data in FILES.items():
        (path := tmp_path / "wiki" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    with without_child_processes():
        yield tmp_path / "wiki"


async def run(world, path, **options):
    return await import_as_documents(world.bot, path, DocumentOptions(**options))


async def test_a_folder_goes_into_the_terminals_project_once(world, folder):
    assert "Would keep 3 documents" in await run(world, folder, dry_run=True)
    assert await world.rows("SELECT 1 FROM spaces") == []
    report = await run(world, folder)
    assert all(part in report for part in ("Kept 3 new", "Skipped wiki/scan.pdf", "cp1250"))
    (folder / "a/README.md").write_text("# Oven")
    assert "1 replaced, 2 unchanged and 2 skipped" in await run(world, folder)
    user, chat = local_speaker(), project_place()
    assert '"wiki/handbook.pdf", page 14, kept on' in await world.seen_by_model(
        user, QUESTION, chat
    )
    assert "nineteen" not in await world.seen_by_model(user, QUESTION, project_place("other"))
    await world.command(user, "/memory forget wiki/handbook.pdf", chat)
    stored = await world.stored_text()
    assert not [word for word in ("hunter2", "Kiln", "nineteen") if word in stored]
    assert "Łodzi" in stored


async def test_a_file_takes_the_audience_of_the_channel_that_the_host_names(world, folder):
    staff, file = channel("staff", Visibility.PRIVATE), folder / "handbook.pdf"
    await world.say(ANA, "hello", staff)
    await run(world, file, space="server", channel="#staff")
    assert "nineteen" in await world.seen_by_model(ANA, QUESTION, staff)
    assert "nineteen" not in await world.seen_by_model(ANA, QUESTION, GENERAL)


@pytest.mark.parametrize(
    ("name", "options", "told"),
    [
        ("nothing", {}, "no file or folder"),
        ("scan.pdf", {}, "scan"),
        ("b", {"encoding": "klingon"}, "not an encoding"),
        ("b", {"encoding": "utf-8"}, "not in utf-8"),
        ("a", {"space": "server"}, "--channel"),
        ("a", {"space": "nowhere", "channel": "general"}, "no server"),
    ],
)
async def test_a_mistake_is_explained(world, folder, name, options, told):
    with pytest.raises(InputError, match=told):
        await run(world, folder / name, **options)
    assert await world.rows("SELECT 1 FROM documents") == []


async def test_the_command_and_the_terminal_keep_files(tmp_path):
    paths = [tmp_path / name for name in ("a.txt", "b.txt", "c.txt")]
    for path in paths:
        path.write_text("Sail at six.")
    typed = f'/attach {paths[1]}\n/remember\n/remember file="{paths[2]}"\n/memory documents\n'
    async with FakeClaude() as claude, Host(tmp_path, claude.env) as host:
        assert "Kept 1 new document" in (await host.run("import", paths[0], "--documents")).out
        assert "3 documents" in (await host.run("chat", input=typed)).out
