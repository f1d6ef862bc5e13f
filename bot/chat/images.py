"""Prepares an attached image for the model, in as little memory as its format allows.

A decoded pixel takes four bytes. So a JPEG is decoded at a fraction of its size, other formats are
resized a strip at a time, and only one large image is decoded at once.
"""

import asyncio
import io
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from bot.errors import InputError
from bot.llm.model import Media

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS_LIMIT = 64_000_000
IMAGE_SIDE = 2000
IMAGE_BYTES = 3_500_000

_NATIVE_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")
_FORMATS = (*_NATIVE_FORMATS, "BMP", "TIFF", "AVIF")
_STRIP_PIXELS = 1_000_000
_LARGE_IMAGES = ThreadPoolExecutor(1, "images")


async def read_image(name: str, data: bytes) -> Media | None:
    """Return an image that a model accepts, or None if the file is not an image."""
    if (image := await asyncio.to_thread(_opened, data)) is None:
        return None
    threads = _LARGE_IMAGES if max(image.size) > IMAGE_SIDE else None
    return await asyncio.get_running_loop().run_in_executor(threads, _prepared, name, data, image)


def _opened(data: bytes) -> "Image | None":
    """Read the header alone."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except (OSError, ValueError):
        return None
    except Image.DecompressionBombError:
        image = None
    if image is None or image.width * image.height > PIXELS_LIMIT:
        raise InputError(f"It has more than {PIXELS_LIMIT // 10**6} megapixels.")
    return image


def _prepared(name: str, data: bytes, image: "Image") -> Media:
    from PIL import ExifTags, ImageOps

    fits = max(image.size) <= IMAGE_SIDE and len(data) <= IMAGE_BYTES
    try:
        scale = min(IMAGE_SIDE / max(image.size), 1)
        size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
        image.draft(None, size)
        image.load()
        if fits and image.format in _NATIVE_FORMATS:
            return Media(name, f"image/{str(image.format).lower()}", data)
        small, orientation = _resized_on_white(image, size), ExifTags.Base.Orientation
        small.getexif()[orientation] = image.getexif().get(orientation, 1)
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError("The image is damaged or incomplete.") from error
    finally:
        image.close()
    ImageOps.exif_transpose(small, in_place=True)
    small.save(output := io.BytesIO(), "JPEG", quality=85)
    return Media(name, "image/jpeg", output.getvalue())


def _resized_on_white(image: "Image", size: tuple[int, int]) -> "Image":
    from PIL import Image

    small = Image.new("RGB", size, "white")
    scale = image.height / small.height
    rows = max(int(_STRIP_PIXELS / image.width / scale), 1)
    for top in range(0, small.height, rows):
        bottom = min(top + rows, small.height)
        strip = image.crop((0, round(top * scale), image.width, round(bottom * scale)))
        strip = strip.convert("RGBA").resize((small.width, bottom - top), reducing_gap=2)
        small.paste(strip, (0, top), strip)
    return small
