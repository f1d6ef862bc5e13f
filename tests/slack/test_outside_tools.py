from tests.fakes.model import Calls
from tests.fakes.slack import ANA, BEN, GENERAL, MENTION
from tests.fakes.tool_server import ToolServer


async def test_a_call_is_allowed_in_private_and_answered_in_the_thread(bot, slack):
    async with ToolServer() as kit:
        await bot.start(tools={"servers": {"kit": kit.settings}})
        await slack.command(ANA, GENERAL, "/wellkept tools kit.post on")
        bot.model.script(Calls("kit__post", text="<!channel> *Lunch*"), "May I?", "Posted.")
        question = await bot.hears(BEN, GENERAL, f"{MENTION} tell the team")
        request = slack.whispered(BEN)[0]
        assert '{"text": "&lt;!channel&gt; *Lunch*"}' in request.words
        await slack.press(request, "Allow")
        await bot.quiet()
    assert kit.calls == [("post", {"text": "<!channel> *Lunch*"})]
    assert [reply.thread for reply in slack.said()] == [question.ts] * 2
    assert slack.said()[-1].words.startswith("Posted.")
