import pytest

from bot.memory.small_model.assertions import own_text


@pytest.mark.parametrize(
    "quoted",
    [
        "  > I live in Tartu",
        ">>>News\nI live in Tartu",
        "```\n> ``` I live in Tartu",
        "[poll: Where?]\n- I live in Tartu",
    ],
)
def test_quoted_text_is_not_the_writers_own(quoted):
    assert own_text(f"I keep bees\n{quoted}").strip() == "I keep bees"
