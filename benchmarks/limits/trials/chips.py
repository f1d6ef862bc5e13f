"""The largest lorebooks."""

import json
from random import Random

from benchmarks.hosting.talk import sentence
from benchmarks.limits.inventory import trial
from benchmarks.limits.seeding import attached, visit_of
from bot.core import open_core
from bot.lorebooks.book import BYTES_LIMIT, ENTRIES_LIMIT, KEYWORDS_LIMIT
from bot.lorebooks.importing import import_lorebook
from bot.lorebooks.json_fields import CONTAINERS_LIMIT, VALUES_LIMIT
from bot.lorebooks.tables import LINES_LIMIT
from tests.fakes.world import ADMIN

BOOK_LIMITS = [f"bot.lorebooks.book.{name}_LIMIT" for name in ("BYTES", "ENTRIES", "KEYWORDS")]


def _book(total, seed):
    random, length = Random(seed), BYTES_LIMIT // ENTRIES_LIMIT - 300
    entries = {
        uid: {
            "comment": f"Entry {uid}",
            "key": [f"key{uid}x{number}" for number in range(KEYWORDS_LIMIT // ENTRIES_LIMIT)],
            "content": sentence(random, length // 4)[:length],
        }
        for uid in range(total)
    }
    return attached("World.json", json.dumps({"entries": entries}).encode())


@trial(*BOOK_LIMITS)
async def importing_chips(world, scaled):
    book = _book(total := scaled(ENTRIES_LIMIT), 1)

    async def act():
        answer = await world.run(ADMIN, "/chips import", file=book)
        assert f"{total:,}" in answer.text, answer.text

    return act


@trial(*BOOK_LIMITS)
async def chips_from_another_process(world, scaled):
    book, core = _book(scaled(ENTRIES_LIMIT), 1), world.core
    space = (await visit_of(world)).scene.space

    async def act():
        async with open_core(core.settings, core.database, core.models, core.clock) as other:
            await import_lorebook(other, space.id, book.name, await book.fetch())

    return act


@trial(*BOOK_LIMITS, "bot.store.active_chips.ACTIVE_LIMIT")
async def using_chips(world, scaled):
    total = scaled(ENTRIES_LIMIT)
    await world.run(ADMIN, "/chips import", file=_book(total, 1))
    changed, keys = _book(total, 2), " ".join(f"key{uid}x0" for uid in range(total // 2))

    async def act():
        await world.run(ADMIN, "/chips import", file=changed)
        assert (await world.say(ADMIN, keys)).reply
        assert (await world.run(ADMIN, "/chips export")).file
        assert "Entry" in await world.command(ADMIN, "/chips list")

    return act


@trial(
    *(f"bot.lorebooks.json_fields.{name}_LIMIT" for name in ("CONTAINERS", "VALUES")),
    "bot.lorebooks.tables.LINES_LIMIT",
)
async def odd_lorebooks(world, scaled):
    files = [
        attached("lists.json", json.dumps({"a": [[]] * scaled(CONTAINERS_LIMIT - 9)}).encode()),
        attached("numbers.json", json.dumps({"a": [0.5] * scaled(VALUES_LIMIT - 9)}).encode()),
        attached("blank.csv", b"name,keywords,content\n" + b",,\n" * scaled(LINES_LIMIT - 9)),
    ]

    async def act():
        for file in files:
            await world.run(ADMIN, "/chips import", file=file)

    return act
