from zoneinfo import ZoneInfo

import pytest

from bot.records import Kind
from tests.recall.past import CHATTER


@pytest.fixture(autouse=True)
async def chatter(past):
    await past.said(*CHATTER, days_ago=90)


async def test_finds_a_word_by_its_meaning(past):
    await past.said("Ana: we adopted a puppy called Fennel")
    assert await past.first("what is my dog's name?") == "we adopted a puppy called Fennel"


async def test_a_message_is_found_as_soon_as_it_is_stored(past):
    await past.found("kayak")
    await past.said("Ben: the kayak is in the shed")
    assert await past.first("kayak") == "the kayak is in the shed"


async def test_my_means_the_asker(past):
    await past.said("Ana: my favourite tea is sencha")
    await past.said("Ben: my favourite tea is rooibos")
    assert "sencha" in await past.first("what's my favourite tea?", by="Ana")
    assert "rooibos" in await past.first("what's my favourite tea?", by="Ben")


@pytest.mark.parametrize("name", ["Ben", "ben", "Ben's"])
async def test_a_name_means_that_speaker(past, name):
    await past.said("Ana: my favourite tea is sencha")
    await past.said("Ben: my favourite tea is rooibos")
    assert "rooibos" in await past.first(f"what is {name} favourite tea?")


async def test_a_handle_in_lower_case_means_that_speaker(past):
    await past.said("Ana: try the blue cable")
    await past.said("blue_pearl: try reinstalling grub")
    assert await past.first("what would blue_pearl try?") == "try reinstalling grub"


async def test_a_full_name_is_not_another_person_with_one_of_its_parts(past):
    await past.said("Kim Okafor: my favourite tea is sencha")
    await past.said("Kim Larsen: my favourite tea is rooibos")
    assert "sencha" in await past.first("what is Kim Okafor's favourite tea?")


async def test_the_end_of_a_long_chinese_question_counts(past):
    await past.said("Ana: 周末我们去公园散步了")
    await past.said("Ben: 皮划艇放在仓库")
    question = (
        "请帮忙回忆一下，之前大家在群里面曾经讨论过很多次而且一直没有结果的那个皮划艇放在哪里？"
    )
    assert await past.first(question) == "皮划艇放在仓库"


async def test_a_nickname_does_not_take_over_its_word(past):
    await past.said("Pizza Lord: I am off to the gym")
    await past.said("Ben: the best pizza is at Gino's")
    assert "Gino" in await past.first("where can we get pizza?")


async def test_a_question_about_oneself_is_not_small_talk(past):
    await past.said("Ana: I love marzipan")
    assert await past.attached("what do I love?") == ["I love marzipan"]


async def test_a_question_about_someone_is_not_small_talk_but_a_greeting_is(past):
    await past.said("Cleo: the roof is mended")
    assert "the roof is mended" in await past.attached("what did Cleo say?")
    assert await past.attached("what is up, Cleo?") == []


async def test_you_said_means_the_bot(past):
    await past.said("Ana: descale the kettle with vinegar")
    await past.said("Bot: descale the kettle with citric acid")
    assert "citric" in await past.first("how did you say to descale the kettle?")


async def test_an_answer_is_found_by_its_question(past):
    await past.said("Ana: which marina is your boat moored at?", "Ben: Port Edgar", *CHATTER)
    assert "Port Edgar" in await past.found("where is Ben's boat moored?", limit=2)


async def test_a_reply_is_joined_to_its_question_across_other_talk(past):
    lines = "Ana: which marina is your boat moored at?", *CHATTER, *CHATTER, "Cy: Port Edgar"
    await past.said(*lines, replies={13: 0})
    assert "Port Edgar" in await past.found("boat marina", limit=3)


async def test_a_follow_up_leans_on_the_turn_before(past):
    await past.said("Ana: the telescope cost 300")
    await past.said("Ana: the piano cost 900")
    for thing in ("telescope", "piano"):
        attached = await past.attached("how much did it cost?", previous=f"I may sell the {thing}")
        assert thing in attached[0]


async def test_last_tuesday_is_the_askers_own(past):
    await past.said("Ana: the roof needs new slates", days_ago=3)
    await past.said("Ana: the boiler needs a new valve", days_ago=4)
    question = "what did we talk about last Tuesday?"
    assert await past.attached(question) == ["the roof needs new slates"]
    assert "boiler" in await past.first(question, zone=ZoneInfo("Pacific/Auckland"))


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("来月、京都へ引っ越します", "京都はいつ？"),
        ("猫の名前はタマです", "猫は？"),
        ("我对花生过敏", "我对什么过敏？"),
        ("내일 서울에 가요", "서울은 언제 가?"),
        ("on se retrouve au café Müller", "cafe muller"),
        ("мы купили собаку", "какая у нас собака?"),
        ("ฉันชอบกินมะม่วง", "มะม่วง"),
        ("मेरी बिल्ली सफ़ेद है", "बिल्ली?"),
    ],
)
async def test_other_scripts(past, text, query):
    await past.said(f"Ana: {text}")
    await past.said(*CHATTER)
    assert (await past.attached(query))[:1] == [text]


async def test_summaries_and_notes_are_searched_but_not_facts(past):
    await past.kept("They planned the allotment.", Kind.SUMMARY)
    await past.kept("The allotment gate code is 4471.")
    await past.kept("has an allotment", Kind.FACT)
    kinds = [hit.item.ref.kind for hit in await past.hits("allotment")]
    assert set(kinds[:2]) == {Kind.SUMMARY, Kind.NOTE}
    assert Kind.FACT not in kinds


@pytest.mark.parametrize(
    "text", ["Good morning!", "fine thanks", "how is everyone?", "haha 👍", "ありがとう", "merci !"]
)
async def test_small_talk_attaches_nothing(past, text):
    await past.said(f"Ben: {text}")
    assert await past.attached(text, previous="the printer is jammed") == []


async def test_a_new_topic_attaches_nothing(past):
    assert await past.attached("explain photosynthesis") == []


async def test_what_is_in_the_prompt_is_left_out(past):
    await past.said("Ana: my bicycle is a green Brompton")
    now = await past.said("Ana: what colour is my bicycle?", days_ago=0)
    assert await past.attached(now[0].text, skip=now) == ["my bicycle is a green Brompton"]


async def test_matching_leaves_out_the_unrelated(past):
    async def matching(text):
        return [hit.item.text for hit in await past.recall.matching(*await past.asking(text), 10)]

    assert await matching("printers") == ["the printer on the second floor is jammed"]
    assert await matching("zeppelin") == []
    assert len(await past.found("zeppelin")) == len(CHATTER)


async def test_turned_off_it_attaches_nothing_but_still_searches(past):
    await past.restart(enabled=False)
    assert await past.attached("is the printer jammed?") == []
    assert "printer" in await past.first("is the printer jammed?")


@pytest.mark.parametrize("text", ["", "   ", "\0", "🙂🙂", '"', "*", "\ud83d", "the"])
async def test_a_query_with_no_words_finds_nothing(past, text):
    assert await past.found(text) == []


@pytest.mark.parametrize(
    "text",
    [
        'printer AND NOT "x" NEAR(a b) -c* ^d',
        "printer'; DROP TABLE messages; --",
        "printer\0jammed",
        "printer on 31 February 2024, or 99月99日",
        pytest.param("printer " + "x" * 100_000, id="one long word"),
        pytest.param("lorem ipsum " * 9000 + "which printer?", id="a long paste"),
    ],
)
async def test_odd_queries_are_only_words(past, text):
    assert "printer" in await past.first(text)


async def test_a_failing_store_costs_the_reply_nothing(past, caplog):
    async with past.database.write() as session:
        await session.rows("DROP TABLE removals")
    assert await past.attached("is the printer jammed?") == []
    assert "Recall failed" in caplog.text
    assert "printer" not in caplog.text


@pytest.mark.parametrize(
    "asked", ["summarise Tuesday", "what did I miss on Tuesday?", "catch me up on Tuesday"]
)
async def test_catching_up_on_a_day_attaches_that_day(past, asked):
    await past.said(*CHATTER)
    await past.said("Ben: the launch moves to May", days_ago=3)
    assert await past.attached(asked) == ["the launch moves to May"]


async def test_we_is_not_only_the_asker(past):
    await past.said("Ana: the venue has a nice garden")
    await past.said("Ben: the venue is booked for the offsite")
    scores = [
        [hit.score for hit in await past.hits("which venue did we book?", by=asker)]
        for asker in ("Ana", "Ben")
    ]
    assert scores[0] == scores[1]
