import pytest

from bot.chatmemory.importing import import_chatmemory
from bot.errors import InputError
from bot.operations.api_space import open_api_space
from tests.api.old_database import NOW, encrypted, old_database

KEY = {"encryption-key": "pä".encode()}


@pytest.fixture
def old(tmp_path):
    return old_database(
        tmp_path / "old #1?.db",
        histories=[
            (NOW, "ana", "user", "I keep bees"),
            (NOW, "ana", "assistant", None),
            (NOW, "ana", "user", encrypted("My word is quillfish", "pä")),
            (NOW, "ben", "user", "a-b-c-d"),
        ],
        archives=[("ana", "2024-06-01", "Bees."), ("ana", "2024-05-01", encrypted("Word.", "pä"))],
        entities=[("ana", encrypted('{"word": "quillfish"}', "pä")), ("ben", '{"age": 28}')],
    )


async def imported(world, path, *keys):
    return str(await import_chatmemory(await open_api_space(world.core, "default"), path, keys))


async def test_a_database_comes_over_whole_and_only_once(api, world, old):
    before = old.read_bytes()

    first, again = await imported(world, old, "other", "pä"), await imported(world, old, "pä")

    assert first == "Imported 4 messages, 2 archives and 2 entities for 2 users."
    assert again == "Imported 0 messages, 0 archives and 0 entities for 2 users."
    said = await api.ok("GET", "/histories/ana?since=2024-06-01&until=2024-06-01", headers=KEY)
    contents = [one["content"] for one in said["messages"]]
    assert contents == ["I keep bees", None, "My word is quillfish"]
    archives = (await api.ok("GET", "/archives/ana", headers=KEY))["archives"]
    assert [tuple(one.values()) for one in archives] == [
        ("2024-06-01", "Bees."),
        ("2024-05-01", "Word."),
    ]
    assert await api.ok("GET", "/entities/ana", headers=KEY) == {"entities": {"word": "quillfish"}}
    assert await api.ok("GET", "/entities/ben") == {"entities": {"age": 28}}
    assert "quillfish" not in await world.stored_text()
    assert old.read_bytes() == before


async def test_rows_that_need_a_key_are_reported_and_can_follow_later(world, old):
    report = await imported(world, old)

    assert "Could not read 3 rows:" in report
    assert 'histories row 3, of the user "ana": encrypted' in report
    assert "needs another key" in await imported(world, old, "wrong")
    assert (
        await imported(world, old, "pä")
        == "Imported 1 message, 1 archive and 1 entity for 2 users."
    )


async def test_damaged_rows_are_reported_and_the_rest_imported(world, tmp_path):
    path = old_database(
        tmp_path / "old.db",
        histories=[
            ("soon", "ana", "user", "Hi"),
            (NOW, None, "user", "Hi"),
            (NOW, "ana", "tool", "Hi"),
            (NOW, 7, "user", b"Caf\xe9"),
            (NOW, "cleo", "user", encrypted("One", "a")),
            (NOW, "cleo", "user", encrypted("Two", "b")),
        ],
        entities=[("ana", "[1]"), ("ben", "{")],
    )

    report = await imported(world, path, "a", "b")

    assert report.startswith("Imported 2 messages")
    assert "Could not read 6 rows:" in report


async def test_erasing_a_person_takes_their_imported_archives(world, tmp_path):
    path = old_database(tmp_path / "old.db", archives=[("ana", "2024-06-01", "Of quillfish.")])
    await imported(world, path)

    await world.core.forgetting.erase_identity("api:default/ana")

    assert "quillfish" not in await world.stored_text()


@pytest.mark.parametrize("damage", [lambda _: b"", lambda _: b"a,b\n" * 99, lambda db: db[:9000]])
async def test_what_is_no_such_database_imports_nothing(api, world, old, damage):
    old.write_bytes(damage(old.read_bytes()))

    with pytest.raises(InputError, match="cannot be read as a chatmemory database"):
        await imported(world, old)
    assert await api.items("/v1/people") == []
