"""`/wellkept learn`, through discord.py's own HTTP code."""

from adapters.discord.places import space_of
from tests.discord.history import start, stored, work
from tests.fakes.discord_payloads import ADMIN_ROLE, ANA, BEN, BOT, FORUM, RANDOM


async def test_channels_threads_and_forums_are_read_once(run, service):
    service.add_message("too old", days_ago=91)
    chatter = [f"remark {number}" for number in range(205)]
    for text in chatter:
        service.add_message(text, user=BEN, days_ago=9)
    for day, (text, thread) in enumerate(
        {
            "in an archived thread": service.add_thread(days_ago=8),
            "in an active thread": service.add_thread(RANDOM, archived=False, days_ago=8),
            "in a forum": service.add_thread(FORUM, days_ago=8),
            "in a private thread": service.add_thread(archived=False, private=True, days_ago=8),
        }.items()
    ):
        service.add_message(text, channel=thread, days_ago=8 - day)
    service.rate_limit("GET", "/messages$")
    await start(run)
    assert "3 public channels" in await service.command("wellkept learn", channels="public")
    await service.command("wellkept learn", confirm="confirm", channels="public")
    await work(run)
    threads = ["in an archived thread", "in an active thread", "in a forum"]
    assert await stored(run) == [*chatter, *threads]
    assert "Learned 3 of 3" in await service.command("wellkept learn")
    announced = [m["content"] for m in service.messages.values() if m["author"]["id"] == str(BOT)]
    assert ["past messages" in text for text in announced] == [True] * 3
    assert (service.throttled, run.world.model.prompts) == (0, [])


async def test_a_denied_role_is_not_learned_though_history_shows_no_roles(run, service):
    service.add_message("from Ana", user=ANA, days_ago=1)
    service.add_message("from Ben", user=BEN, days_ago=1)
    await start(run, access={"roles": {"deny": [str(ADMIN_ROLE)]}, "admins": [str(BEN.id)]})
    await service.command("wellkept learn", user=BEN, confirm="confirm")
    await work(run)
    assert await stored(run) == ["from Ben"]


async def test_a_missing_permission_is_named(server):
    await server.permit(server.general, server.guild.default_role, read_message_history=False)
    result = await server.ana.slash(server.general, "wellkept learn", confirm="confirm")
    assert "Read Message History" in result.response.content
    assert await server.world.rows("SELECT * FROM channels WHERE mode = 'listen'") == []


async def test_who_can_read_a_channel(server):
    staff = server.private_channel("staff", server.ana)
    await server.env.settle()
    space = space_of(server.guild.id)
    source = server.world.bot.history_sources.serving(space)
    asked = [(server.ana, staff), (server.ben, staff), (server.ben, server.general)]
    assert [
        await source.readable_by(str(member.id), await source.place(space, str(channel.id)))
        for member, channel in asked
    ] == [True, False, True]
