import re
from datetime import date
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import InputError
from bot.notebook.names import FileNames, inside

DAY = date(2026, 3, 10)
AWKWARD = st.sampled_from(
    ["CON", "nul", "com1", ".", "..", "/", "\\", " ", ":", "\0", "\u202e", "é"]
)
TITLES = st.text() | st.lists(AWKWARD).map("".join)


@given(st.lists(TITLES, max_size=6))
def test_any_titles_give_distinct_names_that_windows_accepts(titles):
    names = FileNames()
    given_out = [
        name for one in titles for name in (names.for_folder(one), names.for_note(one, DAY))
    ]
    assert len({name.lower() for name in given_out}) == len(given_out)
    for name in given_out:
        assert not re.search(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$', name)
        assert not re.match(r"(con|nul|com1) *(\.|$)", name, re.IGNORECASE)
        assert PureWindowsPath(name).name == name
        assert 0 < len(name.encode()) <= 255


def test_a_note_is_named_by_ten_characters_and_the_date_and_numbered_when_that_is_taken():
    names = FileNames()
    assert [names.for_note(one, DAY) for one in ("Hydration table", "HYDRATION tips", "")] == [
        "Hydration_2026-03-10.txt",
        "HYDRATION_2026-03-10_2.txt",
        "untitled_2026-03-10.txt",
    ]


@pytest.mark.parametrize("path", ["../a.txt", "a/../../b.txt", "/a.txt", "C:/a.txt", "link/a.txt"])
def test_a_path_cannot_leave_its_folder(tmp_path, path):
    (folder := tmp_path / "project").mkdir()
    (folder / "link").symlink_to(tmp_path)
    with pytest.raises(InputError, match="leads out of"):
        inside(folder, path)
