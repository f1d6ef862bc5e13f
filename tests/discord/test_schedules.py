from adapters.discord.outbox import DiscordOutbox
from bot.events import DeliveryError
from tests.discord.history import start
from tests.discord.server import said
from tests.fakes.discord_payloads import BEN, GENERAL, RANDOM
from tests.schedules.steps import later


def posts(service):
    return [m["content"] for m in service.messages.values() if m["author"]["bot"]]


async def test_remind_me_on_a_message_links_back_and_can_be_snoozed(server):
    message = await server.ana.send(server.general, "The lease ends in May")
    form = await server.ben.context_menu(server.general, "Remind me", message)
    receipt = await server.ben.submit_modal(form, {"at": "1h", "text": "tell @everyone"})
    assert receipt.ephemeral
    await later(server.world, hours=1)
    await server.env.settle()
    [reminder] = server.replies()
    assert reminder.content.startswith(f"<@{server.ben.id}> **Reminder:** tell @everyone")
    assert f"/{message.id}>" in reminder.content
    assert "I'll remind you" in said(await server.ben.click(reminder, label="Snooze 1 hour"))


async def test_a_lost_permission_stops_it(server):
    await server.ben.slash(server.general, "wellkept remind", text="tea", at="1h")
    await server.permit(server.general, server.guild.default_role, send_messages=False)
    await later(server.world, hours=1)
    listing = said(await server.ben.slash(server.random, "wellkept schedules"))
    assert "Stopped" in listing
    assert "Send Messages" in listing


async def test_a_closed_dm_stops_it(run, service):
    await start(run)
    await service.command("wellkept remind", user=BEN, channel=BEN.dm, text="tea", at="1s")
    service.fail("POST", "/messages$", 403, 50007)
    await later(run.world, seconds=1)
    assert "can't send you DMs" in await service.command("wellkept schedules", user=BEN)


async def test_a_lost_answer_is_found_after_discord_has_dropped_the_nonce(
    run, service, monkeypatch
):
    send = DiscordOutbox.send

    async def send_and_lose_the_answer(*arguments):
        await send(*arguments)
        raise DeliveryError("The line dropped.")

    monkeypatch.setattr(DiscordOutbox, "send", send_and_lose_the_answer)
    await start(run)
    await service.command("wellkept remind", text="stretch", at="1s")
    await later(run.world, seconds=1)
    service.history_hidden = True
    await later(run.world, minutes=1)
    service.history_hidden = False
    service.nonces.clear()
    await later(run.world, minutes=10)
    assert len(posts(service)) == 1
    assert await run.world.rows("SELECT state FROM schedules") == [("sent",)]


async def test_a_long_digest_notifies_nobody_and_is_not_learned(run, service):
    service.add_message("We chose quillfish", user=BEN, channel=RANDOM)
    run.world.model.answer = lambda _: f"- @everyone <@{BEN.id}>: it is settled\n" * 60
    await start(run)
    await service.command("wellkept digest", every="hour", channel=GENERAL, at="1s")
    await service.command("wellkept digest", every="hour", channel=RANDOM, at="1s")
    await later(run.world, seconds=1)
    assert [post.count("Digest") for post in posts(service)] == [1, 0]
    await service.command("wellkept learn", channel=RANDOM, confirm="confirm")
    await later(run.world, seconds=60)
    stored = await run.world.stored_text()
    assert ("quillfish" in stored, "settled" in stored) == (True, False)
