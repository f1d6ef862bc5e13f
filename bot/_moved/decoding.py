"""Released constants of `bot.text.decoding`, which no longer reads them."""

import codecs
import re

MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
NON_ASCII_WORD = re.compile(rb"[\x80-\xff]{3,}")
NON_ASCII = re.compile(rb"[\x80-\xff]")
