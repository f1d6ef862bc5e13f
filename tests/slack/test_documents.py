import re

from tests.fakes.files import handbook
from tests.fakes.model import Calls
from tests.fakes.parsing import without_child_processes
from tests.fakes.slack import ANA, BEN, GENERAL, RANDOM

QUESTION = "How long is parental leave?"


def cite(prompt):
    passage = re.search(r"\[p\d+\]", prompt.context)
    return f"Nineteen weeks {passage[0]}." if passage else "I do not know."


async def test_a_handbook_answers_a_week_later_elsewhere_but_not_for_outsiders(bot, slack):
    bot.model.script(Calls("keep_document"), "Done.")
    file = slack.add_file("handbook.pdf", handbook(), "application/pdf")
    await bot.asked(ANA, GENERAL, "please remember this", files=[file])
    assert "Kept" in slack.said()[-1].words
    bot.world.clock.advance(days=7)
    await bot.world.idle()
    await bot.start()
    bot.model.answer = cite
    assert "lasts nineteen weeks" in await bot.asked(BEN, RANDOM, QUESTION)
    assert "(handbook.pdf, page 14)" in slack.said()[-1].words
    shared = slack.add_channel("CCONNECT", BEN, shared=True)
    bot.model.script(Calls("search_memory", query="parental leave"))
    shown = await bot.asked(BEN, shared, QUESTION) + bot.model.tool_results[-1]
    assert "handbook" not in shown
    assert "nineteen" not in shown.lower()


async def test_a_dropped_file_is_kept_by_shortcut_or_from_its_thread_and_goes_with_it(bot, slack):
    files = [slack.add_file(name, b"Boats leave from Quillon.") for name in ("a.txt", "b.txt")]
    first, second = [await bot.hears(BEN, GENERAL, "", files=[file]) for file in files]
    with without_child_processes():
        assert "Kept" in (await slack.shortcut(ANA, first)).words
        await bot.start()
        bot.model.script(Calls("keep_document"), "Done.")
        await bot.asked(ANA, GENERAL, "keep this", thread=second)
    await slack.delete(first)
    await bot.quiet()
    assert await bot.world.rows("SELECT folded_name FROM documents") == [("b.txt",)]
