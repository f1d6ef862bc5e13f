"""Polls, which simcord's members cannot post."""

from tests.fakes.discord_payloads import BEN, now
from tests.fakes.model import text_of

POLL = {
    "question": {"text": "Where do we eat?"},
    "answers": [
        {"answer_id": 1, "poll_media": {"text": "Noodle bar"}},
        {"answer_id": 2, "poll_media": {"text": "Canteen"}},
    ],
    "expiry": now(),
}
POLL_RESULT = 46


async def test_a_poll_is_read_as_its_question_and_answers(run, service):
    await run.start()
    await service.ready()
    key = await service.write("", user=BEN, channel=BEN.dm, poll=POLL)
    await service.until(lambda: service.reply_to(key))
    seen = text_of(run.world.model.prompts[-1])
    assert "[poll: Where do we eat?]" in seen
    assert "- Canteen" in seen


async def test_the_notice_that_a_poll_has_closed_is_not_answered(run, service):
    await run.start()
    await service.ready()
    notice = await service.write("", user=BEN, channel=BEN.dm, type=POLL_RESULT)
    await service.ask("hello", user=BEN, channel=BEN.dm)
    await run.world.bot.settle(30)
    assert service.reply_to(notice) is None
    assert len(run.world.model.prompts) == 1
