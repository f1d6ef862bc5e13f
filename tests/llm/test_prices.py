import pytest

from bot.config.models import BACKGROUND_CLAUDE, REPLY_CLAUDE, ModelsSettings
from bot.llm.model import Usage
from bot.llm.prices import cost

MILLION = 1_000_000


@pytest.mark.parametrize(
    ("usage", "dollars"),
    [
        (Usage(REPLY_CLAUDE, MILLION, MILLION), 12),
        (Usage(REPLY_CLAUDE, cache_read_tokens=MILLION), 0.2),
        (Usage(REPLY_CLAUDE, cache_write_tokens=MILLION), 2.5),
        (Usage(f"{BACKGROUND_CLAUDE}-20260101", MILLION, MILLION), 0.6),
        (Usage("claude-opus-5-6", MILLION, MILLION), 24),
        (Usage("anthropic/claude-opus-4.8", MILLION, MILLION), 30),
        (Usage("us.anthropic.claude-haiku-4-5-20251001-v1:0", MILLION, MILLION), 6),
        (Usage("claude-opus-5-9", MILLION, MILLION), 0),
        (Usage("mine", MILLION, MILLION, MILLION), 4),
        (Usage("unknown", MILLION, MILLION), 0),
    ],
)
def test_cost(usage, dollars):
    settings = ModelsSettings(prices={"mine": {"input": 1, "output": 3, "cache_read": 0}})
    assert cost(usage, settings) == pytest.approx(dollars)


def test_the_host_s_price_wins():
    settings = ModelsSettings(prices={REPLY_CLAUDE: {"input": 7, "output": 7}})
    assert cost(Usage(REPLY_CLAUDE, MILLION), settings) == 7
