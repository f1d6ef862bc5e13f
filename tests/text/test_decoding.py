import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from benchmarks.code_pages import SAMPLES, table
from bot.errors import InputError
from bot.text.decoding import decode, read_text

WESTERN = "name: Zoë’s café\nprice: 5 €\n"
JAPANESE = "name: 明日は東京へ行って、たい焼きを食べます。\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_every_way_of_saving_reads_the_same(encoding, ending):
    assert decode(WESTERN.replace("\n", ending).encode(encoding)) == WESTERN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(JAPANESE, "cp932"), ("name: Привет, это моя любимая книга о море.\n", "cp1251")],
)
def test_other_scripts_in_their_windows_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_file_cut_in_mid_character_is_still_utf8():
    assert decode(JAPANESE.encode()[:-2]).startswith("name: 明日は東京へ")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "BMP", "GIF"])
def test_an_image_is_not_text(kind):
    saved = io.BytesIO()
    Image.new("RGB", (40, 40), "red").save(saved, kind)
    assert decode(saved.getvalue()) is None


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.binary(max_size=64))
def test_any_bytes_give_clean_text_or_none(data):
    text = decode(data)
    assert text is None or not {"\0", "\r"} & set(text)


@pytest.mark.parametrize("encoding", sorted(SAMPLES.keys() - {"cp866"}))
def test_a_code_page_is_read_and_named_as_a_guess(encoding):
    text = table(*SAMPLES[encoding])
    decoded = read_text(text.encode(encoding))
    assert decoded.text == text
    assert text.encode(encoding).decode(decoded.guessed) == text


@pytest.mark.parametrize(
    "text",
    ["", "plain", "é", "\x1b[31mé failed\x1b[0m", "a" * 300_000 + "é", "%PDF- is a header"],
    ids=range(6),
)
def test_utf8_is_never_a_guess(text):
    assert read_text(text.encode()) == (text, "")


def test_a_named_encoding_is_used_and_is_no_guess():
    assert read_text("Łódź".encode("cp852"), "CP852") == ("Łódź", "")


@pytest.mark.parametrize("name", ["klingon", "base64", "a\0b", "undefined"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(InputError, match="not an encoding"):
        read_text(b"text", name)


def test_a_named_encoding_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="not in utf-8"):
        read_text("Łódź".encode("cp1250"), "utf-8")
