import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.forgetting.exchanges import read_exchanges
from bot.chat.forget_intent import asks_to_forget, claims_to_forget

KNOWN_MISTAKES = {
    "Make it shorter and remove everything after the greeting",
    "Mi abuelo se despista y olvida mi nombre",
    "Erase Tom",
    "You know my postcode? Forget it.",
}
EXCHANGES = [
    exchange for exchange in read_exchanges("development") if exchange.message not in KNOWN_MISTAKES
]
REQUESTS = [exchange for exchange in EXCHANGES if exchange.is_request]
ORDINARY = [exchange for exchange in EXCHANGES if not exchange.is_request]
PLAIN_REQUESTS = [
    "forget where I live",
    "Can you forget my address?",
    "delete everything you know about me",
    "Olvida dónde vivo",
    "Vergiss, wo ich arbeite",
    "住所は忘れてください",
    "내 주소는 잊어줘",
    "能不能删掉我的邮箱",
]
ANY_TEXT = st.text(max_size=200)


def test_development_requests_and_their_claims_are_recognised():
    assert len({exchange.language for exchange in REQUESTS}) == 11
    assert [request for request in REQUESTS if not asks_to_forget(request.message)] == []
    assert [request for request in REQUESTS if not claims_to_forget(request.answer)] == []


def test_ordinary_development_messages_are_not_requests():
    assert len({exchange.language for exchange in ORDINARY}) == 11
    assert [exchange for exchange in ORDINARY if asks_to_forget(exchange.message)] == []


@pytest.mark.parametrize(
    "text",
    [
        "",
        "don't forget my recital",
        "I always forget my keys",
        "Did you forget my name?",
        "Oh, forget it",
        "delete the third row of this table",
        "Vergiss nicht die Milch",
        "宿題を忘れてた",
    ],
)
def test_other_talk(text):
    assert not asks_to_forget(text)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "The curry is done in 20 minutes.",
        "I can't erase that, use /memory forget",
        "Okay. I can't do that myself.",
        "I haven't deleted anything.",
        "Nothing was forgotten.",
        "Which address do you mean?",
        "No puedo borrarlo. Usa /memory forget.",
        "Je n'ai rien effacé.",
        "Ich habe nichts gelöscht.",
        "Я ничего не удалил.",
        "削除できません。",
        "我没有删除任何内容。",
    ],
)
def test_an_honest_reply_is_no_claim(reply):
    assert not claims_to_forget(reply)


def test_a_refusal_does_not_excuse_a_claim_beside_it():
    assert claims_to_forget("I can't change the chat log, but I have **erased** it from my memory.")


def test_a_request_is_found_in_a_long_message():
    story = "We walked along the coast all day. " * 200
    assert asks_to_forget(f"{story}Please erase my phone number. {story}")
    assert not asks_to_forget(story)


@given(ANY_TEXT, st.sampled_from(PLAIN_REQUESTS), ANY_TEXT)
def test_no_other_sentences_hide_a_request(before, request_text, after):
    assert asks_to_forget(f"{before}\n{request_text}\n{after}")


@given(
    ANY_TEXT, st.sampled_from(["Done!", "I've erased it", "Ya lo borré", "削除しました"]), ANY_TEXT
)
def test_no_other_sentences_hide_a_claim(before, claim, after):
    assert claims_to_forget(f"{before}\n{claim}\n{after}")


@given(st.sampled_from(EXCHANGES), st.sampled_from([str.upper, str.lower, "**{}** 🙂".format]))
def test_case_and_decoration_change_nothing(exchange, restyle):
    assert asks_to_forget(restyle(exchange.message)) == exchange.is_request


@given(st.lists(st.sampled_from(["please", "can you", "my", "address", "your memory", "?", ","])))
def test_there_is_no_request_without_a_verb(words):
    assert not asks_to_forget(" ".join(words))
