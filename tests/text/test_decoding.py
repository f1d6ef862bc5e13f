import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bot.text.decoding import decode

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
