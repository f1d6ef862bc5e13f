import asyncio
import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.fakes.process import until
from tests.fakes.world import ANA, BEN, dm


def in_files(folder, word):
    return any(word.encode() in path.read_bytes() for path in folder.iterdir())


@pytest.mark.only_on("sqlite")
async def test_after_an_erase_the_words_are_in_no_file(world, tmp_path):
    world.model.learns("quillfish", "locker_word", "quillfish")
    for speaker, word in [(ANA, "quillfish"), (BEN, "marigold")] * 5:
        await world.say(speaker, f"My locker word is {word}. " * 30, dm(speaker))
    await world.idle()
    await world.command(ANA, "/memory erase confirm", dm(ANA))
    assert (in_files(tmp_path, "quillfish"), in_files(tmp_path, "marigold")) == (False, True)


@pytest.mark.only_on("sqlite")
async def test_a_thorough_scrub_removes_the_copies_that_moving_rows_left(database, tmp_path):
    random = Random(1)
    async with database.write() as session:
        add = "INSERT INTO people (id, name) VALUES (:id, :name)"
        ids = random.sample(range(1, 4001), 4000)
        words = ({"id": n, "name": ("marigold", "quillfish")[n % 9 == 0] * 9} for n in ids)
        await session.each(add, words)
        grow = "UPDATE people SET zone = name WHERE id = :id"
        await session.each(grow, ({"id": n} for n in ids))
        await session.rows("DELETE FROM people WHERE id % 9 = 0")
    await asyncio.gather(*(database.scrub(thorough=True) for _ in range(3)))
    assert not in_files(tmp_path, "quillfish")


@pytest.mark.only_on("sqlite")
async def test_a_long_reader_delays_the_clearing_but_not_the_bot(world, tmp_path):
    said = await world.say(ANA, "My locker word is quillfish", dm(ANA))
    with closing(sqlite3.connect(tmp_path / "wellkept.db")) as backup:
        backup.executescript("BEGIN; SELECT COUNT(*) FROM messages")
        await world.delete(said)
        assert (await world.say(BEN, "Hello")).reply
    await until(lambda: not (tmp_path / "wellkept.db-wal").stat().st_size)
    assert not in_files(tmp_path, "quillfish")


@pytest.mark.only_on("postgres")
async def test_the_planner_keeps_no_samples_of_peoples_words(world):
    world.model.learns("quillfish", "locker_word", "quillfish")
    for speaker in (ANA, BEN):
        await world.say(speaker, "My locker word is quillfish", dm(speaker))
        await world.command(speaker, "/remember quillfish", dm(speaker))
    await world.idle()
    async with world.database.read() as session:
        await session.script("ANALYZE")
    samples = repr(await world.rows("SELECT s::text FROM pg_stats s WHERE schemaname = 'public'"))
    assert ("messages" in samples, "quillfish" in samples) == (True, False)
