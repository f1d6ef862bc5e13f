import re

import pytest

from adapters.cli.diagnostics import check_models
from adapters.cli.live_checks import live_checks
from bot.config.settings import Settings
from tests.fakes.discord_payloads import GENERAL as DISCORD_CHANNEL
from tests.fakes.model_server import Call, Fault
from tests.fakes.openai import MODEL, FakeOpenAI
from tests.fakes.slack import GENERAL

STEPS = ("post", "edit", "history", "deletion")


def capable(request):
    if request.schema:
        claim = {"message": 1, "about": "Ana", "quote": "I live in Lisbon", "change": "set"}
        return {"facts": [claim | {"key": "home", "value": "Lisbon"}]}
    code = re.search(r"\d{4}", request.last)
    return f"It is {code[0]}." if code else Call("door_code", {"colour": "blue"})


@pytest.fixture
def problems(claude):
    """Run the live checks in this process, and return what is wrong, by subject."""
    claude.answer = capable

    async def problems(channels=None, **sections):
        settings = Settings(anthropic={"api_key": claude.key, "base_url": claude.url}, **sections)
        found = [each async for some in live_checks(settings, channels or {}) for each in some]
        return {finding.subject: finding.detail for finding in found if not finding.ok}

    return problems


async def test_every_service_is_tried_and_nothing_is_left_behind(host, claude, discord, slack):
    claude.answer = capable
    slack.add_message("UANA", GENERAL, "our private plans")
    kept = discord.add_message("our private plans")
    channels = ("--slack-channel", "#general", "--discord-channel", str(DISCORD_CHANNEL))
    done = await host.run(
        "doctor", "--live", *channels, env=discord.environment | slack.environment
    )

    assert done.status == 0, done
    steps = [f"{platform} {step}" for platform in ("Slack", "Discord") for step in STEPS]
    for subject in ("Versions", "Live reply", "Live extraction", "Live cost", *steps):
        assert f"ok    {subject}: " in done.out
    secrets = (claude.key, discord.token, slack.bot_token, slack.app_token, "private plans")
    assert not any(secret in done.out + done.err for secret in secrets)
    assert [message.text for message in slack.messages] == ["our private plans"]
    assert (list(discord.messages), discord.violations) == ([kept], [])


async def test_a_model_that_ignores_its_work_is_named(claude, problems):
    claude.answer = None
    found = await problems()
    assert "did not call its tool" in found["Live reply"]
    assert "missed a plain fact" in found["Live extraction"]


async def test_a_failing_model_is_explained_without_its_servers_words(claude, problems):
    claude.answer = lambda request: capable(request) if request.schema else Fault(402, claude.key)
    found = await problems()
    assert list(found) == ["Live reply"]
    assert "out of credit" in found["Live reply"]
    assert claude.key not in found["Live reply"]


async def test_a_model_without_tools_only_has_to_reply(claude, problems):
    claude.answer = lambda request: capable(request) if request.schema else "Hello."
    assert not await problems(models={"reply": {"tools": False}})


async def test_a_failed_step_does_not_leave_the_message_behind(problems, discord, slack):
    slack.fail("chat.update", "edit_window_closed")
    discord.history_hidden = True
    channels = {
        "Slack": f"https://team.slack.com/archives/{GENERAL}",
        "Discord": f"https://discord.com/channels/1/{DISCORD_CHANNEL}",
    }
    found = await problems(channels, slack=slack.settings, discord=discord.settings)
    assert list(found) == ["Slack edit", "Discord history"]
    assert not slack.messages
    assert not discord.messages


async def test_a_message_that_cannot_be_deleted_is_reported(problems, slack):
    slack.fail("chat.delete", "cant_delete_message")
    found = await problems({"Slack": GENERAL}, slack=slack.settings)
    assert "by hand" in found["Slack deletion"]


@pytest.mark.parametrize(
    ("channel", "cure"), [(None, "name a channel"), ("nowhere", "/invite"), ("CNOWHERE", "/invite")]
)
async def test_nothing_is_posted_without_a_usable_channel(problems, slack, channel, cure):
    found = await problems({"Slack": channel, "Discord": "general"}, slack=slack.settings)
    assert "has no token" in found.pop("Live Discord")
    assert [cure in detail for detail in found.values()] == [True]
    assert not slack.messages


@pytest.mark.parametrize(
    ("key", "prices", "cap", "errors"),
    [
        ("paid", {}, 5, ["Prices"]),
        ("paid", {}, None, []),
        ("paid", {MODEL: {"input": 0, "output": 0}}, 5, []),
        (None, {}, 5, []),
    ],
)
async def test_a_paid_model_needs_a_price_while_a_cap_is_set(key, prices, cap, errors):
    limits = {f"{payer}_daily_dollars": cap for payer in ("person", "space", "total")}
    async with FakeOpenAI(key=key) as server:
        settings = Settings(models={"reply": server.settings, "prices": prices}, limits=limits)
        findings = await check_models(settings, with_prices=True)
    assert [each.subject for each in findings if not (each.ok or each.advisory)] == errors
