"""What is said in one place reaches another only if the same people can read both."""

import pytest

from tests.discord.server import SHOWN, said


async def test_a_dm_stays_in_dms(server):
    ana, dm = server.ana, server.ana.user.dm_channel
    server.model.learns("I keep bees", "hobby", "bees")
    await ana.send_dm("I keep bees")
    await server.world.idle()
    assert "bees" not in await server.seen_by_model(server.ben, "what are my hobbies?")
    assert "bees" not in said(await server.ben.slash(server.general, "memory show"))
    assert "bees" not in await server.seen_by_model(ana, "any news about me?")
    await ana.send_dm("any news about me?")
    assert "bees" in server.request
    assert len(server.replies(dm)) >= 2


async def test_people_with_one_name_keep_their_own_facts(server):
    one, two = (server.guild.add_member(server.env.create_user(n), nick="Sam") for n in "ab")
    server.model.learns("I play cello", "instrument", "cello")
    server.model.learns("I play drums", "instrument", "drums")
    thread = server.thread(one)
    await server.ask(one, "I play cello", thread)
    await server.ask(two, "I play drums", thread)
    await server.world.idle()
    for member, instrument in ((one, "cello"), (two, "drums")):
        listing = said(await member.slash(server.general, "memory show"))
        assert listing.count("**instrument**") == 1
        assert f"**instrument**: {instrument}" in listing


async def test_a_public_channel_is_heard_in_another_until_it_is_closed(server):
    await server.learn(server.ana, "bees")
    await server.permit(server.general, server.guild.default_role, view_channel=False)
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.random)
    await server.permit(server.general, server.guild.default_role, view_channel=True)
    assert "bees" in await server.seen_by_model(server.ana, "hello", server.random)


async def test_a_channel_closed_while_the_bot_was_down_is_withdrawn(server):
    await server.learn(server.ana, "bees")
    async with server.down():
        await server.permit(server.general, server.admins, view_channel=False)
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.random)


async def test_a_change_to_a_role_can_close_a_channel(server):
    await server.learn(server.ana, "bees")
    everyone = server.guild.default_role
    await server.permit(server.random, everyone, view_channel=True)
    rights = server.env.bot.get_guild(server.guild.id).default_role.permissions
    rights.view_channel = False
    server.backend.edit_role(server.guild.id, everyone.id, {"permissions": rights.value})
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.random)


@pytest.mark.parametrize("kind", ["channel", "thread"])
async def test_a_private_place_keeps_its_own(server, kind):
    ana = server.ana
    private = server.private_channel("staff", ana)
    place = private if kind == "channel" else server.thread(ana, private=True)
    await server.learn(ana, "bees", place)
    assert "bees" not in await server.seen_by_model(ana, "hello")
    assert "bees" in await server.seen_by_model(ana, "hello", place)


async def test_naming_a_member_role_makes_its_channels_public_and_the_lobby_deaf(server):
    verified = server.guild.create_role("Verified")
    server.backend.add_member_role(server.guild.id, server.ana.id, verified.id)
    one, two = (server.private_channel(name, verified) for name in ("one", "two"))
    await server.ana.slash(one, "wellkept space", member_role=verified.mention)
    await server.learn(server.ana, "bees", one)
    assert "bees" in await server.seen_by_model(server.ana, "hello", two)
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.general)
    await server.ask(server.ana, "/wellkept space member_role=none", two)
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.random)


async def test_a_link_is_kept_only_by_those_who_can_read_it(server):
    ana, ben = server.ana, server.ben
    places = [server.private_channel("staff", ana), server.thread(ana, private=True)]
    secrets = [await ana.send(place, "the code is quillfish") for place in places]
    secrets.append(await ana.send_dm("my code is quillfish"))
    for secret in secrets:
        refusal = await ben.slash(server.general, "remember", text=secret.jump_url)
        assert "Kept as" not in said(refusal)
        assert "Kept as" in said(await ana.slash(server.general, "remember", text=secret.jump_url))
    assert "quillfish" not in await server.seen_by_model(ana, "what is the code?")


async def test_history_that_a_member_may_not_read_is_not_read_for_them(server):
    overwrites = {server.env.bot.user: SHOWN}
    news = server.guild.create_text_channel("news", overwrites=overwrites)
    old = await server.ana.send(news, "the code is quillfish")
    await server.permit(news, server.guild.default_role, read_message_history=False)
    assert "Read Message History" in said(await server.ben.slash(news, "remember", last=5))
    assert "Kept as" not in said(await server.ben.slash(news, "remember", message=str(old.id)))


@pytest.mark.parametrize("where", ["1/2/3", "@me/2/3", "{guild}/2/3", "{guild}/{channel}/3"])
async def test_a_link_to_nothing_is_refused_in_words(server, where):
    link = "https://discord.com/channels/" + where
    link = link.format(guild=server.guild.id, channel=server.general.id)
    assert "cannot" in said(await server.ben.slash(server.general, "remember", text=link))


@pytest.mark.parametrize("name", ["___hidden___", "lobby"])
async def test_a_channel_that_the_bot_cannot_view_gets_nothing_from_elsewhere(server, name):
    verified = server.guild.create_role("Verified")
    server.backend.add_member_role(server.guild.id, server.ana.id, verified.id)
    members = server.private_channel("members", verified)
    await server.ana.slash(members, "wellkept space", member_role=verified.mention)
    await server.learn(server.ana, "bees", members)
    lobby = server.guild.create_text_channel("lobby")
    await server.env.settle()
    # The gateway's copy is redacted, while people still use the real channel.
    everyone = {"id": server.guild.id, "type": 0, "allow": "0", "deny": str(1 << 10)}
    redacted = {"id": lobby.id, "guild_id": server.guild.id, "type": 0, "position": 0}
    redacted |= {"name": name, "flags": 1 << 17, "permission_overwrites": [everyone]}
    server.backend.emit("CHANNEL_UPDATE", redacted)
    await server.env.settle()
    assert "keep bees" not in said(await server.ben.slash(lobby, "memory search", words="bees"))
    assert "keep bees" in said(await server.ana.slash(members, "memory search", words="bees"))


async def test_a_public_channel_that_discord_stops_listing_is_withdrawn(server):
    await server.learn(server.ana, "bees")
    guild = server.env.bot.get_guild(server.guild.id)
    guild._remove_channel(guild.get_channel(server.general.id))
    server.guild.create_role("Anything that changes permissions")
    assert "bees" not in await server.seen_by_model(server.ana, "hello", server.random)
    assert "bees" in await server.world.stored_text()
