"""Which writes wait for each other. Only PostgreSQL runs any side by side."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from bot.config.database import DatabaseSettings
from bot.events import Platform, SpaceKey
from bot.memory.planning import drafted
from bot.store.opening import open_database
from tests.fakes.world import ANA, BEN, GENERAL, World, channel

ELSEWHERE = channel("elsewhere", space=SpaceKey(Platform.DISCORD, "other"))
WAITING = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted AND database = "
WAITING += "(SELECT oid FROM pg_database WHERE datname = current_database())"


@pytest.fixture
async def world(cluster, tmp_path):
    with cluster.database() as url:
        async with World(tmp_path, database={"url": url}) as world:
            yield world


@pytest.fixture
async def other_process(world, tmp_path):
    url = world.core.settings.database.url
    async with open_database(DatabaseSettings(url=url), tmp_path) as database:
        yield database


@asynccontextmanager
async def waiting(world, work):
    """Start some work, and enter the block once the server shows it waiting for a lock."""
    task = asyncio.ensure_future(work)
    while not await world.rows(WAITING):
        assert not task.done()
        await asyncio.sleep(0.01)
    yield task


async def write_nothing(database, space_id):
    async with database.write(space_id=space_id):
        pass


@pytest.mark.parametrize(("held", "wanted"), [(1, 1), (1, None), (None, 1), (None, None)])
async def test_a_write_waits_for_its_space_and_for_any_wider_one(
    world, other_process, held, wanted
):
    write = write_nothing(world.database, wanted)
    async with other_process.write(space_id=held), waiting(world, write) as task:
        pass
    await task


async def test_a_message_is_answered_while_another_space_is_writing(world, other_process):
    await world.say(ANA, "hello", GENERAL)
    await world.say(BEN, "hello", ELSEWHERE)
    for database in (world.database, other_process):
        async with database.write(space_id=1):
            assert (await asyncio.wait_for(world.say(BEN, "and again", ELSEWHERE), 30)).reply


async def test_a_plan_to_forget_sees_a_lower_id_that_commits_later(world, other_process):
    await world.say(ANA, "hello", GENERAL)
    await world.say(BEN, "hello", ELSEWHERE)
    late = """
        INSERT INTO messages (conversation_id, channel_id, reach, post_id, author, text, sent_at,
            link, replies_to) VALUES (1, 1, 'public', 'late', 'Wellkept', 'late', 0, '', '')
    """
    seen = []

    async def planner(session, _):
        seen.extend(await session.rows("SELECT id FROM messages WHERE text = 'late'"))

    async with other_process.write(space_id=1) as session:
        await session.rows(late)
        await world.say(BEN, "a higher id", ELSEWHERE)
        async with waiting(world, drafted(world.database, planner)) as task:
            pass
    assert (await task).mark.message > seen[0][0]
