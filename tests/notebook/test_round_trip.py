from xml.etree import ElementTree

import pytest

from bot.errors import InputError
from bot.notebook.exporting import notebook_of, write_notebook
from bot.notebook.importing import import_notebook
from bot.operations.projects import Projects
from bot.projects import local_speaker, project_place
from tests.fakes.process import Host

OWNER = local_speaker()
KITCHEN = project_place("Baking", "Kitchen")
NOTE = "Kitchen/Hydration_2026-03-10.txt"


async def export(world, directory, **options):
    project = await Projects(world.core).named("baking")
    return write_notebook(await notebook_of(world.core, project), directory, **options)


async def notes_in(world, project):
    notebook = await notebook_of(world.core, await Projects(world.core).named(project))
    return [(n.chat, n.title, n.text, dict(n.keywords), n.user) for n in notebook.entries]


def edit(file, old, new, encoding="utf-8"):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding, newline="\r\n")


@pytest.fixture
async def folder(world, tmp_path):
    world.model.labels("72%", "Hydration & <salt>", water=9, flour=4)
    await world.run(OWNER, "/remember Start at 72%.\nAdd more for rye.", KITCHEN)
    return await export(world, tmp_path / "out")


async def test_the_index_records_each_path_title_keyword_and_weight(folder):
    (note,) = ElementTree.parse(folder / "index.xml").iter("note")
    assert note.findtext("title") == "Hydration & <salt>"
    assert {k.text: k.get("weight") for k in note.iter("keyword")} == {"water": "9", "flour": "4"}
    assert (folder / note.get("path")).read_text() == "Start at 72%.\nAdd more for rye.\n"


async def test_every_note_comes_back_whatever_its_names(world, folder):
    await world.run(
        local_speaker("Ana"), "/remember 酵母 ../..", project_place("Baking", "index.xml")
    )
    await world.run(OWNER, "/remember CON.\x01", project_place("Baking", "../aux"))
    await export(world, folder.parent)
    assert "3 new" in await import_notebook(world.core, folder.parent, "Copy")
    copied, original = await notes_in(world, "Copy"), await notes_in(world, "Baking")
    assert [note[2:] for note in copied] == [note[2:] for note in original]
    assert [note[0] for note in copied] == ["Kitchen", "index.xml", "../aux"]
    assert "0 new, 0 changed, 3 already" in await import_notebook(world.core, folder, "Copy")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
async def test_hand_edits_change_the_note_in_place(world, folder, encoding):
    edit(folder / NOTE, "72%", "75% for pâte", encoding)
    edit(folder / "index.xml", '"4">flour', '" 10 "> café & tea ')
    edit(folder / "index.xml", "Kitchen/", "Kitchen\\", encoding)
    assert "0 new, 1 changed" in await import_notebook(world.core, folder)
    ((_, _, text, keywords, _),) = await notes_in(world, "Baking")
    assert text == "Start at 75% for pâte.\nAdd more for rye."
    assert keywords == {"café & tea": 10, "water": 9}
    assert "75% for pâte" in await world.seen_by_model(OWNER, "How much water?", KITCHEN)


async def test_a_second_edit_of_the_same_file_makes_no_second_note(world, folder):
    for old, new in (("72%", "75%"), ("75%", "80%")):
        edit(folder / NOTE, old, new)
        await import_notebook(world.core, folder)
    assert [note[2][:12] for note in await notes_in(world, "Baking")] == ["Start at 80%"]


async def test_an_added_file_becomes_a_note_and_a_missing_one_is_reported(world, folder):
    world.model.labels("brine", "Pickles", brine=8)
    (folder / NOTE).unlink()
    (folder / "Pantry").mkdir()
    (folder / "Pantry/new.TXT").write_text("Use a 3% brine.")
    assert f"Skipped {NOTE}" in await import_notebook(world.core, folder)
    await world.bot.worker.drain()
    _, added = await notes_in(world, "Baking")
    assert added == ("Pantry", "Pickles", "Use a 3% brine.", {"brine": 8}, "")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (NOTE, "../secret.txt", "leads out of"),
        (NOTE, "..\\secret.txt", "leads out of"),
        ('weight="9"', 'weight="heavy"', '"water" of Kitchen'),
        ("</note>", "", "line"),
        ("<project", '<!DOCTYPE project [<!ENTITY a "b">]><project', "DOCTYPE"),
        ('written="', 'written="yesterday ', "Use a date"),
    ],
)
async def test_a_faulty_index_is_refused_whole(world, folder, old, new, cause):
    (folder.parent / "secret.txt").write_text("Not a note")
    edit(folder / "index.xml", old, new)
    before = await world.stored_text()
    with pytest.raises(InputError, match=cause):
        await import_notebook(world.core, folder, "Copy")
    assert await world.stored_text() == before


async def test_exporting_again_loses_no_hand_edit_unless_told_to(world, folder):
    edit(folder / NOTE, "72%", "75%")
    with pytest.raises(InputError, match="Import the folder first"):
        await export(world, folder.parent)
    assert "75%" in (folder / NOTE).read_text()
    await world.run(OWNER, "/memory forget n1", KITCHEN)
    await export(world, folder.parent, overwrite=True)
    assert list(folder.glob("*/*")) == []


@pytest.mark.only_on("sqlite")
async def test_the_commands_carry_notes_to_another_host(folder, tmp_path):
    async with Host(tmp_path / "other", {"ANTHROPIC_API_KEY": "unused"}) as host:
        assert "1 new" in (await host.run("import", str(folder))).out
        done = await host.run("export", "--project", "baking", "--to", "again")
        assert "Wrote 1 note" in done.out
        assert (host.folder / "again/Baking" / NOTE).read_text() == (folder / NOTE).read_text()


@pytest.mark.parametrize(("encoding", "named"), [("cp1250", ""), ("cp852", "cp852")])
async def test_one_file_in_a_code_page_is_guessed_or_named(world, folder, encoding, named):
    said = "Łódź to duże miasto w środkowej Polsce."
    (folder / NOTE).write_bytes(said.encode(encoding))
    report = await import_notebook(world.core, folder, encoding=named)
    assert ("I guessed cp1250" in report) is (not named)
    assert said in await world.stored_text()
