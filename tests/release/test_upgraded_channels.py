"""An upgrade stores nothing more in a channel until an admin asks for it."""

from bot.events import Speaker, SpeakerKind
from bot.store.migrating import Migrations
from bot.store.sqlite.engine import Sqlite
from bot.store.sqlite.file import SqliteFile
from tests.fakes.world import ADMIN, ANA, World

LISTENING = """
    INSERT INTO spaces (id, platform, key, name) VALUES (1, 'discord', 'server', 'server');
    INSERT INTO channels (space_id, key, name, visibility, guests, mode)
    VALUES (1, 'general', 'general', 'public', FALSE, 'listen');
"""


async def test_apps_posts_are_stored_only_once_listening_is_set_again(tmp_path):
    (path := tmp_path / "wellkept.db").touch()
    released = Sqlite(SqliteFile(path))
    async with released.write() as session:
        await Migrations().apply(session, until=1)
        await session.script(LISTENING)
    await released.close()
    app = Speaker("77", "CI", SpeakerKind.BOT)

    async with World(tmp_path) as world:
        await world.chatter(app, "Build seven failed")
        await world.chatter(ANA, "Lunch is at noon")
        await world.command(ADMIN, "/wellkept channel mentions")
        await world.command(ADMIN, "/wellkept channel listen")
        await world.chatter(app, "Build eight failed")
        stored = await world.stored_text()

    assert [word in stored for word in ("seven", "noon", "eight")] == [False, True, True]
