import pytest

from adapters.slack.api import open_api
from adapters.slack.auth import sign_in
from adapters.slack.workspace import Workspace
from bot.config.slack import SlackSettings
from tests.fakes.slack import FakeSlack
from tests.slack.running import RunningBot


@pytest.fixture
async def slack(monkeypatch):
    """A Slack in which, by the end of the test, the bot must have broken no rule."""
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    async with FakeSlack() as slack:
        yield slack
    assert slack.violations == []
    assert slack.pings == []


@pytest.fixture
async def workspace(slack):
    async with open_api(SlackSettings(**slack.settings)) as api:
        yield Workspace(api, await sign_in(api))


@pytest.fixture
async def bot(world, slack, caplog):
    """The bot, connected. By the end of the test it must have met nothing unforeseen."""
    bot = RunningBot(world, slack)
    await bot.start()
    yield bot
    await bot.stop()
    assert [record for record in caplog.get_records("call") if record.levelname == "ERROR"] == []
