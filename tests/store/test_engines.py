"""What the store may rely on, whichever engine is underneath."""

import asyncio
import json
import sys
from asyncio.subprocess import PIPE
from datetime import UTC, datetime

import pytest

from bot.config.database import DatabaseSettings
from bot.store.database import column, from_timestamp
from bot.store.opening import open_database
from tests.fakes.process import ROOT

ADD = "INSERT INTO people (name) VALUES (:name) RETURNING id"


async def add(database, name):
    async with database.write() as session:
        return (await session.rows(ADD, name=name))[0]["id"]


async def names(database, where="TRUE", **values):
    async with database.read() as session:
        sql = f"SELECT name FROM people WHERE {where} ORDER BY id"
        return column(await session.rows(sql, **values))


@pytest.fixture
async def second(database, database_section, tmp_path):
    """The same database, on connections of its own."""
    async with open_database(DatabaseSettings(**database_section), tmp_path) as second:
        yield second


async def test_text_stays_text(database):
    awkward = "Zoë'); DROP TABLE people; -- :name $1 ? 東京 \\ %s"
    await add(database, awkward)
    assert await names(database, "name = :name", name=awkward, unused=object()) == [awkward]
    assert await names(database, "name IN :all", all={awkward, "other"}) == [awkward]


async def test_a_colon_in_a_literal_is_no_parameter(database):
    await add(database, "slack:ana")
    assert await names(database, "name = 'slack:ana' AND id > :least", least=0) == ["slack:ana"]


async def test_a_collection_may_be_empty_huge_or_hold_what_cannot_be_stored(database):
    ana, _ = await add(database, "Ana"), await add(database, "Ben")
    assert await names(database, "id IN :ids", ids=[]) == []
    assert await names(database, "id IN :ids", ids=set(range(300_000))) == ["Ana", "Ben"]
    assert await names(database, "id IN :ids", ids=[ana, 10**30]) == ["Ana"]
    assert await names(database, "id NOT IN :ids", ids=(ana,)) == ["Ben"]
    assert await names(database, "name IN :names", names=["Ben", "\0"]) == ["Ben"]


async def test_times_and_sums_come_back_alike(database):
    now = datetime(2026, 3, 10, 12, 0, 0, 123456, tzinfo=UTC)
    async with database.write() as session:
        await session.each("INSERT INTO probes VALUES (:id, :now)", [{"id": 7, "now": now}])
        (row,) = await session.rows("SELECT SUM(id), MAX(written_at) FROM probes")
    assert (type(row[0]), row[0], from_timestamp(row[1])) == (int, 7, now)


async def test_a_failed_or_cancelled_transaction_leaves_nothing(database):
    async def write_then(ending):
        async with database.write() as session:
            await session.rows(ADD, name="Lost")
            await ending()

    async def fail():
        raise LookupError

    with pytest.raises(LookupError):
        await write_then(fail)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(write_then(asyncio.Event().wait), 0.1)
    await add(database, "Ana")
    assert await names(database) == ["Ana"]


async def test_work_cancelled_at_any_point_leaves_the_engine_usable(database, second):
    async def turn():
        async with database.exclusive("turn"):
            await add(database, "Some")
            await names(database)

    for step in range(40):
        task = asyncio.create_task(turn())
        await asyncio.sleep(step / 8000)
        task.cancel()
        await asyncio.wait([task])
    async with asyncio.timeout(30), second.exclusive("turn"):
        await add(second, "Ana")
    assert (await names(database))[-1] == "Ana"


async def test_writes_run_one_at_a_time_so_ids_are_in_commit_order(database, second):
    async def count_and_add(engine):
        async with engine.write() as session:
            (row,) = await session.rows("SELECT COUNT(*) FROM people")
            await asyncio.sleep(0.001)
            await session.rows(ADD, name=str(row[0]))

    await asyncio.gather(*map(count_and_add, [database, second] * 15))
    assert await names(database) == [str(n) for n in range(30)]


async def test_a_reader_neither_waits_for_a_writer_nor_sees_its_work(database):
    async with database.write() as session:
        await session.rows(ADD, name="Ana")
        assert await names(database) == []
    assert await names(database) == ["Ana"]


async def test_an_id_is_never_used_twice(database):
    first = await add(database, "Ana")
    async with database.write() as session:
        await session.rows("DELETE FROM people")
    assert await add(database, "Ben") > first


async def test_two_hundred_turns_at_once_do_not_use_up_the_connections(database):
    everyone = asyncio.Barrier(200)

    async def turn(number):
        async with database.exclusive(f"turn:{number}"):
            await everyone.wait()
            await add(database, "Someone")

    await asyncio.gather(*map(turn, range(200)))
    assert len(await names(database)) == 200


async def test_a_lock_is_first_come_first_served(database):
    order = []

    async def turn(number):
        async with database.exclusive("turn"):
            order.append(number)
            await asyncio.sleep(0)
            order.append(number)

    await asyncio.gather(*map(turn, range(5)))
    assert order == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]


@pytest.mark.only_on("postgres")
async def test_a_busy_process_cannot_keep_a_lock_from_another(database, second):
    served = asyncio.Event()

    async def hog():
        while not served.is_set():
            async with database.exclusive("turn"):
                await asyncio.sleep(0.05)

    hogs = asyncio.gather(hog(), hog())
    await asyncio.sleep(0.1)
    async with asyncio.timeout(10), second.exclusive("turn"):
        served.set()
    await hogs


HOLDER = """
import asyncio, json, pathlib, sys
from bot.config.database import DatabaseSettings
from bot.store.opening import open_database
async def hold():
    settings = DatabaseSettings(**json.loads(sys.argv[1]))
    async with open_database(settings, pathlib.Path(sys.argv[2])) as db, db.exclusive("turn"):
        print("held", flush=True)
        await asyncio.sleep(120)
asyncio.run(hold())
"""


async def test_a_lock_holds_across_processes_until_its_holder_dies(
    database, database_section, tmp_path
):
    async def take(name):
        async with database.exclusive(name):
            pass

    arguments = ["-c", HOLDER, json.dumps(database_section), tmp_path]
    holder = await asyncio.create_subprocess_exec(sys.executable, *arguments, stdout=PIPE, cwd=ROOT)
    try:
        assert await holder.stdout.readline() == b"held\n"
        waiting = asyncio.create_task(take("turn"))
        await take("another")
        assert not (await asyncio.wait([waiting], timeout=0.3))[0]
    finally:
        holder.kill()
        await holder.wait()
    await asyncio.wait_for(waiting, 10)
