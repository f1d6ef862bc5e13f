"""An import names an encoding that it guessed, and takes one from the host."""

import json

import pytest

from bot.errors import InputError

SAID = "Łódź to duże miasto w środkowej Polsce, słynące z włókiennictwa."
CHAT = json.dumps(
    {"name": "Ana", "is_user": True, "send_date": "2024-05-01T10:00:00Z", "mes": SAID},
    ensure_ascii=False,
)


@pytest.mark.parametrize(
    ("saved_as", "named", "warns"),
    [
        ("utf-8", "", False),
        ("cp1250", "", True),
        ("cp852", "cp852", False),
        ("utf-8-sig", "UTF8", False),
    ],
)
async def test_an_export(run_import, texts, saved_as, named, warns):
    report = await run_import("chat.jsonl", CHAT.encode(saved_as), encoding=named)
    assert await texts() == [SAID]
    assert ("I guessed cp1250" in report) is warns


@pytest.mark.parametrize("named", ["klingon", "utf-8"])
async def test_a_wrong_encoding_imports_nothing(run_import, texts, named):
    with pytest.raises(InputError, match="encoding"):
        await run_import("chat.jsonl", CHAT.encode("cp1250"), encoding=named)
    assert await texts() == []
