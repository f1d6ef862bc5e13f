"""The largest attachments, several at once."""

import asyncio
import io
from functools import partial
from random import Random

from PIL import Image

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from benchmarks.limits.seeding import attached
from bot.chat.attachments import FILE_BYTES_LIMIT, FILES_LIMIT
from bot.chat.images import PIXELS_LIMIT
from tests.fakes.world import ANA, channel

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
