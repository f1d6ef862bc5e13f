import pytest

from adapters.terminal.files import attachment_at, save
from bot.answers import File
from bot.errors import InputError


@pytest.mark.parametrize("spelling", ["{}/my lore.json", "'{}/my lore.json' ", r"{}/my\ lore.json"])
async def test_a_path_as_it_is_typed_or_dropped(tmp_path, spelling):
    (tmp_path / "my lore.json").write_bytes(b"{}")
    attachment = attachment_at(spelling.format(tmp_path))
    assert (attachment.name, attachment.size, await attachment.fetch()) == (
        "my lore.json",
        2,
        b"{}",
    )


@pytest.mark.parametrize("path", ["missing.json", ".", "x" * 5000, "a\0b"], ids=range(4))
def test_what_is_no_file_is_refused(path):
    with pytest.raises(InputError, match="There is no file at"):
        attachment_at(path)


def test_saving_stays_in_the_folder_and_overwrites_nothing(tmp_path):
    paths = [save(File("../chips.json", data), tmp_path) for data in (b"1", b"2")]
    assert paths == [tmp_path / "_chips.json", tmp_path / "_chips-2.json"]
    assert [path.read_bytes() for path in paths] == [b"1", b"2"]
    assert paths[0].stat().st_mode & 0o077 == 0
