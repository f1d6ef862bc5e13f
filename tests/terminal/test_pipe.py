import os

import pytest

from adapters.terminal.pipe import LINE_BYTES, Pipe
from bot.errors import InputError


async def lines_in(path, data):
    path.write_bytes(data)
    lines = []
    with path.open("rb") as file:
        pipe = Pipe(file.fileno())
        while True:
            try:
                lines.append(await pipe.line())
            except InputError as error:
                lines.append(str(error))
            except EOFError:
                return lines


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
async def test_lines_read_the_same_however_they_were_saved(tmp_path, encoding, ending):
    data = f"I am Zoë{ending}/memory show".encode(encoding)
    assert await lines_in(tmp_path / "in", data) == ["I am Zoë", "/memory show"]


async def test_a_line_that_cannot_be_used_is_skipped_with_a_word(tmp_path):
    data = b"one\n" + b"x" * (2 * LINE_BYTES) + b"\n\x89PNG\0\0\0\1\ntwo\n"
    assert await lines_in(tmp_path / "in", data) == [
        "one",
        "That line is over the limit of 1 MB, so it was skipped.",
        "That line is not text, so it was skipped.",
        "two",
    ]


async def test_a_line_is_given_before_the_next_is_written():
    reading, writing = os.pipe()
    pipe = Pipe(reading)
    os.write(writing, "one\nたい".encode()[:-1])
    assert await pipe.line() == "one"
    os.write(writing, "い焼き\n".encode()[2:])
    assert await pipe.line() == "たい焼き"
    os.close(writing)
    os.close(reading)
