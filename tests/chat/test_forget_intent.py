import pytest

from bot.chat.forget_intent import asks_to_forget


@pytest.mark.parametrize(
    "text",
    [
        "forget where I live",
        "Can you forget my address?",
        "Actually, please forget that.",
        "delete everything you know about me",
        "Olvida dónde vivo",
        "住所は忘れてください",
        "내 주소는 잊어줘",
    ],
)
def test_requests(text):
    assert asks_to_forget(text)


@pytest.mark.parametrize(
    "text",
    [
        "don't forget my recital",
        "I always forget my keys",
        "I lock up and forget my keys",
        "Did you forget my name?",
        "Oh, forget it",
        "delete the third row of this table",
        "Vergiss nicht die Milch",
        "宿題を忘れてた",
    ],
)
def test_other_talk(text):
    assert not asks_to_forget(text)
