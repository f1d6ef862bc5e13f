"""The stored index, in blocks of 20 items so that a short past has several."""

import asyncio
from contextlib import asynccontextmanager
from itertools import count

import pytest

from bot.errors import StorageError
from bot.events import Visibility
from bot.recall.index.postings import stable_hash
from bot.recall.index.writer import MIN_PENDING, BlockWriter
from bot.records import Kind
from bot.store import people, removal, set_aside
from bot.store.set_aside import Hold
from tests.recall.past import CHATTER
from tests.recall.test_library import strings_held_by

BLOCK = 20
QUESTION, ANSWER = "Ben: Ana, where is the spare kayak moored?", "Ana: Port Edgar"
QUERIES = ("where is the kayak moored?", "what did Ben say about the train?", "my puppy", "zq7x")


async def store_index(database):
    writer = BlockWriter(database, BLOCK)
    try:
        await writer.write_pending()
    finally:
        await writer.close()


async def blocks_in(past):
    async with past.database.read() as session:
        return await session.rows("SELECT * FROM index_blocks ORDER BY kind, after_id")


async def items_stored(past):
    return [block["items"] for block in await blocks_in(past)]


async def chatter(past, lines, **place):
    texts = (f"{CHATTER[number % len(CHATTER)]} zq{number}x" for number in range(lines))
    return await past.said(*texts, **place)


async def results(past, **asking):
    hits = [hit for query in QUERIES for hit in await past.hits(query, 1000, **asking)]
    return sorted((hit.item.ref, hit.score) for hit in hits)


def about(results):
    return [(ref, pytest.approx(score, abs=1e-3)) for ref, score in results]


async def assert_same_without_blocks(past, **asking):
    await past.restart()
    with_blocks = await results(past, **asking)
    async with past.database.write() as session:
        await session.rows("DELETE FROM index_blocks")
    await past.restart()
    assert with_blocks
    assert await results(past, **asking) == about(with_blocks)


def bytes_of(word):
    return stable_hash(word).to_bytes(8, "little", signed=True)


class Interrupted:
    """A database that runs `interruption` just before one of its sessions opens."""

    def __init__(self, database, at, interruption):
        self._database, self._sessions = database, count(-at)
        self._interruption = interruption
        self.exclusive = database.exclusive
        self.happened = False

    def read(self):
        return self._session(self._database.read)

    def write(self):
        return self._session(self._database.write)

    @asynccontextmanager
    async def _session(self, open_session):
        if next(self._sessions) == 0:
            self.happened = True
            await self._interruption()
        async with open_session() as session:
            yield session


async def test_blocks_rank_as_rows_do_across_their_edges_and_the_unstored_rest(past):
    await chatter(past, BLOCK - 1, days_ago=60)
    await past.said(QUESTION, ANSWER, "Bot: noted, Ana", "Ana: my dog swims", days_ago=50)
    await chatter(past, BLOCK + 9, where="#random", days_ago=40)
    await past.said(QUESTION, days_ago=30)
    await store_index(past.database)
    await past.said("Ana: up the coast", "Ben: 猫の名前は？", days_ago=29.9)
    assert await items_stored(past) == [BLOCK, BLOCK, 13]
    await assert_same_without_blocks(past)


async def test_a_start_reads_blocks_and_not_their_rows(past):
    await past.said(QUESTION, ANSWER, *CHATTER * 4)
    for number in range(BLOCK):
        await past.kept(f"They mended roof zq{number}x.", Kind.SUMMARY)
    await store_index(past.database)
    await past.restart()
    assert "Port Edgar" in await past.found("where is the kayak moored?", limit=2)
    assert await past.first("zq7x roof") == "They mended roof zq7x."
    assert not {"edgar", "mended"} & set(strings_held_by(past.recall).split())


async def test_the_worker_stores_a_long_history_and_leaves_a_short_one(past):
    await past.said(*CHATTER, where="@Ana")
    await past.said(*["Ana: hello"] * MIN_PENDING)
    await past.recall.index_pending()
    assert await items_stored(past) == [MIN_PENDING]


async def test_the_last_block_grows_once_enough_is_pending(past):
    await chatter(past, BLOCK + 5)
    await store_index(past.database)
    before = [block["id"] for block in await blocks_in(past)]
    await chatter(past, 3)
    await store_index(past.database)
    assert [block["id"] for block in await blocks_in(past)] == before
    await chatter(past, BLOCK)
    await store_index(past.database)
    assert await items_stored(past) == [BLOCK, BLOCK, 8]
    assert (await blocks_in(past))[0]["id"] == before[0]


@pytest.mark.parametrize("where", ["#general", "!staff", "@Ana"])
async def test_forgotten_words_and_names_leave_with_the_deletion(past, tmp_path, where):
    await chatter(past, BLOCK + 5, where=where)
    said = await past.said("Zebedee: my locker word is quillfish", where=where)
    await chatter(past, BLOCK, where=where)
    await store_index(past.database)
    assert await past.first("quillfish", where=where) == said[0].text

    async def stored():
        await past.database.scrub(thorough=True)
        files = [path.read_bytes() for path in tmp_path.rglob("wellkept.db*")]
        return b"".join([*files, *(block["data"] for block in await blocks_in(past))])

    assert bytes_of("quillfish") in await stored()
    await past.delete(*said)
    assert await items_stored(past) == [BLOCK, 6]
    await store_index(past.database)
    await chatter(past, 1, where=where)
    left = await stored()
    assert not [trace for trace in (bytes_of("quillfish"), b"quillfish") if trace in left]
    assert bytes_of("printer") in left
    assert not [block for block in await blocks_in(past) if b"Zebedee" in block["data"]]
    for _ in ("running", "restarted"):
        found = await past.found("quillfish", limit=1000, where=where)
        assert len(found) == 2 * BLOCK + 6
        await past.restart()


async def test_a_missing_block_is_read_from_its_rows_and_stored_again(past):
    said = [await chatter(past, BLOCK, days_ago=days) for days in (50, 40, 30)]
    await past.said(*CHATTER, where="!staff")
    await store_index(past.database)
    await past.delete(*await past.said("Ana: hush", where="!staff"))
    assert await items_stored(past) == [BLOCK] * 3
    await past.delete(said[0][5], said[1][5])
    await past.restart()
    assert len(await past.found("train", limit=1000)) == 3 * BLOCK - 2
    await store_index(past.database)
    assert await items_stored(past) == [BLOCK, BLOCK - 2, BLOCK]
    await assert_same_without_blocks(past)


@pytest.mark.parametrize("stored", [False, True])
async def test_an_edit_keeps_its_place_and_neighbours(past, stored):
    _, answer, *_ = await past.said(QUESTION, "Ana: Port Quillfish", *CHATTER * 4)
    if stored:
        await store_index(past.database)
    await past.found("kayak")
    async with past.database.write() as session:
        await removal.rewrite(session, [answer._replace(text="Port Edgar")])
    assert not [block for block in await blocks_in(past) if bytes_of("quillfish") in block["data"]]
    edited = await results(past)
    assert "quillfish" not in strings_held_by(past.recall)
    assert await past.first("Edgar") == "Port Edgar"
    await past.restart()
    assert await results(past) == about(edited)


async def test_what_is_set_aside_is_in_no_block_until_it_is_released(past):
    secret, *_ = await past.said("Ana: quillfish", *CHATTER * 4)
    await store_index(past.database)
    async with past.database.write() as session:
        await set_aside.add(session, [(secret, Hold(secret.id, secret.person_id, 1, ""))])
    await store_index(past.database)
    assert not [block for block in await blocks_in(past) if bytes_of("quillfish") in block["data"]]
    assert "quillfish" not in await past.found("quillfish")
    async with past.database.write() as session:
        await set_aside.release(session, [secret.id])
    for _ in ("running", "restarted"):
        assert await past.first("quillfish") == "quillfish"
        await past.restart()


@pytest.mark.parametrize("opened", [False, True])
async def test_a_channel_that_is_closed_or_opened_outdates_the_blocks_that_it_is_among(
    past, opened
):
    await chatter(past, BLOCK)
    await past.said("Cleo: my kayak is moored by the train", where="#random")
    await chatter(past, BLOCK)
    before, after = (Visibility.PUBLIC, Visibility.PRIVATE)[:: -1 if opened else 1]
    await past.channel("#random", before)
    await store_index(past.database)
    first = (await blocks_in(past))[0]
    await past.channel("#random", after)
    expected = await results(past)
    assert ("kayak" in await past.first("kayak")) == opened
    await store_index(past.database)
    assert (await blocks_in(past))[0]["id"] == first["id"]
    assert sum(await items_stored(past)) == 2 * BLOCK + opened
    assert await results(past) == about(expected)
    await assert_same_without_blocks(past)


async def test_another_version_of_the_index_is_ignored_and_replaced(past):
    await past.said(QUESTION, *CHATTER * 4)
    await store_index(past.database)
    async with past.database.write() as session:
        await session.rows("UPDATE index_blocks SET version = 'old', data = :data", data=b"?")
    assert "kayak" in await past.first("kayak")
    await store_index(past.database)
    assert await items_stored(past) == [BLOCK, 5]
    await assert_same_without_blocks(past)


async def test_linked_accounts_are_one_speaker_after_a_start(past):
    ana, *_ = await chatter(past, BLOCK)
    (annie,) = await past.said("Annie: my puppy is called Rex")
    await store_index(past.database)
    async with past.database.write() as session:
        await people.merge(session, ana.person_id, annie.person_id)
    assert await items_stored(past) == [BLOCK]
    await assert_same_without_blocks(past)


async def test_a_failure_at_any_step_loses_and_doubles_nothing(past):
    async def fail():
        raise StorageError("The disk is full.")

    await chatter(past, 2 * BLOCK + 5)
    for step in count():
        async with past.database.write() as session:
            await session.rows("DELETE FROM index_blocks")
        try:
            await store_index(Interrupted(past.database, step, fail))
            break
        except StorageError:
            await asyncio.gather(store_index(past.database), store_index(past.database))
        assert await items_stored(past) in ([BLOCK, BLOCK, 5], [BLOCK, BLOCK])
    assert step > 10


async def test_a_deletion_at_any_step_of_storing_leaves_no_word(past):
    await chatter(past, BLOCK)
    for step in count():
        said = await past.said("Ana: quillfish")
        async with past.database.write() as session:
            await session.rows("DELETE FROM index_blocks")
        database = Interrupted(past.database, step, lambda said=said: past.delete(*said))
        await store_index(database)
        stored = b"".join(block["data"] for block in await blocks_in(past))
        assert (bytes_of("quillfish") in stored) != database.happened
        if not database.happened:
            break
    assert step > 5
