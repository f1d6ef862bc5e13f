"""What is edited or removed on Discord is forgotten, and nothing else is."""

import pytest


async def knows(server, word):
    await server.env.settle()
    await server.world.bot.worker.drain()
    return word in await server.world.stored_text()


async def test_a_message_deleted_after_a_restart(server):
    message = await server.learn(server.ana, "bees")
    await server.restart()
    await server.ana.delete(message)
    assert not await knows(server, "bees")


async def test_a_message_deleted_in_a_dm(server):
    await server.ana.user.delete(await server.ana.send_dm("I keep bees"))
    assert not await knows(server, "bees")


async def test_a_message_deleted_in_an_archived_thread(server):
    thread = server.thread(server.ana)
    message = await server.learn(server.ana, "bees", thread)
    server.backend.edit_channel(thread.id, {}, thread_metadata={"archived": True})
    assert server.env.bot.get_channel(thread.id) is None
    await server.ana.delete(message)
    assert not await knows(server, "bees")


async def test_a_purge(server):
    ids = [(await server.ask(server.ana, text)).id for text in ("I keep bees", "and wasps")]
    await server.env.bot.http.delete_messages(server.general.id, ids)
    assert not await knows(server, "bees")
    assert not await knows(server, "wasps")


async def test_an_edit_replaces_the_words_and_gets_no_second_answer(server):
    message = await server.learn(server.ana, "bees")
    await server.restart()
    await server.ana.edit(message, f"{server.mention} I keep wasps")
    assert (await knows(server, "bees"), await knows(server, "wasps")) == (False, True)
    assert len(server.replies()) == 1


async def test_an_update_that_is_no_edit_leaves_a_note_of_the_message(server):
    remark = await server.ben.send(server.general, "the quillfish ferry")
    await server.ana.slash(server.general, "remember", text=remark.jump_url)
    server.backend.set_pinned(server.general.id, remark.id, True, actor_id=server.ana.id)
    assert await knows(server, "quillfish")
    await server.env.advance_time(60)
    await server.ben.edit(remark, "the ferry")
    assert not await knows(server, "quillfish")


def place_of(server, kind):
    if kind == "channel":
        return server.guild.create_text_channel("doomed")
    return server.thread(server.ana, private=kind == "private thread")


@pytest.mark.parametrize("kind", ["channel", "thread", "private thread"])
@pytest.mark.parametrize("while_down", [False, True])
async def test_a_deleted_place(server, kind, while_down):
    place = place_of(server, kind)
    await server.ask(server.ben, "I keep goats")
    await server.learn(server.ana, "bees", place)
    if while_down:
        async with server.down():
            server.backend.delete_channel(place.id)
    else:
        server.backend.delete_channel(place.id)
    assert (await knows(server, "bees"), await knows(server, "goats")) == (False, True)


@pytest.mark.parametrize("status", [None, 403, 500])
async def test_an_archived_thread_is_not_a_deleted_one(server, status):
    thread = server.thread(server.ana, private=True)
    await server.learn(server.ana, "bees", thread)
    async with server.down():
        server.backend.edit_channel(thread.id, {}, thread_metadata={"archived": True})
        if status:
            server.env.inject_error("GET", f"/channels/{thread.id}", status=status)
    assert await knows(server, "bees")


@pytest.mark.parametrize("while_down", [False, True])
async def test_a_server_is_forgotten_a_week_after_it_removes_the_bot(server, while_down):
    await server.learn(server.ana, "bees")
    if while_down:
        async with server.down():
            server.backend.remove_guild(server.guild.id)
    else:
        server.backend.remove_guild(server.guild.id)
    assert await knows(server, "bees")
    server.world.clock.advance(days=8)
    assert not await knows(server, "bees")


async def test_a_server_that_takes_the_bot_back_in_time_is_kept(server):
    await server.learn(server.ana, "bees")
    server.backend.emit("GUILD_DELETE", {"id": str(server.guild.id)})
    await server.env.settle()
    await server.restart()
    server.world.clock.advance(days=8)
    assert await knows(server, "bees")


async def test_an_outage_is_not_a_removal(server):
    await server.learn(server.ana, "bees")
    server.backend.emit("GUILD_DELETE", {"id": str(server.guild.id), "unavailable": True})
    await server.env.settle()
    server.world.clock.advance(days=8)
    assert await knows(server, "bees")
