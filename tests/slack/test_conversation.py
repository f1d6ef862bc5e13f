import asyncio
import io

from PIL import Image

from bot.llm.model import ModelUnavailableError
from tests.fakes.slack import ANA, BEN, CLEO, GENERAL, MENTION


async def test_a_dm_is_answered_flat_and_a_mention_in_a_thread(bot, slack):
    bot.model.script("In private.", "In public.")
    await bot.hears(ANA, slack.dm(ANA), "Hello")
    mention = await bot.hears(ANA, GENERAL, f"{MENTION} have you met <@{BEN}> of R&amp;D?")
    assert [(reply.text, reply.channel, reply.thread) for reply in slack.said()] == [
        ("In private.", slack.dm(ANA), ""),
        ("In public.", GENERAL, mention.ts),
    ]
    assert bot.model.prompts[-1].lines[-1].text.endswith("have you met @Ben of R&D?")
    [notice] = slack.whispered(ANA)
    assert "What I keep" in notice.words


async def test_one_message_gets_one_reply_however_often_it_arrives(bot, slack):
    message = await slack.write(ANA, GENERAL, f"{MENTION} quillfish")
    await slack.announce(message, retry=1)
    await bot.quiet()
    await bot.start()
    await slack.announce(message, retry=2)
    await bot.quiet()
    assert len(bot.model.prompts) == len(slack.said()) == 1
    assert await bot.world.rows("SELECT count(*) FROM messages") == [(2,)]


async def test_a_bare_mention_is_answered_and_other_talk_is_not(bot, slack):
    await bot.hears(BEN, GENERAL, "<!channel> lunch is here")
    await bot.hears(BEN, GENERAL, f"{MENTION} has joined", subtype="channel_join")
    await bot.hears("UOTHER", GENERAL, f"{MENTION} beep", bot_id="BOTHER")
    assert slack.said() == []
    assert "lunch" not in await bot.world.stored_text()
    await bot.hears(BEN, GENERAL, MENTION)
    [reply] = slack.said()
    await slack.announce(reply)
    await bot.quiet()
    assert slack.said() == [reply]


async def test_a_thread_is_followed_until_somebody_joins(bot, slack):
    first = await bot.hears(ANA, GENERAL, f"{MENTION} hello")
    await bot.hears(ANA, GENERAL, "and another thing", first)
    assert len(slack.said()) == 2
    await bot.hears(BEN, GENERAL, "interesting", first)
    await bot.hears(ANA, GENERAL, "is it not?", first)
    assert len(slack.said()) == 2


async def test_a_flat_channel_and_a_thread_under_the_bots_message(bot, slack):
    await slack.command(ANA, GENERAL, "/wellkept channel threads=off")
    await bot.asked(ANA, GENERAL, "hello")
    reply = slack.said()[-1]
    assert reply.thread == ""
    await bot.hears(BEN, GENERAL, "why do you say so?", reply)
    assert [answer.thread for answer in slack.said(reply)] == [reply.ts]
    await bot.hears(CLEO, GENERAL, "I wondered too", reply)
    assert len(slack.said(reply)) == 1


async def test_mentioned_late_it_reads_the_thread(bot, slack):
    first = slack.add_message(BEN, GENERAL, "The kiln is cracked")
    slack.add_message(CLEO, GENERAL, "Since Tuesday", first)
    request = await bot.asked(ANA, GENERAL, "sum this up", first)
    assert "kiln is cracked" in request
    assert "Since Tuesday" in request


async def test_a_burst_gets_one_answer_in_order_though_a_look_up_is_slow(bot, slack):
    await bot.start(chat={"burst_seconds": 0.5})
    slack.delays["users.info"] = 0.05
    for text in (f"one <@{BEN}>", "two", "three"):
        await slack.write(ANA, slack.dm(ANA), text)
    await bot.quiet()
    assert len(slack.said()) == 1
    said = " ".join(line.text for line in bot.model.prompts[-1].lines)
    assert said.index("one") < said.index("two") < said.index("three")


async def test_a_familiar_message_costs_no_call_before_the_model(bot, slack):
    await bot.asked(ANA, GENERAL, "hello")
    slack.calls.clear()
    await bot.asked(ANA, GENERAL, "again")
    assert not [name for name, _ in slack.calls if name.startswith(("users.", "conversations."))]


async def test_the_models_words_ping_nobody(bot, slack):
    bot.model.script(["Hey <", "!chan", "nel> and <@", f"{BEN}> and @every", "one"])
    await bot.asked(ANA, GENERAL, "ping them")
    assert slack.said()[0].words == f"Hey <!channel> and <@{BEN}> and @everyone"


async def test_files_go_to_the_model_by_their_bytes(bot, slack):
    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")
    files = [
        slack.add_file("photo.webp", png.getvalue(), "image/webp"),
        slack.add_file("plan.md", b"# Fire the kiln"),
        slack.add_file("odd.bin", bytes(range(256))),
    ]
    bot.model.traits = type(bot.model.traits)(name="seeing", provider="a test", images=True)
    assert "Fire the kiln" in await bot.asked(ANA, slack.dm(ANA), "look", files=files)
    assert "image/png" in repr(bot.model.prompts[-1].media)
    assert "odd.bin" in slack.said()[0].words
    await bot.asked(ANA, slack.dm(ANA), "thanks")


async def test_when_the_model_is_down_the_person_is_told(bot, slack):
    bot.model.script(ModelUnavailableError("Down."))
    await bot.asked(ANA, GENERAL, "hello")
    [notice] = slack.said()
    assert "Your message is kept" in notice.words


async def test_where_it_may_not_write_it_says_so_privately_and_keeps_the_message(bot, slack):
    slack.channels[GENERAL].read_only = True
    await bot.asked(ANA, GENERAL, "quillfish")
    assert slack.said() == []
    assert "can't write" in slack.whispered(ANA)[0].words
    assert len(slack.calls_to("chat.postMessage")) == 1
    assert "quillfish" in await bot.world.stored_text()


async def test_every_command_is_acknowledged_while_the_model_is_slow(bot, slack):
    released = asyncio.Event()

    async def slow(_):
        await released.wait()

    async def slow_answer(_):
        await released.wait()
        return "At last."

    bot.model.answer, bot.model.before_fill = slow_answer, slow
    question = await slack.write(ANA, GENERAL, f"{MENTION} think hard")
    await slack.command(ANA, GENERAL, "/remember the kiln needs a new door", wait=False)
    for command in bot.world.bot.commands.all:
        await slack.command(ANA, GENERAL, command.path, wait=False)
    await slack.until(lambda: slack.calls_to("reactions.add"))
    released.set()
    await slack.reply_to(question, "At last.")


async def test_a_bystander_fires_a_chip(bot, slack):
    line = '/chips add name="Smith" keywords="John, R&amp;D" content="He shoes the horses"'
    assert "Only admins" in (await slack.command(BEN, GENERAL, line)).words
    assert "Added" in (await slack.command(ANA, GENERAL, line)).words
    await bot.hears(BEN, GENERAL, "john and Johnny are here")
    assert "horses" not in await bot.asked(CLEO, GENERAL, "who is here?")
    for trigger in ("John is here", "ask R&amp;D"):
        replies = len(slack.said())
        await bot.hears(BEN, GENERAL, trigger)
        assert len(slack.said()) == replies
        await bot.asked(CLEO, GENERAL, "who is that?")
        assert "He shoes the horses" in "".join(bot.model.prompts[-1].system)
        await bot.world.idle()
        assert "horses" not in await bot.asked(CLEO, GENERAL, "and now?")
