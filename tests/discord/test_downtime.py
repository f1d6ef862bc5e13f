"""What happens on Discord while the bot is down."""

import pytest

from adapters.discord.places import DMS
from tests.discord.history import start, stored, work
from tests.fakes.discord_payloads import BEN


async def knows(server, word):
    await server.world.bot.worker.drain()
    await server.env.settle()
    return word in await server.world.stored_text()


async def test_missed_messages_are_stored_and_answered_once(server):
    await server.ana.slash(server.general, "wellkept channel", mode="listen")
    await server.env.advance_time(60)
    thread = server.thread(server.ana)
    async with server.down():
        await server.ben.send(server.general, "I keep bees")
        await server.ben.send(thread, "I keep goats")
        await server.ben.send(server.random, "I keep wasps")
        await server.ask(server.cleo, "anybody there?", server.random)
        server.world.clock.now = server.env.now()
    assert [await knows(server, word) for word in ("bees", "goats", "wasps")] == [True, True, False]
    await server.restart()
    assert await knows(server, "anybody there")
    assert len(server.replies(server.random)) == 1


async def test_edits_and_deletions_are_followed(server):
    thread = server.thread(server.ana)
    deleted = await server.ask(server.ana, "I keep bees", thread)
    edited = await server.ask(server.ben, "I keep goats")
    await server.ask(server.cleo, "I keep hens")
    async with server.down():
        await server.ana.delete(deleted)
        await server.ben.edit(edited, f"{server.mention} I keep sheep")
    words = ("bees", "goats", "sheep", "hens")
    assert [await knows(server, word) for word in words] == [False, False, True, True]
    assert len(server.replies()) == 2


@pytest.mark.parametrize("right", ["view_channel", "read_message_history"])
async def test_a_lost_permission_is_not_a_deletion(server, right):
    await server.ask(server.ana, "I keep bees")
    async with server.down():
        await server.permit(server.general, server.guild.default_role, **{right: False})
    assert await knows(server, "bees")


@pytest.mark.parametrize("hidden", [True, False])
async def test_an_empty_page_is_not_a_deletion_but_an_unknown_message_is(run, service, hidden):
    await start(run)
    await service.ask("I keep bees", user=BEN, channel=BEN.dm)
    await run.world.bot.settle(30)
    service.messages.clear()
    service.history_hidden = hidden
    await run.world.bot.resync(DMS)
    await work(run)
    assert await stored(run) == ["I keep bees"] * hidden
