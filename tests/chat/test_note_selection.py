from tests.fakes.world import ANA


async def test_long_messages_share_the_budget_for_recall(world):
    await world.restart(recall={"max_characters": 600}, memory={"summary_days": 0})
    padding = "Nothing much happened. " * 200
    for number in range(3):
        await world.say(ANA, f"{padding}The combination of safe {number} is 447{number}. {padding}")
        await world.idle()
    await world.say(ANA, "What is my safe's combination?")
    recalled = world.model.prompts[-1].context.partition("<recalled")[2]
    assert sum(f"447{number}" in recalled for number in range(3)) >= 2
    assert len(recalled) < 750
