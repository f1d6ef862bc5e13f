"""`serve`, through discord.py's own HTTP and gateway code."""

import asyncio

import pytest

from bot.commands.registry import COMMANDS
from bot.errors import WellkeptError
from bot.llm.model import Prompt
from tests.fakes.discord_payloads import BEN, BOT, BOT_ROLE, GUILD

DEFERRAL = {"type": 5, "data": {"flags": 64}}


async def test_start_reply_command_reconnect_and_stop(run, service, caplog):
    await run.start()
    await run.hear("oauth2/authorize")
    await service.ready()
    assert run.state.ok
    assert await service.ask("hello") == "Noted."
    assert "sencha" in await service.command("memory set", key="tea", value="sencha")
    await service.gateway.drop()
    assert await service.ask("written while it was away", user=BEN, channel=BEN.dm) == "Noted."
    assert (len(service.gateway.logins), service.gateway.resumes) == (1, 1)
    await run.finish()
    await service.until(lambda: not service.gateway.connected)
    assert not run.state.ok
    assert not caplog.text


async def test_a_mention_in_a_slash_command_is_kept_as_a_name(run, service):
    await run.start()
    await service.ready()
    await service.command("memory set", key="partners", value=f"<@{BEN.id}> and <@404>")
    assert "@Ben and @someone" in await run.world.stored_text()


async def test_the_bots_role_addresses_it_and_a_redelivery_does_not(run, service):
    await run.start()
    await service.ready()
    key = await service.write(f"<@&{BOT_ROLE}> hello")
    await service.gateway.dispatch("MESSAGE_CREATE", service.messages[key])
    await service.ask("and you?", user=BEN, channel=BEN.dm)
    await run.world.bot.settle(30)
    assert service.reply_to(key) == "Noted."
    assert len(run.world.model.prompts) == 2


async def test_every_command_is_acknowledged_within_three_seconds_of_a_stuck_model(run, service):
    released = asyncio.Event()

    async def stuck(asked):
        await released.wait()
        return "Noted." if isinstance(asked, Prompt) else None

    run.world.model.answer = run.world.model.before_fill = stuck
    await run.start()
    await service.ready()
    await service.write(f"<@{BOT}> hello")
    slow = asyncio.create_task(service.command("remember", text="the ferry leaves at nine"))
    await service.until(lambda: [r for r in service.requests if (r[2] or {}) == DEFERRAL])
    for command in COMMANDS:
        needed = {p.name: "x" for p in command.parameters if p.required}
        assert await service.command(f"{command.root} {command.name}", **needed)
    released.set()
    assert "Kept as" in await slow


async def test_a_429_delays_a_reply_but_does_not_repeat_it(run, service):
    service.rate_limit("POST", "/messages$")
    await run.start()
    await service.ready()
    assert await service.ask("hello") == "Noted."
    assert [m["content"] for m in service.messages.values()].count("Noted.") == 1


async def test_it_runs_without_message_content_and_says_what_that_costs(run, service):
    service.message_content = False
    await run.start()
    await service.ready()
    assert await service.ask("hello") == "Noted."
    assert "trigger no chips" in run.told[0]
    assert len(service.gateway.logins) == 2


async def test_a_wrong_token_is_one_sentence(run, service):
    await run.start(token="wrong")
    with pytest.raises(WellkeptError, match="DISCORD_TOKEN"):
        await run.task
    assert len(service.requests) == 1


async def test_a_revoked_token_stops_it_without_a_further_login(run, service):
    await run.start()
    await service.ready()
    await service.revoke()
    with pytest.raises(WellkeptError, match="Reset Token"):
        await run.task
    assert (run.state.ok, len(service.gateway.logins)) == (False, 1)


async def test_too_few_shards(run, service):
    service.shards = 2
    await run.start(shard_count=1)
    with pytest.raises(WellkeptError, match="shard_count"):
        await run.task


async def test_a_start_during_an_outage_is_tried_again(run, service):
    service.fail("GET", "^/users/@me$", 503)
    await run.start()
    await run.hear("keep trying")
    assert not run.state.ok
    await run.hear("connected as")


async def test_a_gateway_that_cannot_be_reached_is_named(run, service, caplog):
    await run.start(gateway_url=service.gateway_url + "/elsewhere")
    await run.hear("discord.gateway_url")
    assert "Traceback" not in caplog.text


async def test_a_session_that_cannot_be_resumed_is_replaced_and_caught_up_with(run, service):
    await run.start()
    await service.ready()
    await service.ask("I keep bees")
    await run.world.bot.settle(30)
    service.gateway.sessions.clear()
    await service.gateway.drop()
    await service.ready()
    service.in_guild = False
    while "bees" in await run.world.stored_text():
        await asyncio.sleep(0.2)
        run.world.clock.advance(days=8)
        await run.world.bot.worker.drain()
    assert len(service.gateway.logins) == 2


async def test_it_can_be_stopped_while_it_waits_to_log_in_again(run, service):
    await run.start()
    await run.hear("connected as")
    service.gateway.sessions.clear()
    await service.gateway.drop()
    await asyncio.sleep(0.5)
    await asyncio.wait_for(run.finish(), 30)
    assert len(service.gateway.logins) == 1


async def test_stopping_in_mid_reply_keeps_the_message(run, service):
    async def endless(prompt, meter, tools=()):
        yield "Once upon"
        await asyncio.Event().wait()

    run.world.model.stream = endless
    await run.start()
    await service.ready()
    await service.ask("tell me of quillfish")
    await run.finish()
    assert "quillfish" in await run.world.stored_text()


async def test_a_connection_that_keeps_dropping_is_given_a_rest(run, service):
    service.gateway.flapping = True
    await run.start()
    await run.hear("keeps dropping")
    assert service.gateway.resumes < 10
    await run.finish()


async def test_the_last_logins_of_the_day_are_not_spent(run, service):
    service.logins_left = 5
    await run.start()
    await run.hear("60 minutes")
    assert not service.gateway.logins


async def test_commands_that_cannot_be_registered_do_not_stop_replies(run, service):
    service.fail("PUT", "/commands$", 403)
    await run.start()
    await service.ready()
    assert await service.ask("hello") == "Noted."
    assert "Not registered" in str(run.world.bot.connections.all())


async def test_a_process_runs_only_its_own_shards(run, service):
    ours = (GUILD >> 22) % 11
    assert ours != 0
    await run.start(shard_count=11, shard_ids=[ours])
    await service.ready()
    assert await service.ask("hello") == "Noted."
    assert [login["shard"] for login in service.gateway.logins] == [[ours, 11]]
    assert not service.commands


async def test_a_server_that_is_unavailable_at_start_has_not_removed_the_bot(run, service):
    await run.start()
    await service.ready()
    await service.ask("I keep bees")
    await run.world.bot.settle(30)
    await run.finish()
    service.outage = True
    await run.start()
    await service.until(lambda: [r for r in service.requests if r[1] == "/users/@me/guilds"])
    await service.ask("hello", user=BEN, channel=BEN.dm)
    run.world.clock.advance(days=8)
    await run.world.bot.worker.drain()
    assert "bees" in await run.world.stored_text()
