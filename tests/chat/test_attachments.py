import io
from dataclasses import replace

import pytest
from PIL import ExifTags, Image
from pypdf import PdfWriter

from bot.chat.attachments import read_files
from bot.events import Attachment
from bot.llm.model import Traits
from tests.fakes.files import docx, xlsx
from tests.fakes.files import pdf as pdf_with_text
from tests.fakes.world import ANA

pytestmark = pytest.mark.usefixtures("quick_parsing")

TRAITS = Traits("model", "a test")


def attached(name, data, size=None):
    async def fetch():
        assert size is None, "A file that is too large is never fetched."
        return data

    return Attachment(name, size or len(data), fetch)


def picture(kind, size=(8, 8)):
    Image.new("RGB", size, "red").save(file := io.BytesIO(), kind)
    return file.getvalue()


def pdf(pages):
    writer = PdfWriter()
    for _ in range(pages):
        writer.add_blank_page(10, 10)
    writer.write(file := io.BytesIO())
    return file.getvalue()


async def test_files_are_typed_by_their_bytes_and_last_for_a_follow_up(world):
    files = (
        attached("cat.webp", picture("PNG")),
        attached("plan.md", "# Plan\r\nBMW é".encode("utf-16")),
        attached("old.bmp", picture("BMP")),
        attached("paper.txt", pdf(1)),
    )
    assert not (await world.say(ANA, "look", attachments=files)).said
    await world.say(ANA, "and the second?")
    prompt = world.model.prompts[-1]
    assert [one.media_type for one in prompt.media] == [
        "image/png",
        "image/jpeg",
        "application/pdf",
    ]
    assert "# Plan\nBMW é" in prompt.context
    assert "BMW" not in await world.stored_text()


async def test_word_files_workbooks_and_long_pdfs_are_read_and_not_stored(world):
    files = (
        attached("a.docx", docx("# Kiln", "Fire it on Friday.")),
        attached("b.xlsx", xlsx(Stock=[["Clay", 12]])),
        attached("c.pdf", pdf_with_text("Glaze first.", *[""] * 100)),
    )
    assert not (await world.say(ANA, "look", attachments=files)).said
    for text in ("Fire it on Friday.", "Clay | 12", "(page 1)\nGlaze first."):
        assert text in world.model.prompts[-1].context
    assert "Glaze" not in await world.stored_text()


async def test_a_large_picture_is_shrunk():
    (media,) = (await read_files([attached("a", picture("PNG", (9000, 90)))], TRAITS)).media
    assert Image.open(io.BytesIO(media.data)).size == (2000, 20)


async def test_a_large_photo_is_turned_upright():
    photo, exif = Image.new("RGB", (4100, 1000), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 2050, 1000))
    exif[ExifTags.Base.Orientation] = 6  # The left side belongs at the top.
    photo.save(file := io.BytesIO(), "JPEG", exif=exif)
    (media,) = (await read_files([attached("a", file.getvalue())], TRAITS)).media
    sent = Image.open(io.BytesIO(media.data))
    assert (sent.size, dict(sent.getexif())) == ((488, 2000), {})
    assert sent.getpixel((9, 9)) == pytest.approx((255, 0, 0), abs=4)
    assert sent.getpixel((9, 1990)) == pytest.approx((0, 0, 255), abs=4)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
async def test_a_large_picture_is_put_on_white_with_no_seams(mode):
    drawing = Image.new("RGBA", (900, 2501))
    drawing.paste("black", (0, 0, 450, 2501))
    drawing.convert(mode).save(file := io.BytesIO(), "PNG")
    (media,) = (await read_files([attached("a", file.getvalue())], TRAITS)).media
    sent = Image.open(io.BytesIO(media.data)).convert("L")
    assert sent.crop((0, 0, 300, 2000)).getextrema() == (0, 0)
    assert sent.crop((400, 0, 720, 2000)).getextrema() == (255, 255)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "cp932"])
async def test_a_long_file_is_read_from_its_start(encoding):
    text = "a" + "明日は東京で会議があります。" * 20_000
    files = await read_files([attached("a.txt", text.encode(encoding))], TRAITS)
    ((_, read),) = files.documents
    assert len(read) > 1000
    assert text.startswith(read)
    assert "only the first" in files.remarks[0]


async def test_text_that_starts_like_a_bitmap_is_text():
    files = await read_files([attached("cars.txt", b"BMW and Audi make cars, " * 9)], TRAITS)
    assert files.documents


@pytest.mark.parametrize(
    ("file", "traits", "told"),
    [
        (attached("a.zip", b"PK\x03\x04\x00\x00\x01\x02"), {}, "not an image"),
        (attached("a.png", picture("PNG", (400, 400))[:200]), {}, "damaged"),
        (attached("a.png", picture("PNG")), {"images": False}, "cannot see images"),
        (attached("a.pdf", b"%PDF-1.4 and no more"), {}, "damaged"),
        (attached("a.pdf", pdf(101)), {}, "more than 100 pages"),
        (attached("a.pdf", pdf(1)), {"pdfs": False}, "no text"),
        (attached("a.mov", b"", size=10**9), {}, "larger than 20 MB"),
    ],
)
async def test_what_cannot_be_used_is_named(file, traits, told):
    files = await read_files([file], replace(TRAITS, **traits))
    assert not files.media
    assert file.name in files.remarks[0]
    assert told in files.remarks[0]
