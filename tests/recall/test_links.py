from tests.recall.past import CHATTER

QUESTION = "where is Cy's boat moored?"


async def test_an_answer_is_joined_to_the_question_that_named_its_speaker(past):
    await past.said("Cy: I am back", "Cy: what a nice sunny week", days_ago=60)
    await past.said("Di: Cy, which marina is your boat moored at?", *CHATTER, "Cy: up the coast")
    await past.said("Di: which marina is the boat moored at?", *CHATTER, "Cy: down the coast")
    scores = {hit.item.text: hit.score for hit in await past.hits(QUESTION, limit=30)}
    assert scores["up the coast"] > scores["down the coast"] + 1


async def test_an_answer_hours_later_is_joined_to_its_question_but_not_days_later(past):
    await past.said(*CHATTER, days_ago=60)
    for asked, answered, answer in ((30, 29.9, "up the coast"), (20, 17, "down the coast")):
        await past.said("Di: which marina is your boat moored at?", days_ago=asked)
        await past.said(f"Cy: {answer}", days_ago=answered)
    scores = {hit.item.text: hit.score for hit in await past.hits(QUESTION)}
    assert scores["up the coast"] > scores["down the coast"] + 1
