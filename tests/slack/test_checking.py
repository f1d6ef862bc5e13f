import pytest
from pydantic import ValidationError

from adapters.slack.doctor import check
from bot.config.settings import Settings
from bot.config.slack import SlackSettings


async def faults(slack, **changes):
    findings = await check(Settings(slack=slack.settings | changes))
    return [finding for finding in findings if not finding.ok]


async def test_a_good_set_up_has_no_fault(slack):
    assert await faults(slack) == []
    assert await faults(slack, bot_token=f" {slack.bot_token}\r\n") == []
    assert await faults(slack, app_token=None, signing_secret="secret") == []


@pytest.mark.parametrize(
    ("changes", "cure"),
    [
        ({"bot_token": "xoxb-wrong"}, "SLACK_BOT_TOKEN"),
        ({"bot_token": "xoxp-a-persons"}, "of another kind"),
        ({"bot_token": ""}, "SLACK_BOT_TOKEN"),
        ({"app_token": "xapp-wrong"}, "SLACK_APP_TOKEN"),
        ({"app_token": "xoxb-stand-in"}, "SLACK_APP_TOKEN"),
        ({"app_token": None}, "SLACK_APP_TOKEN"),
        ({"public_url": "https://bot.example/slack"}, "SLACK_SIGNING_SECRET"),
    ],
)
async def test_each_fault_names_its_cure_and_no_secret(slack, changes, cure):
    [fault] = await faults(slack, **changes)
    assert cure in fault.detail
    assert "wrong" not in fault.detail


@pytest.mark.parametrize(("scope", "advisory"), [("im:history", False), ("im:write", True)])
async def test_a_missing_scope_is_named(slack, scope, advisory):
    slack.scopes.remove(scope)
    [fault] = await faults(slack)
    assert scope in fault.detail
    assert fault.advisory is advisory


async def test_an_outage_is_not_blamed_on_the_token(slack):
    slack.fail("auth.test", "outage")
    [fault] = await faults(slack)
    assert "cannot be reached" in fault.detail


def test_a_token_that_was_pasted_badly_is_refused():
    with pytest.raises(ValidationError, match="Copy it again"):
        SlackSettings(bot_token="xoxb-12\n34")
