"""What each format yields, and what is said of a file that cannot be read."""

import asyncio
import json

import psutil
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from bot.errors import InputError
from bot.parsing import child, process
from bot.parsing.contents import BYTES_LIMIT, ParseOptions
from bot.parsing.formats import read_file
from bot.parsing.process import parse
from bot.parsing.splitting import PIECE_SIZE, pieces
from bot.text.passages import size
from tests.fakes.files import docx, handbook, pdf, xlsx, zipped
from tests.fakes.parsing import without_child_processes

OLD_OFFICE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)
PAGE = """<!doctype html><style>p {color: red}</style><nav>Home</nav><script>alert(1)</script>
<h1>Rules</h1><h2>Pets &amp; <b>plants</b></h2><p># of cats: 0</p>"""
MARKDOWN = "---\ntitle: x\n---\n# Rules\n## [Pets](https://a.example)\n```\n# a comment\n```\n# End"
FAR_APART = xlsx(A=[["a"], {"XFD1048576": "b"}])


def sections(name, data, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_file(name, data, ParseOptions(**options)).sections


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.bin", pdf("One.", "", "Three."), [("page 1", "One."), ("page 3", "Three.")]),
        ("a.pdf", pdf("No printing.", password=""), [("page 1", "No printing.")]),
        (
            "a",
            docx("Hello.", "# Pay", [["Grade", "Rate"], ["A", "9"]]),
            [("", "Hello."), ("Pay", "Pay\n| Grade | Rate |\n| --- | --- |\n| A | 9 |")],
        ),
        (
            "a.xls",
            xlsx(["Pay"], Stock=[["Item", "Count"], ["Tea", 12]], Pay=[["Ana", 99]]),
            [("Stock, rows 1-2", "Item | Count\nTea | 12")],
        ),
        ("a.txt", PAGE, [("Pets & plants", "Rules > Pets & plants\n\\# of cats: 0")]),
        (
            "a.MD",
            MARKDOWN,
            [
                ("", "---\ntitle: x\n---"),
                ("Pets", "Rules > Pets\n```\n# a comment\n```"),
                ("End", "End"),
            ],
        ),
        ("a.py", "# not a heading\nx = 1".encode("utf-16"), [("", "# not a heading\nx = 1")]),
        ("a.txt", "A PDF starts with %PDF-1.7.", [("", "A PDF starts with %PDF-1.7.")]),
    ],
    ids=["pdf", "restricted", "word", "workbook", "html", "markdown", "code", "about a pdf"],
)
def test_a_file_is_cut_along_its_own_pages_and_headings(name, data, expected):
    assert sections(name, data) == expected


def test_every_part_of_a_long_table_names_its_columns_and_its_lines():
    lines = ["", "Stock list;", "Item;Count", *(f"Item {number};7" for number in range(4, 400))]
    found = sections("a.csv", "\r\n".join(lines))
    assert len(found) > 2
    for label, text in found:
        assert "Item;Count\n" in text
        assert text.endswith(f"Item {label.partition('-')[2]};7")


def test_long_code_is_labelled_by_its_lines():
    for label, text in sections("a.py", "\n\n" + "".join(f"x = {n}\n" for n in range(3, 900))):
        first, last = label.removeprefix("lines ").split("-")
        assert (text.split()[2], text.split()[-1]) == (first, last)


def test_a_secret_is_masked_before_it_can_be_cut_in_two():
    key = "-----BEGIN PRIVATE KEY-----\n" + ("QUJD" * 16 + "\n") * 50 + "-----END PRIVATE KEY-----"
    assert "QUJD" not in repr(sections("a.txt", f"Before.\n{key}\nAfter."))


@pytest.mark.parametrize(
    ("name", "data", "told"),
    [
        ("a.pdf", pdf("", ""), "scan"),
        ("a.pdf", pdf("Secret.", password="x"), "password"),
        ("a.docx", OLD_OFFICE + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.pdf", handbook()[:900], "damaged"),
        ("a.docx", docx("Hello.")[:60], "damaged"),
        ("a.xlsx", zipped({"xl/workbook.xml": "<"}), "damaged"),
        ("far.xlsx", FAR_APART, "stray"),
        ("a.doc", OLD_OFFICE + "WordDocument".encode("utf-16-le"), "Save it as"),
        ("a.pptx", zipped({"ppt/presentation.xml": ""}), "Save it as"),
        ("a.rtf", rb"{\rtf1 Hello}", "Save it as"),
        ("a.bin", bytes(range(256)), "Save it as"),
        ("a.txt", b" \n", "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read_is_explained(name, data, told):
    with without_child_processes(), pytest.raises(InputError, match=told):
        await parse(name, data)


@pytest.mark.parametrize(
    ("limit", "at_limit", "past_limit"),
    [("PAGES_LIMIT", pdf("a", "b"), pdf("a", "b", "c")), ("CHARACTERS_LIMIT", b"ab", b"abc")],
    ids=["pages", "characters"],
)
def test_a_file_past_a_limit_is_refused_and_not_cut(monkeypatch, limit, at_limit, past_limit):
    monkeypatch.setattr(f"bot.parsing.formats.{limit}", 2)
    assert sections("a", at_limit)
    with pytest.raises(InputError, match="more than 2 "):
        sections("a", past_limit)


async def test_the_child_is_stopped_at_each_cap_and_leaves_no_process():
    before = psutil.Process().children()
    with pytest.raises(InputError, match="50 MB"):
        await parse("a.txt", bytes(BYTES_LIMIT + 1))
    with pytest.raises(InputError, match=r"more than 0\.01 seconds"):
        await parse("a.pdf", handbook(), ParseOptions(seconds=0.01))
    reading = asyncio.create_task(parse("a.pdf", handbook()))
    while psutil.Process().children() == before:
        await asyncio.sleep(0)
    reading.cancel()
    await asyncio.wait([reading])
    assert psutil.Process().children() == before


@pytest.mark.skipif(not psutil.LINUX, reason="Only Linux limits a process's memory.")
async def test_a_file_that_needs_too_much_memory_is_refused():
    options = ParseOptions(memory_bytes=90 * 2**20)
    assert (await parse("a.docx", docx("Hello."), options)).text == "Hello."
    with pytest.raises(InputError, match="memory"):
        await parse("a.txt", b"a\n" * (BYTES_LIMIT // 2), options)


async def test_only_a_few_files_are_parsed_at_once(monkeypatch):
    running, most = set(), 0

    async def run_child(request, _seconds):
        nonlocal most
        running.add(request)
        await asyncio.sleep(0)
        most = max(most, len(running))
        running.remove(request)
        return b"[[]]"

    monkeypatch.setattr(process, "_run_child", run_child)
    await asyncio.gather(*(parse(str(number), b"") for number in range(6)))
    assert most == process.AT_ONCE


@hypothesis_settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["a", "word ", "猫", ". ", "。", "\n", "\n\n"]), max_size=9),
    st.integers(1, 900),
)
def test_cutting_loses_only_white_space(parts, repeats):
    text = "".join(parts) * repeats
    found = list(pieces(text))
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(size(piece) <= 1.5 * PIECE_SIZE for piece in found)


@hypothesis_settings(max_examples=60)
@given(
    st.lists(st.sampled_from(["# ", "## ", "\n", "\n\n", "```", "===", "---", "> ", "zq", "\r"]))
)
def test_markdown_loses_no_word(parts):
    text = "".join(parts) + "\nend"
    found = "".join(text for _, text in sections("a.md", text))
    assert found.count("zq") >= text.count("zq")


@hypothesis_settings(max_examples=40)
@given(
    st.sampled_from([pdf("One."), docx("One."), xlsx(A=[["One"]])]),
    st.integers(8, 400),
    st.binary(max_size=9),
)
def test_a_damaged_file_gives_text_or_a_message(data, at, noise):
    result = json.loads(child.answer("a", ParseOptions(), data[:at] + noise + data[at + 5 :]))
    assert isinstance(result, str) or result[0]
