"""Importing an uploaded export, and what becomes of its file."""

import os
import re
import time

import pytest

from bot.events import Platform, SpaceKey, Visibility
from bot.importing.uploaded import AT_ONCE, GIGABYTES_LIMIT
from tests.fakes.exports import SERVER_ID, discord_file, discord_message, slack_files, write
from tests.fakes.world import channel
from tests.web.steps import events_of, texts


@pytest.fixture
def export(tmp_path):
    write(path := tmp_path / "export.zip", slack_files())
    return path.read_bytes()


def files_of(world):
    return [path for path in (world.core.settings.home / "uploads").rglob("*") if path.is_file()]


async def begin(owner, size, name="export.zip"):
    return await owner.post("/import", data={"name": name, "size": size})


async def settled(world, owner, url):
    await world.bot.uploaded_exports.get(url.rpartition("/")[2]).task
    return (await owner.get(url)).text


async def upload(world, owner, data, name="export.zip"):
    """Send a file in parts. Return its address and its page."""
    url = (await begin(owner, len(data), name)).headers["Location"]
    for start in range(0, len(data), 1000):
        await owner.put(f"{url}?start={start}", content=data[start : start + 1000])
    return url, await settled(world, owner, url)


async def run(world, owner, url, **choices):
    assert events_of(await owner.post(f"{url}/start", data=choices)) == {}
    return await settled(world, owner, url)


async def test_a_preview_stores_nothing_and_names_no_private_channel_or_dm(world, owner, export):
    _, preview = await upload(world, owner, export)
    for part in ("#billing", "3 messages", "#café", "1 private or shared channel", "file has 2"):
        assert part in preview
    assert not re.search("staff|mpdm|whisper", preview)
    assert await world.rows("SELECT id FROM spaces") == []
    assert [file.stat().st_mode & 0o077 for file in files_of(world)] == [0]


async def test_a_channel_that_the_platform_calls_private_is_not_named(world, owner, tmp_path):
    server = SpaceKey(Platform.DISCORD, SERVER_ID)
    await world.core.directory.scene(channel("11", Visibility.PRIVATE, server))
    files = {
        f"{key}.json": discord_file(key, name, [discord_message(int(key), "Hello")])
        for key, name in (("11", "officers"), ("12", "tavern"))
    }
    write(path := tmp_path / "server.zip", files)
    _, preview = await upload(world, owner, path.read_bytes())
    assert ("#tavern" in preview, "officers" in preview) == (True, False)


async def test_only_what_is_chosen_is_imported_and_then_the_file_is_deleted(world, owner, export):
    url, _ = await upload(world, owner, export)
    report = await run(world, owner, url, chosen="0 2", public="0 1 2")
    assert sorted(await world.rows("SELECT name, visibility FROM channels")) == [
        ("billing", "public"),
        ("staff", "private"),
    ]
    assert len(await texts(world)) == 4
    assert re.search(r"not chosen</th><td>1<", report)
    assert ("staff" in report, files_of(world)) == (False, [])
    overview = await owner.get(re.search(r'primary" href="(/spaces/\d+)"', report)[1])
    assert ("#billing" in overview.text, "staff" in overview.text) == (True, False)
    assert "already started" in events_of(await owner.post(f"{url}/start"))["refused"]


async def test_a_wrong_choice_keeps_the_file_for_another_try(world, owner, export):
    url, _ = await upload(world, owner, export)
    assert "at least one" in events_of(await owner.post(f"{url}/start"))["refused"]
    assert "needs a name" in await run(world, owner, url, chosen="0", into="project", project=" ")
    report = await run(world, owner, url, chosen="0 1 2", into="project", project="Team")
    assert "Open Team" in report
    assert await world.rows("SELECT name FROM channels ORDER BY id") == [("billing",), ("café",)]


async def test_stopping_deletes_the_file_and_importing_again_adds_the_rest(world, owner, export):
    url, _ = await upload(world, owner, export)
    async with world.database.write():  # The import waits here for its first write.
        await owner.post(f"{url}/start", data={"chosen": "0 1"})
        assert "stopped" in (await owner.delete(url)).headers["HX-Redirect"]
    assert (files_of(world), await texts(world)) == ([], [])
    await run(world, owner, (await upload(world, owner, export))[0], chosen="0 1")
    assert len(await texts(world)) == 4


async def test_a_damaged_file_says_so_without_its_path(world, owner, export):
    for data in (export[:-40], b"not an export"):
        url, page = await upload(world, owner, data)
        assert ("export.zip is damaged" in page, "uploads" in page) == (True, False)
        await owner.delete(url)
    assert (files_of(world), await texts(world)) == ([], [])


async def test_a_file_can_be_read_again_in_another_encoding(world, owner):
    text = (
        '{"guild": {"id": "5"}, "channel": {"id": "6", "type": "0", "name": "łąka"}, "messages": '
    )
    text += str([discord_message(1, "Hi")]).replace("'", '"').replace("False", "false") + "}"
    url, _ = await upload(world, owner, text.encode("cp1250"), "channel.json")
    assert "refused" in events_of(await owner.post(f"{url}/check", data={"encoding": "nope"}))
    await owner.post(f"{url}/check", data={"encoding": "cp1250"})
    assert "#łąka" in await settled(world, owner, url)


async def test_each_limit_refuses_at_once(world, owner):
    assert "up to 4 GB" in events_of(await begin(owner, GIGABYTES_LIMIT * 2**30 + 1))["refused"]
    assert "empty" in events_of(await begin(owner, 0))["refused"]
    urls = [(await begin(owner, 4)).headers["Location"] for _ in range(AT_ONCE)]
    assert "unfinished" in events_of(await begin(owner, 4))["refused"]
    assert "refused" in events_of(await owner.put(urls[0], content=b"12345"))
    assert "refused" in events_of(await owner.put(f"{urls[0]}?start=2", content=b"34"))
    assert [file.stat().st_size for file in files_of(world)] == [0] * AT_ONCE
    await owner.delete(urls[0])
    assert (await begin(owner, 4)).status_code == 201


@pytest.mark.parametrize("name", ["../../x.zip", "C:\\x.zip", "..", "", "\0", "é" * 400])
async def test_any_name_stays_inside_the_uploads_folder(world, owner, export, name):
    _, preview = await upload(world, owner, export, name)
    assert "#billing" in preview
    assert [file.parents[1].name for file in files_of(world)] == ["uploads"]


async def test_a_file_goes_after_an_hour_or_when_the_bot_stops(world, owner, export):
    old, _ = await upload(world, owner, export)
    world.clock.advance(minutes=50)
    await upload(world, owner, export, "new.zip")
    world.clock.advance(minutes=11)
    await world.bot.uploaded_exports.expire()
    assert [file.name for file in files_of(world)] == ["new.zip"]
    assert "no longer here" in events_of(await owner.post(f"{old}/start"))["refused"]
    assert "has ended" in (await owner.get((await owner.get(old)).headers["HX-Redirect"])).text
    await world.restart()
    assert files_of(world) == []


async def test_what_a_crash_left_goes_but_not_another_processs_upload(world):
    for name, age in (("crashed", 3700), ("in-use", 60)):
        (folder := world.core.settings.home / "uploads" / name).mkdir(parents=True)
        (folder / f"{name}.zip").touch()
        os.utime(folder, (time.time() - age,) * 2)
    await world.bot.uploaded_exports.expire()
    assert [file.name for file in files_of(world)] == ["in-use.zip"]
