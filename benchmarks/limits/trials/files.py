"""The largest attachments and documents."""

import asyncio
import io
from dataclasses import replace
from functools import partial
from random import Random

from PIL import Image

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from benchmarks.limits.seeding import attached, visit_of
from bot.chat.attachments import FILE_BYTES_LIMIT, FILES_LIMIT, PDF_PAGES_LIMIT
from bot.chat.images import PIXELS_LIMIT
from bot.operations.documents import DOCUMENTS_LIMIT
from bot.parsing.contents import CHARACTERS_LIMIT, PAGES_LIMIT
from bot.records import Document, Kind, Memory
from bot.store import documents
from tests.fakes.files import pdf
from tests.fakes.world import ADMIN, ANA, channel

AT_ONCE = 4
PHOTO_PIXELS = 48_000_000


def _picture(pixels, mode, kind, **options):
    side = int(pixels**0.5)
    picture = Image.linear_gradient("L").resize((side, side)).convert(mode)
    picture.save(output := io.BytesIO(), kind, **options)
    return attached(f"picture.{kind}", output.getvalue())


async def _send(world, files, *, usable=True):
    async def send(place):
        exchange = await world.say(ANA, "what is this?", place, attachments=files)
        assert ("could not use" not in exchange.remarks) == usable, exchange.remarks

    await asyncio.gather(*(send(channel(f"files{number}")) for number in range(AT_ONCE)))


@trial("bot.chat.images.PIXELS_LIMIT")
async def photos(world, scaled):
    return partial(_send, world, [_picture(scaled(PHOTO_PIXELS), "RGB", "JPEG")])


@trial("bot.chat.images.PIXELS_LIMIT")
async def progressive_photos(world, scaled):
    return partial(_send, world, [_picture(scaled(PIXELS_LIMIT), "RGB", "JPEG", progressive=True)])


@trial("bot.chat.images.PIXELS_LIMIT")
async def transparent_pictures(world, scaled):
    return partial(_send, world, [_picture(scaled(PIXELS_LIMIT), "RGBA", "PNG", compress_level=1)])


@trial("bot.chat.attachments.FILES_LIMIT", "bot.chat.attachments.FILE_BYTES_LIMIT")
async def binary_files(world, scaled):
    file = attached("data.bin", Random(1).randbytes(scaled(FILE_BYTES_LIMIT)))
    return partial(_send, world, [file] * FILES_LIMIT, usable=False)


@trial("bot.chat.attachments.FILE_BYTES_LIMIT", "bot.chat.attachments.TEXT_LIMIT")
async def text_files(world, scaled):
    line = f"{sentence(Random(1))} Съешь же ещё этих мягких французских булок.\n".encode("cp1251")
    file = attached("notes.txt", line * (scaled(FILE_BYTES_LIMIT) // len(line)))
    return partial(_send, world, [file] * FILES_LIMIT)


@trial("bot.chat.attachments.PDF_PAGES_LIMIT", "bot.chat.attachments.PDF_BYTES_LIMIT")
async def attached_pdfs(world, scaled):
    random = Random(1)
    file = attached("a.pdf", pdf(*(sentence(random, 700) for _ in range(scaled(PDF_PAGES_LIMIT)))))
    world.model.traits = replace(world.model.traits, pdfs=False)
    return partial(_send, world, [file])


async def _keep(world, file):
    answer = await world.run(ANA, "/remember", file=file)
    assert not answer.failed, answer.text


@trial("bot.parsing.contents.CHARACTERS_LIMIT", "bot.memory.document_sources.MOST_PASSAGES_READ")
async def long_document(world, scaled):
    random, length = Random(1), scaled(CHARACTERS_LIMIT)
    text = "\n\n".join(sentence(random, 100) for _ in range(length // 400))[:length]
    file = attached("handbook.txt", text.encode())

    async def act():
        for _ in range(2):  # The second replaces the first.
            await _keep(world, file)
            assert (await world.say(ANA, "what does the handbook say about the garden?")).reply
        assert "1 document" in await world.command(ANA, "/memory forget handbook.txt")

    return act


@trial("bot.parsing.contents.PAGES_LIMIT")
async def long_pdf_document(world, scaled):
    random = Random(1)
    pages = (sentence(random, 100) for _ in range(scaled(PAGES_LIMIT)))
    return partial(_keep, world, attached("handbook.pdf", pdf(*pages)))


@trial("bot.operations.documents.DOCUMENTS_LIMIT")
async def many_documents(world, scaled):
    random, visit = Random(1), await visit_of(world)
    where = visit.scene.channel.id, visit.scene.reach
    async with world.database.write(brief=True) as session:
        for number in range(scaled(DOCUMENTS_LIMIT) - 1):
            named = {"title": f"{number}.txt", "person_id": visit.person.id}
            document = Document(Memory(Kind.PASSAGE, *where, "", world.clock(), **named))
            await documents.add(session, document, [("", sentence(random, 50))])

    async def act():
        await _keep(world, attached("last.txt", b"The garden opens at nine."))
        assert "last.txt" in await world.command(ANA, "/memory documents")
        assert "last.txt" in await world.command(ADMIN, "/wellkept shared")
        assert "document" in await world.command(ANA, "/memory erase confirm")

    return act
