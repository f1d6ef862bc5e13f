import pytest

from tests.fakes.claude import FakeClaude
from tests.fakes.openai import FakeOpenAI
from tests.llm.asked import say, served_by


@pytest.mark.parametrize("fake", [FakeClaude, FakeOpenAI])
async def test_the_proxy_of_the_environment_is_used(fake, monkeypatch):
    async with fake() as server, fake() as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.origin)
        async with served_by(server) as models:
            assert await say(models.reply) == "Noted."
    assert (len(server.requests), len(proxy.requests)) == (0, 1)
