import asyncio
import io
import json
import socket

import aiohttp
import pytest

from adapters.slack.manifest import manifest
from bot.config.settings import Settings
from bot.errors import WellkeptError
from tests.fakes.slack import ANA, GENERAL, MENTION
from tests.fakes.slack_rules import SCOPES


async def test_it_says_where_it_is_connected(bot):
    assert bot.told == ["Slack: Connected to Acme as @wellkept."]
    assert [finding.ok for finding in bot.world.bot.connections.all()] == [True]


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"bot_token": "xoxb-wrong"}, "SLACK_BOT_TOKEN"),
        ({"app_token": "xapp-wrong"}, "SLACK_APP_TOKEN"),
        ({"app_token": None}, "SLACK_APP_TOKEN"),
        ({"public_url": "https://bot.example/"}, "SLACK_SIGNING_SECRET"),
    ],
)
async def test_it_cannot_start_without_its_tokens(bot, changes, cure):
    with pytest.raises(WellkeptError, match=cure):
        await bot.start(changes)
    assert [finding.ok for finding in bot.world.bot.connections.all()] == [False]


async def test_an_outage_at_the_start_is_waited_out_and_told_once(bot, slack):
    await bot.stop()
    bot.told.clear()
    slack.fail("auth.test", "outage", 2)
    slack.fail("apps.connections.open", "outage")
    await bot.start()
    trouble, greeting = bot.told
    assert "cannot be reached" in trouble
    assert "Connected" in greeting
    await bot.asked(ANA, GENERAL, "hello")


async def test_oauth_variables_change_nothing(bot, slack, monkeypatch):
    for name in ("SLACK_CLIENT_ID", "SLACK_CLIENT_SECRET", "SLACK_BOT_TOKEN"):
        monkeypatch.setenv(name, "another app's")
    await bot.start()
    await bot.asked(ANA, GENERAL, "hello")
    assert len(slack.said()) == 1


async def test_an_event_that_it_has_no_use_for_is_acknowledged(bot, slack):
    assert await slack.send("events_api", {"type": "event_callback", "event": {"type": "x"}}) == {}


@pytest.mark.parametrize("reason", ["refresh_requested", None])
async def test_it_reconnects_through_an_outage(bot, slack, reason):
    await slack.connected()
    slack.fail("apps.connections.open", "outage")
    await slack.disconnect(reason)
    await bot.asked(ANA, GENERAL, "still there?")
    assert len(slack.said()) == len(bot.told) == 1


async def test_several_connections_share_the_events(bot, slack):
    await bot.start({"connections": 3})
    await slack.connected(3)
    for text in ("one", "two", "three"):
        await bot.asked(ANA, GENERAL, text)
    assert len(slack.said()) == 3


async def test_a_429_is_waited_out(bot, slack):
    slack.fail("chat.postMessage", "ratelimited")
    await bot.asked(ANA, slack.dm(ANA), "hello")
    assert len(slack.said()) == 1


async def test_a_revoked_bot_token_ends_it_and_loses_no_message(bot, slack):
    await bot.asked(ANA, GENERAL, "hello")
    slack.bot_token = "xoxb-another"
    await slack.write(ANA, slack.dm(ANA), "quillfish")
    with pytest.raises(WellkeptError, match="revoked the bot token"):
        await bot.ended()
    assert "quillfish" in await bot.world.stored_text()


@pytest.mark.parametrize(
    ("reason", "cure"), [("warning", "SLACK_APP_TOKEN"), ("link_disabled", "switch it on")]
)
async def test_losing_socket_mode_ends_it(bot, slack, reason, cure):
    await slack.connected()
    slack.app_token = "xapp-another"
    await slack.disconnect(reason)
    with pytest.raises(WellkeptError, match=cure):
        await bot.ended()


@pytest.mark.parametrize("reinstalled", [False, True])
async def test_uninstalling_forgets_the_workspace_after_a_grace_period(bot, slack, reinstalled):
    await bot.asked(ANA, GENERAL, "quillfish")
    await slack.event({"type": "app_uninstalled"})
    with pytest.raises(WellkeptError, match="reinstall"):
        await bot.ended()
    if reinstalled:
        await bot.start()
    bot.world.clock.advance(days=8)
    await bot.world.idle()
    assert ("quillfish" in await bot.world.stored_text()) is reinstalled


async def test_stopping_in_mid_reply_keeps_the_message_and_ends_the_stream(bot, slack):
    async def never_ending(prompt, meter, tools=()):
        yield "Let me think"
        await asyncio.Event().wait()

    bot.model.stream = never_ending
    await slack.write(ANA, GENERAL, f"{MENTION} quillfish")
    [reply] = await slack.until(slack.said)
    await bot.stop()
    assert not reply.streaming
    assert "quillfish" in await bot.world.stored_text()


@pytest.fixture
async def over_http(bot, slack):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    await bot.start({"app_token": None, "signing_secret": slack.signing_secret, "port": port})
    slack.request_url = f"http://127.0.0.1:{port}/slack/events"


async def test_http_mode_does_all_that_socket_mode_does(bot, slack, over_http):
    challenge = {"type": "url_verification", "challenge": "abc"}
    assert await slack.send("events_api", challenge) == {"challenge": "abc"}
    await bot.asked(ANA, GENERAL, "héllo")
    assert len(slack.said()) == 1
    form = await slack.command(ANA, GENERAL, "/chips add")
    assert "keywords" in await slack.submit(form, name="A", keywords="a,b,c,d,e,f", content="B")
    assert "Added" in (await slack.submit(form, name="A", keywords="a", content="B")).words


async def test_http_mode_refuses_what_slack_did_not_sign(bot, slack, over_http):
    message = slack.add_message(ANA, slack.dm(ANA), "hello")
    event = {**message.described(), "channel": message.channel, "channel_type": "im"}
    body = json.dumps({"type": "event_callback", "event": event})
    for data, headers, status in [
        (body, {}, 401),
        (body, slack.signed("another body"), 401),
        (body, slack.signed(body, age=600), 401),
        ("\xff{", slack.signed(body), 401),
        ("x" * 1_100_000, {}, 413),
    ]:
        async with aiohttp.request(
            "POST", slack.request_url, data=io.BytesIO(data.encode("latin-1")), headers=headers
        ) as answer:
            assert answer.status == status
    await bot.quiet()
    assert bot.model.prompts == []


async def test_a_port_in_use_is_named(bot):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(WellkeptError, match=f"127.0.0.1:{port}"):
            await bot.start({"app_token": None, "signing_secret": "secret", "port": port})


def test_the_manifest_follows_the_commands_and_their_names():
    app = manifest(Settings(commands={"memory": "mind"}))
    hints = {one["command"]: one["usage_hint"] for one in app["features"]["slash_commands"]}
    assert list(hints) == ["/remember", "/mind", "/chips", "/wellkept"]
    assert "forget" in hints["/mind"]
    assert set(app["oauth_config"]["scopes"]["bot"]) == SCOPES
    assert app["settings"]["socket_mode_enabled"]
    assert "url" not in json.dumps(app)


def test_the_manifest_for_http_mode_holds_the_address():
    app = manifest(Settings(slack={"public_url": "https://bot.example/in"}))
    assert not app["settings"]["socket_mode_enabled"]
    assert json.dumps(app).count("https://bot.example/in") == 7
    with pytest.raises(WellkeptError, match="public_url"):
        manifest(Settings(slack={"signing_secret": "secret"}))
