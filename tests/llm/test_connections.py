import socket

import pytest

from bot.llm.model import ModelUnavailableError
from tests.fakes.claude import FakeClaude
from tests.fakes.openai import FakeOpenAI
from tests.llm.asked import say, served_by


@pytest.fixture(autouse=True)
def no_host_is_exempt(monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("fake", [FakeClaude, FakeOpenAI])
async def test_the_proxy_of_the_environment_is_used(fake, monkeypatch):
    async with fake() as server, fake() as proxy:
        monkeypatch.setenv("http_proxy", proxy.origin)
        async with served_by(server) as models:
            assert await say(models.reply) == "Noted."
    assert (len(server.requests), len(proxy.requests)) == (0, 1)


async def test_a_proxy_that_is_gone_is_named_among_the_causes(monkeypatch):
    async with FakeClaude() as server:
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{closed.getsockname()[1]}")
            async with served_by(server) as models:
                with pytest.raises(ModelUnavailableError, match="any proxy"):
                    await say(models.reply)
