from dataclasses import replace

import pytest

from tests.recall.past import CHATTER

PLAN = "the job queue moves to SQS"
QUESTION = "What did we decide about the job queue?"


@pytest.fixture(autouse=True)
async def chatter(past):
    for days_ago in range(80, 90):
        await past.said(*CHATTER, days_ago=days_ago)


async def attached(past, text, skip=(), **filters):
    """Return each attached text, and whether it is marked as a later word."""
    audience, query = await past.asking(text)
    refs = [message.ref for message in skip]
    hits = await past.recall.relevant_to(audience, replace(query, **filters), refs)
    return {hit.item.text: hit.later_word for hit in hits}


@pytest.mark.parametrize(
    "later",
    [
        ["Ben: agreed, scrap the migration"],
        ["Ana: SQS would cost too much", "Ben: right, we stay with Redis"],
        ["Ben: the job queue switches to Kafka instead"],
    ],
)
async def test_a_decision_brings_what_changed_it(past, later):
    await past.said(f"Ana: {PLAN}", days_ago=4)
    await past.said(*CHATTER, days_ago=3)
    *_, change = await past.said(*later, days_ago=2)
    found = await attached(past, QUESTION)
    assert (found[PLAN], found[change.text]) == (False, True)


@pytest.mark.parametrize(
    ("later", "is_marked"), [("scrap SQS", True), ("I switched my SQS alerts to email", False)]
)
async def test_in_another_channel_only_a_reversal_is_marked_as_a_later_word(past, later, is_marked):
    await past.said(f"Ana: {PLAN}", days_ago=4)
    await past.said(f"Ben: {later}", where="#ops", days_ago=2)
    assert (await attached(past, QUESTION))[later] == is_marked


async def test_a_change_to_something_else_or_from_before_is_not_a_later_word(past):
    await past.said("Ben: scrap the SQS trial", days_ago=9)
    await past.said(f"Ana: {PLAN}", days_ago=4)
    await past.said("Ben: the picnic is cancelled", days_ago=2)
    await past.said("Ben: my dentist appointment is postponed", days_ago=1)
    found = await attached(past, QUESTION)
    assert PLAN in found
    assert not any(found.values())


async def test_a_change_stays_out_if_it_is_private_filtered_or_already_shown(past):
    await past.said(f"Ana: {PLAN}", days_ago=4)
    (secret,) = await past.said("Ben: cancel SQS, we are broke", where="!leads", days_ago=3)
    (change,) = await past.said("Ben: scrap SQS", days_ago=2)
    found = await attached(past, QUESTION)
    assert change.text in found
    assert secret.text not in found
    assert change.text not in await attached(past, QUESTION, skip=[change])
    assert change.text not in await attached(past, QUESTION, until=change.sent_at)


async def test_an_answer_brings_its_question(past):
    await past.restart(max_results=2)
    await past.said("Ana: which one did you go for?", "Ben: the green kayak")
    assert list(await attached(past, "did Ben get a kayak?")) == [
        "the green kayak",
        "which one did you go for?",
    ]


async def test_each_part_of_a_question_is_served(past):
    await past.restart(max_results=6)
    await past.said("Ana: my locker is Big Blue", days_ago=50)
    await past.said("Ben: our mascot is Sir Quacks", days_ago=40)
    for days_ago in range(10, 30):
        await past.said(f"Ana: my climbing club, Crux, met {days_ago} times", days_ago=days_ago)
    found = " ".join(
        await attached(past, "what are my climbing club, my locker and our mascot called?")
    )
    assert [name for name in ("Crux", "Big Blue", "Sir Quacks") if name not in found] == []
