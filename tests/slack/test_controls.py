import asyncio
import json

from adapters.slack import forms
from bot.answers import Field, Form
from tests.fakes.slack import ANA, BEN, GENERAL, MENTION, RANDOM
from tests.fakes.slack_rules import check_view


async def test_a_command_is_answered_privately_even_where_the_bot_is_no_member(bot, slack):
    closed = slack.add_channel("CCLOSED", BEN, kind="group", bot=False)
    answer = await slack.command(BEN, closed, "/wellkept help")
    assert "/memory show" in answer.words
    assert (answer.channel, answer.only_for) == (closed, BEN)


async def test_an_answer_finds_another_way_when_the_response_url_fails(bot, slack):
    slack.fail("response_url", "expired_url")
    assert "/memory show" in (await slack.command(BEN, GENERAL, "/wellkept help")).words


async def test_renamed_commands_work(bot, slack):
    await bot.start(commands={"memory": "mind"})
    assert "I keep nothing" in (await slack.command(BEN, GENERAL, "/mind")).words


async def test_the_third_reply_of_a_thread_is_kept_by_the_shortcut(bot, slack):
    first = slack.add_message(BEN, GENERAL, "Kiln notes")
    replies = [slack.add_message(BEN, GENERAL, t, first) for t in ("a", "b", "Cone 6 &amp; slow")]
    bot.model.labels("Cone 6", "Firing", kiln=9)
    form = await slack.shortcut(ANA, replies[2])
    assert form.fields["text"]["initial_value"] == "Cone 6 & slow"
    await bot.start()
    kept = await slack.submit(form, **{"text": "Cone 6", "for": "everyone"})
    assert "Firing" in kept.words
    assert "kiln (9)" in kept.words
    assert kept.thread == first.ts
    await bot.hears(ANA, GENERAL, f"{MENTION} /memory", first)
    [listing] = slack.whispered(ANA, after=kept)
    assert "Cone 6" in listing.words
    assert listing.thread == first.ts
    assert "Undone" in (await slack.press(kept, "Undo")).words
    assert slack.said() == []


async def test_the_shortcut_works_where_the_bot_cannot_read(bot, slack):
    closed = slack.add_channel("CCLOSED", ANA, kind="group", bot=False)
    form = await slack.shortcut(ANA, slack.add_message(ANA, closed, "Cone 6"))
    assert "Kept as" in (await slack.submit(form)).words


async def test_the_shortcut_opens_in_time_though_look_ups_are_slow(bot, slack):
    slack.trigger_seconds, slack.delays["conversations.info"] = 0.5, 0.6
    assert "text" in (await slack.shortcut(ANA, slack.add_message(BEN, GENERAL, "Cone 6"))).fields


async def test_nobody_keeps_a_message_that_they_cannot_read(bot, slack):
    secret = slack.add_message(ANA, slack.add_channel("CSECRET", ANA, kind="group"), "quillfish")
    await slack.command(BEN, GENERAL, f"/remember <{secret.link}>")
    assert "quillfish" not in await bot.world.stored_text()
    assert "Kept as" in (await slack.command(ANA, GENERAL, f"/remember <{secret.link}>")).words


async def test_the_last_messages_can_be_kept(bot, slack):
    for text in ("too old", "mix the glaze", "sieve it twice"):
        slack.add_message(BEN, GENERAL, text)
    await slack.command(ANA, GENERAL, "/remember last=2")
    [(note,)] = await bot.world.rows("SELECT text FROM memories")
    assert note.index("mix the glaze") < note.index("sieve it twice")
    assert "too old" not in note


async def test_a_refused_form_stays_open_with_the_reason(bot, slack):
    form = await slack.command(ANA, GENERAL, "/chips add")
    errors = await slack.submit(form, name="Smith", keywords="a, b, c, d, e, f", content="Shoes")
    assert list(errors) == ["keywords"]
    assert "Added" in (await slack.submit(form, name="Smith", keywords="a", content="Shoes")).words


async def test_a_slow_form_closes_in_time_and_is_answered_later(bot, slack):
    form = await slack.shortcut(ANA, slack.add_message(BEN, GENERAL, "Cone 6"))

    async def slower_than_slack_allows(_):
        while form.open:
            await asyncio.sleep(0.05)

    bot.model.before_fill = slower_than_slack_allows
    assert "Kept as" in (await slack.submit(form)).words


async def test_a_form_that_came_too_late_is_offered_by_a_button(bot, slack):
    slack.fail("views.open", "expired_trigger_id")
    offer = await slack.command(ANA, GENERAL, "/chips add")
    assert "keywords" in (await slack.press(offer, "Open the form")).fields


async def test_emptying_a_field_clears_its_value(bot, slack):
    await slack.command(ANA, GENERAL, '/wellkept persona instructions="Speak like a pirate"')
    await slack.submit(await slack.command(ANA, GENERAL, "/wellkept persona"), instructions="")
    assert "pirate" not in await bot.asked(ANA, GENERAL, "hello")


async def test_a_form_suggests_as_one_types(bot, slack):
    form = await slack.command(BEN, GENERAL, "/memory timezone")
    assert await slack.suggestions(form, "zone", "auckl") == ["Pacific/Auckland", "auckl"]
    assert "Auckland" in (await slack.submit(form, zone="Pacific/Auckland")).words


async def test_a_bare_command_opens_a_form_that_suggests_names(bot, slack):
    await slack.command(ANA, GENERAL, "/chips add Smith John Horses")
    form = await slack.command(ANA, GENERAL, "/chips show")
    assert await slack.suggestions(form, "name", "") == ["Smith"]
    assert "Horses" in (await slack.submit(form, name="Smith")).words


async def test_lists_page_in_place_and_buttons_outlive_a_restart(bot, slack):
    for number in range(12):
        await slack.command(ANA, GENERAL, f"/chips add chip{number:02} word{number} Text")
    listing = await slack.command(ANA, GENERAL, "/chips list")
    await bot.start()
    assert await slack.press(listing, "Next") is listing
    assert "chip00" not in listing.words
    assert "Only admins" in (await slack.press(listing, "Delete", user=BEN)).words
    assert "Deleted" in (await slack.press(listing, "Delete")).words


async def test_a_chip_is_limited_to_the_channels_picked(bot, slack):
    line = f'/chips add Ops <#{GENERAL}|general> Pager channels="<#{RANDOM}|random>"'
    await slack.command(ANA, GENERAL, line)
    assert "Pager" not in await bot.asked(BEN, GENERAL, f"see <#{GENERAL}|general>")
    assert "Pager" in await bot.asked(BEN, RANDOM, f"see <#{GENERAL}|general>")


async def test_an_export_goes_to_the_dm(bot, slack):
    await slack.command(BEN, GENERAL, "/memory set tea rooibos")
    assert "direct messages" in (await slack.command(BEN, GENERAL, "/memory export")).words
    [file] = slack.files.values()
    assert file.channel == slack.dm(BEN)
    assert "rooibos" in str(json.loads(file.data))


async def test_an_export_that_cannot_be_sent_says_so(bot, slack):
    slack.scopes.remove("files:write")
    assert "could not be sent" in (await slack.command(BEN, GENERAL, "/memory export")).words


async def test_listening_is_announced_to_the_channel(bot, slack):
    await slack.command(ANA, GENERAL, "/wellkept channel listen")
    [announcement] = slack.said()
    assert (announcement.channel, announcement.thread) == (GENERAL, "")


async def test_kept_text_pings_nobody(bot, slack):
    await slack.command(BEN, GENERAL, "/memory set motto &lt;!channel&gt; *hi* <!here>")
    assert "*hi* @here" in (await slack.command(BEN, GENERAL, "/memory show")).words


async def test_the_home_tab_has_my_memory_and_my_switches(bot, slack):
    await slack.command(BEN, slack.dm(BEN), "/memory set tea rooibos")
    assert "rooibos" not in (await slack.open_home(ANA)).words
    home = await slack.open_home(BEN)
    await bot.start()
    home = await slack.submit(await slack.press(home, "Edit"), value="sencha")
    assert "sencha" in home.words
    home = await slack.press(home, "Forget")
    assert "Forgot" in home.words
    assert "sencha" not in home.words
    assert "*paused*" in (await slack.press(home, "Pause")).words


def test_every_kind_of_field_makes_a_valid_modal():
    fields = (
        Field("a", "Text", "x" * 3000, multiline=True),
        Field("b", "Many", "7", choices=tuple((str(n), "L" * 80) for n in range(120))),
        Field("c", "File", file=True),
    )
    check_view(forms.modal(Form("A title that is far too long", "/x", fields), forms.Origin("C1")))


def test_a_submitted_form_yields_its_text_and_its_file():
    file = {"id": "F1", "name": "lore.json"}
    values = {
        "file": {"value": {"type": "file_input", "files": [file]}},
        "mode": {"value": {"type": "static_select", "selected_option": None}},
        "name": {"value": {"type": "plain_text_input", "value": "R&amp;D"}},
    }
    assert forms.entries({"state": {"values": values}}) == ({"mode": "", "name": "R&amp;D"}, file)
