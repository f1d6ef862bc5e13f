"""Forgetting takes what was asked for and nothing else, and what it takes does not come back."""

import json
from dataclasses import replace

import pytest

from tests.fakes.model import Calls
from tests.fakes.world import ANA, BEN, CLEO, GENERAL, channel, dm

THREAD = channel("general", thread="t")


async def texts(world):
    return [text for (text,) in await world.rows("SELECT text FROM messages ORDER BY id")]


async def facts(world):
    return await world.rows("SELECT title, text FROM memories WHERE kind = 'fact' ORDER BY id")


async def press(world, speaker, answer, label, place=GENERAL):
    actions = [*answer.actions, *(action for item in answer.items for action in item.actions)]
    (action,) = [action for action in actions if action.label.startswith(label)]
    return await world.run(speaker, action.command, place)


async def exchange(world, speaker, text, reply, place=GENERAL):
    world.model.script(reply)
    return await world.say(speaker, text, place)


async def test_a_word_that_only_looks_like_the_value_is_untouched(world):
    await world.say(ANA, "the meter read 40211")
    await world.run(ANA, "/memory set hometown Reading")
    await exchange(world, ANA, "please read the lease", "I have read it.")
    before = await texts(world)
    answer = await world.command(ANA, "/memory forget hometown")
    assert answer.startswith("Forgot 1 fact. I can't")
    assert await texts(world) == before
    assert "40211" in await world.seen_by_model(ANA, "what did the meter say?")


async def test_a_message_with_the_value_is_set_aside_whole_and_can_be_released(world):
    await world.run(ANA, "/memory set favourite_colour green")
    recipe = "Fry the green curry paste. Add coconut milk."
    await exchange(world, ANA, "a Thai green curry recipe?", recipe, dm(ANA))
    await exchange(world, ANA, "for how long?", "Simmer the green curry a while.", dm(ANA))
    before = await texts(world)

    receipt = await world.run(ANA, "/memory forget favourite_colour")
    assert "set aside 1 message" in receipt.text
    assert await texts(world) == before
    await world.idle()
    assert "green" not in await world.seen_by_model(ANA, "what was that curry recipe?", dm(ANA))
    assert "green" not in await world.command(ANA, "/memory search curry recipe")
    export = json.loads((await world.run(ANA, "/memory export")).file.data)
    assert export["messages"][0]["set_aside"]
    assert "Thai green curry" in await world.command(ANA, "/memory aside")

    assert (await press(world, BEN, receipt, "Use it")).failed
    await press(world, ANA, receipt, "Use it")
    await world.idle()
    assert "coconut" in await world.command(ANA, "/memory search curry paste coconut")
    assert "None of your messages" in await world.command(ANA, "/memory aside")


@pytest.mark.parametrize("value", ["HIV", "O+", "IT", "41", "猫", "🐝"])
async def test_a_short_value_is_in_no_prompt_and_deleting_what_was_set_aside_ends_it(world, value):
    await world.run(ANA, f"/memory set secret {value}")
    await exchange(world, ANA, f"as you know: {value} so is this vaccine safe?", "It is safe.")
    await exchange(world, ANA, "sure?", f"Yes. Even with {value} it is.")
    receipt = await world.run(ANA, "/memory forget secret")
    for _ in range(2):
        assert f" {value} " not in await world.seen_by_model(ANA, "is that vaccine safe?")
        await world.idle()
    await press(world, ANA, receipt, "Delete it")
    assert (await texts(world))[:2] == ["sure?", "Yes. [forgotten]"]


async def test_a_value_in_many_messages_is_set_aside_in_all_but_not_in_other_peoples(world):
    await world.restart(limits={"person_messages_per_minute": None})
    await world.run(ANA, "/memory set town Tartu")
    for number in range(21):
        await world.say(ANA, f"errand {number} in Tartu", dm(ANA))
    await world.say(BEN, "the Tartu office opens at nine")
    receipt = await world.run(ANA, "/memory forget town")
    assert "set aside 21 messages" in receipt.text
    assert "in Tartu" not in await world.seen_by_model(ANA, "which errands?", dm(ANA))
    assert "Tartu office" in await world.seen_by_model(ANA, "when does the office open?")
    assert "21 messages again" in (await press(world, ANA, receipt, "Use all")).text


async def test_a_list_deletes_what_it_lists_and_the_summary_is_rewritten(world):
    world.model.learns("allergic", "allergies", "sesame")
    for text in ("I am allergic to sesame", "my lease ends in June", "I had a row with Jake"):
        await world.say(ANA, text)
    await world.idle()
    listing = await world.run(ANA, "/memory forget Jake")
    assert len(listing.items) == 2
    receipt = await press(world, ANA, listing, "Forget all")
    assert receipt.text.startswith("Forgot 1 message, 1 reply and 1 summary.")
    await world.idle()
    assert "Jake" not in await world.stored_text()
    assert await facts(world) == [("allergies", "sesame")]
    assert "lease ends" in await world.command(ANA, "/memory show")


async def test_a_list_that_has_grown_since_it_was_shown_asks_again(world):
    await world.say(ANA, "lunch with Jake")
    listing = await world.run(ANA, "/memory forget Jake")
    await world.say(ANA, "Jake owes me ten pounds")
    assert "until you confirm" in (await press(world, ANA, listing, "Forget all")).text
    assert len(await texts(world)) == 4


async def test_a_named_summary_goes_without_its_conversation(world):
    await world.say(ANA, "my lease ends in June")
    await world.idle()
    assert (await world.command(ANA, "/memory forget s1")).startswith("Forgot 1 summary.")
    await world.idle()
    assert await world.rows("SELECT * FROM memories") == []
    assert await texts(world) == ["my lease ends in June", "Noted."]


async def test_only_the_sentence_that_repeats_a_fact_is_cut_from_a_reply_and_its_note(world):
    await world.run(ANA, "/memory set town Ghent")
    said = await exchange(world, ANA, "bread tips?", "Use rye flour. Buy it in Ghent! Bake hot.")
    await world.run(BEN, f"/remember {said.reply_post.link}")
    assert "from 1 note and 1 reply" in await world.command(ANA, "/memory forget town")
    cut = "Use rye flour. [forgotten] Bake hot."
    assert await texts(world) == ["bread tips?", cut]
    await world.run(ANA, f"/remember {said.reply_post.link}")
    assert await world.rows("SELECT text FROM memories") == [(cut,), (cut,)]
    await world.idle()
    assert "ghent" not in (await world.stored_text()).lower()
    assert "rye flour" in await world.command(ANA, "/memory search rye flour")


async def test_a_reply_is_still_traced_after_the_summary_that_it_read_was_replaced(world):
    secret = await world.say(ANA, "My locker word is quillfish")
    other = await world.say(ANA, "I like trains")
    await world.idle()
    await world.say(ANA, "hello", channel("games"))
    await exchange(world, ANA, "well?", "Hi. It is quillfish.", channel("games"))
    await world.delete(other)
    await world.idle()
    assert "Hi. It is quillfish." in await texts(world)
    await world.delete(secret)
    await world.idle()
    assert "quillfish" not in await world.stored_text()


async def test_deleting_a_message_spares_answers_that_merely_share_a_word(world):
    slip = await exchange(world, ANA, "oops wrong server", "No problem. Try a restart.", THREAD)
    for number in range(3):
        said = await exchange(world, BEN, f"server tip {number}?", "Restart the server.", THREAD)
    await world.run(BEN, f"/remember {said.reply_post.link}")
    before = await texts(world)
    await world.delete(slip)
    assert await texts(world) == before[2:]
    assert await world.rows("SELECT text FROM memories") == [("Restart the server.",)]
    assert await world.rows("SELECT * FROM set_aside") == []


@pytest.mark.parametrize("stored", [True, False])
async def test_a_note_of_several_messages_loses_only_the_deleted_one(world, stored):
    say = world.say if stored else world.chatter
    await say(ANA, "the gate opens at six")
    rude = await say(BEN, "Cleo is a thief. Really.")
    await world.run(ANA, "/remember last=4")
    await world.delete(rude)
    ((note,),) = await world.rows("SELECT text FROM memories")
    assert "gate opens at six" in note
    assert "thief" not in await world.stored_text()
    assert "Really" not in note


async def test_a_restated_fact_has_two_sources_and_goes_with_the_last(world):
    world.model.learns("Leeds", "town", "Leeds")
    first = await world.say(ANA, "I live in Leeds")
    await world.idle()
    second = await world.say(ANA, "still living in Leeds")
    await world.idle()
    await world.delete(first)
    assert await facts(world) == [("town", "Leeds")]
    await world.delete(second)
    assert await facts(world) == []


async def test_a_fact_set_by_hand_outlives_a_message_that_restated_it(world):
    world.model.learns("Leeds", "town", "Leeds")
    await world.run(ANA, "/memory set town Leeds")
    said = await world.say(ANA, "I live in Leeds")
    await world.idle()
    await world.delete(said)
    assert await facts(world) == [("town", "Leeds")]


async def test_forgetting_a_note_sets_its_message_aside(world):
    world.model.script(Calls("keep_note", text="the gate code is 4411"), "Will do.")
    await world.say(ANA, "Remember that the gate code is 4411")
    assert "set aside 1 message" in await world.command(ANA, "/memory forget n1")
    assert "4411" not in await world.seen_by_model(ANA, "what is the gate code?")
    assert "Remember that the gate code is 4411" in await texts(world)


async def test_a_mended_typo_keeps_the_answer_in_its_place(world):
    said = await exchange(world, ANA, "three names for my bakrey", "Crumb, Bakrey Rise, Loafers.")
    await world.edit(said, "three names for my bakery")
    await world.say(ANA, "I like the second one")
    assert [line.text for line in world.model.prompts[-1].lines] == [
        "three names for my bakery",
        "Crumb, Bakrey Rise, Loafers.",
        "I like the second one",
    ]
    await world.idle()
    assert "my bakery" in await world.command(ANA, "/memory search bakery")


@pytest.mark.parametrize(
    ("edited", "town"),
    [
        ("I live in Leeds and the release is Friday", "Leeds"),
        ("I live in Leeds and teh release is Friday, I hope", "Leeds"),
        ("I live in York and teh release is Friday", "York"),
    ],
)
async def test_an_edit_keeps_a_fact_to_dms_and_keeps_other_peoples_notes(world, edited, town):
    world.model.learns("Leeds", "town", "Leeds")
    world.model.learns("York", "town", "York")
    said = await world.say(ANA, "I live in Leeds and teh release is Friday")
    await world.run(BEN, f"/remember {said.post.link}")
    await world.idle()
    await world.run(ANA, "/memory share town with=dms")
    await exchange(world, ANA, "weather?", "Rain today. Leeds is wet.", dm(ANA))
    await world.edit(said, edited)
    await world.idle()
    assert await world.rows("SELECT text, reach FROM memories WHERE kind = 'fact'") == [
        (town, "dm")
    ]
    assert "release is Friday" in await world.command(BEN, "/memory show")
    reply = "Rain today. Leeds is wet." if town == "Leeds" else "Rain today. [forgotten]"
    assert await texts(world) == [edited, "Noted.", "weather?", reply]


async def test_mending_a_value_mends_its_fact_and_keeps_it_shared(world):
    world.model.learns("Leds", "town", "Leds")
    world.model.learns("Leeds", "town", "Leeds")
    await world.say(ANA, "hello")
    said = await world.say(ANA, "I live in Leds", dm(ANA))
    await world.idle()
    await world.run(ANA, "/memory share town")
    await world.edit(said, "I live in Leeds")
    await world.idle()
    assert await facts(world) == [("town", "Leeds")]
    assert "Leeds" in await world.seen_by_model(ANA, "hello")


async def test_an_edit_while_paused_removes_old_words_and_stores_no_new_ones(world):
    said = await world.say(ANA, "I keep bees. My code is 4411.")
    await world.run(ANA, "/memory pause")
    await world.edit(said, "I keep bees. My code is 5522.")
    assert await texts(world) == ["I keep bees. [forgotten]", "Noted."]


async def test_editing_an_unstored_message_cuts_only_what_it_took_out(world):
    said = await world.chatter(BEN, "teh vault code is 4411")
    await exchange(world, ANA, "what was that?", "It is about a vault. He said 4411.")
    await world.run(ANA, f"/remember {said.post.link}")
    before = await world.stored_text()
    await world.edit(said, "the vault code is 4411")
    assert await world.stored_text() == before
    await world.edit(said, "the vault code is private")
    assert (await texts(world))[1] == "It is about a vault. [forgotten]"
    assert "4411" not in await world.stored_text()


@pytest.mark.parametrize(
    "text",
    [
        "Forget the pasta, I'm vegan now. What else can I cook?",
        "Remove the typos from what I wrote",
        "Forget-me-nots: when do I sow them?",
        "財布を家に忘れて。",
    ],
)
async def test_talk_that_looks_like_a_request_is_answered_and_stored(world, text):
    said = await exchange(world, ANA, text, "Try lentils, which are done in 20 minutes.")
    assert (said.reply, said.said) == ("Try lentils, which are done in 20 minutes.", [])
    assert await texts(world) == [text, said.reply]


async def test_a_false_claim_gets_a_correction_with_a_button(world):
    said = await exchange(world, ANA, "Please forget where I live", "Done, I have forgotten it!")
    (notice,) = said.said
    assert notice.text.startswith("Nothing was forgotten")
    assert notice.actions
    assert await texts(world) == ["Please forget where I live", "Done, I have forgotten it!"]


async def test_many_matches_get_one_confirmation_with_the_count(world):
    await world.restart(limits={"person_messages_per_minute": None})
    for number in range(23):
        await world.say(ANA, f"Tom owes me {number}")
    await world.say(ANA, "Tom is my brother", dm(ANA))
    await world.say(BEN, "Tom is kind")
    world.model.script(Calls("forget", what="Tom"), "Please confirm.")
    (question,) = (await world.say(ANA, "Please forget everything about Tom")).said
    assert "23 things" in question.text
    assert ["Tom owes me" in item.text for item in question.items] == [True] * 5
    assert "until you confirm" in (await press(world, BEN, question, "Forget")).text
    assert "24 messages" in (await press(world, ANA, question, "Forget")).text
    assert [text for text in await texts(world) if "Tom" in text] == [
        "Tom is my brother",
        "Tom is kind",
    ]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_word_from_a_message_and_from_chatter_stays_until_both_are_gone(world, order):
    said = [await world.say(ANA, "Try Quillfish"), await world.chatter(BEN, "Quillfish is good")]
    world.model.script("Go to Quillfish. Enjoy.")
    await world.say(CLEO, "Where shall I eat?")
    first, second = said[::order]
    await world.delete(first)
    assert "Go to Quillfish. Enjoy." in await texts(world)
    await world.delete(second)
    assert "[forgotten] Enjoy." in await texts(world)


async def test_chatter_does_not_keep_a_forgotten_value_in_a_reply(world):
    await world.run(ANA, "/memory set town Tartu")
    await world.chatter(ANA, "Tartu is cold")
    world.model.script("Walk around Tartu. Enjoy.")
    await world.say(ANA, "What shall I do?")
    await world.run(ANA, "/memory forget town")
    assert "[forgotten] Enjoy." in await texts(world)


async def test_a_deletion_that_could_not_be_written_is_tried_again(world):
    said = await world.say(ANA, "My locker word is quillfish")
    await world.say(ANA, "I like trains")
    fail = "CREATE TRIGGER full BEFORE DELETE ON messages BEGIN SELECT * FROM no_room; END"
    mend = "DROP TRIGGER full"
    if world.core.settings.database.url:
        fail = """
            CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE disk_full; END';
            CREATE TRIGGER no_room BEFORE DELETE ON messages EXECUTE FUNCTION no_room()
        """
        mend = "DROP TRIGGER no_room ON messages"
    async with world.database.write() as session:
        await (session.script if world.core.settings.database.url else session.rows)(fail)
    await world.delete(said)
    assert "My locker word is quillfish" in await texts(world)
    async with world.database.write() as session:
        await session.rows(mend)
    seen = await world.seen_by_model(ANA, "what is my locker word?")
    assert ("quillfish" in seen, "trains" in seen) == (False, True)


@pytest.mark.parametrize("value", ["MS", "猫"])
async def test_a_two_letter_term_goes_with_its_message(world, value):
    said = await world.say(ANA, f"it is {value}")
    await exchange(world, ANA, "OK, well?", f"OK. It is {value}.")
    await world.delete(said)
    assert await texts(world) == ["OK, well?", "OK. [forgotten]"]


async def test_a_very_short_value_goes_with_the_message_that_stated_it(world):
    world.model.learns("O+", "blood", "O+")
    world.model.learns("B+", "blood", "B+")
    deleted, edited = await world.say(ANA, "I am O+"), await world.say(BEN, "I am B+")
    await exchange(world, ANA, "well?", "Hi. She is O+ here. He is B+ there.")
    await world.idle()
    await world.delete(deleted)
    assert (await texts(world))[-1] == "Hi. [forgotten] He is B+ there."
    await world.edit(edited, "I am not telling")
    assert (await texts(world))[-1] == "Hi. [forgotten]"


async def test_the_mark_of_a_cut_is_not_a_word_to_trace(world):
    await world.run(ANA, "/memory set town Ghent")
    said = await exchange(world, ANA, "bread tips?", "Use rye. Buy it in Ghent.")
    await exchange(world, ANA, "and cake?", "Use eggs. Ghent has them.")
    await world.run(ANA, "/memory forget town")
    await world.run(ANA, f"/remember {said.reply_post.link}")
    await world.run(ANA, "/memory forget n2")
    seen = await world.seen_by_model(ANA, "what else?")
    assert ("Use eggs" in seen, "Use rye" in seen) == (True, False)


async def test_a_note_goes_with_the_reply_that_it_copies(world):
    world.model.learns("Leeds", "town", "Leeds")
    await world.say(BEN, "the gate code is 4411")
    said = await exchange(world, ANA, "I live in Leeds", "Nice. Ben said 4411.")
    await world.run(BEN, f"/remember {said.reply_post.link}")
    await world.idle()
    assert "1 note" in await world.command(ANA, "/memory forget town")
    assert await world.rows("SELECT text FROM memories WHERE kind = 'note'") == []
    assert await texts(world) == ["the gate code is 4411", "Noted."]


async def test_deleting_chatter_that_was_already_edited_out_cuts_nothing_more(world):
    said = await world.chatter(BEN, "the vault code is 4411")
    await exchange(world, ANA, "bread tips?", "Use rye flour. He said 4411.")
    await world.edit(said, "never mind")
    await world.delete(said)
    assert await texts(world) == ["bread tips?", "Use rye flour. [forgotten]"]


async def test_chatter_does_not_outlive_the_only_reply_that_links_to_it(world):
    said = await world.chatter(BEN, "the vault code is 4411")
    first = await exchange(world, ANA, "what was that?", "He said 4411.")
    await exchange(world, ANA, "bread tips?", "Use rye flour. It was 4411.")
    await world.delete(first)
    await world.delete(said)
    assert await texts(world) == ["bread tips?", "Use rye flour. [forgotten]"]


async def test_a_message_that_was_set_aside_before_archiving_is_read_once_released(world):
    world.model.learns("bees", "hobby", "bees")
    await world.run(ANA, "/memory set colour green")
    await world.say(ANA, "I keep bees in a green hive")
    await world.say(ANA, "anyway")
    await world.run(ANA, "/memory forget colour")
    await world.idle()
    assert await facts(world) == []
    await world.run(ANA, "/memory aside release all")
    await world.idle()
    assert await facts(world) == [("hobby", "bees")]


async def test_a_note_of_several_messages_loses_one_that_was_cut_before(world):
    await world.chatter(ANA, "the gate opens at six")
    rude = await world.chatter(BEN, "Cleo is a thief. She took the zither.")
    await world.run(ANA, "/remember last=2")
    await world.edit(rude, "She took the zither.")
    await world.delete(rude)
    assert await world.rows("SELECT text FROM memories") == [
        ("Ana: the gate opens at six\n[forgotten]",)
    ]


async def test_a_note_of_several_messages_loses_one_that_was_edited_twice(world):
    await world.say(ANA, "the gate opens at six")
    rude = await world.say(BEN, "Cleo is late")
    await world.run(ANA, "/remember last=4")
    await world.edit(rude, "Cleo took teh zither")
    await world.edit(rude, "Cleo took the zither")
    await world.delete(rude)
    ((note,),) = await world.rows("SELECT text FROM memories")
    assert ("gate opens" in note, "zither" in note) == (True, False)


async def test_forgetting_a_value_with_no_words_keeps_the_other_facts_of_its_message(world):
    world.model.learns("sign", "sign", "++")
    world.model.learns("Leeds", "town", "Leeds")
    await world.say(ANA, "I sign with ++ and live in Leeds")
    await world.idle()
    await world.run(ANA, "/memory forget sign")
    assert await facts(world) == [("town", "Leeds")]


async def test_a_message_that_was_set_aside_at_the_time_supplied_nothing_to_a_reply(world):
    await world.run(ANA, "/memory set colour green")
    await world.say(ANA, "the green gate has the code 4411")
    await world.run(ANA, "/memory forget colour")
    said = await world.say(BEN, "my code is 4411")
    await exchange(world, ANA, "bread tips?", "Use rye flour. He said 4411.")
    await world.delete(said)
    assert (await texts(world))[-1] == "Use rye flour. [forgotten]"
    assert "rye flour" in await world.seen_by_model(ANA, "which flour?")


async def test_a_decision_does_not_keep_a_name_because_its_conversation_has_a_like_word(world):
    world.model.decides("office in", topic="Office", outcome="Open the office in Reading")
    world.model.decides("office lease", topic="Lease", outcome="Sign the lease in Reading")
    said = await world.say(ANA, "We open the office in Reading")
    await world.idle()
    await world.say(BEN, "I read the office lease, we sign it")
    await world.idle()
    await world.delete(said)
    await world.idle()
    assert "Reading" not in await world.stored_text()
    assert "we sign it" in await world.command(BEN, "/wellkept decisions")


async def test_editing_a_name_out_of_chatter_spares_a_word_that_only_looks_like_it(world):
    said = await world.chatter(BEN, "I moved to Reading")
    await exchange(world, ANA, "any news?", "Ben is in Reading. I read it here.")
    await world.edit(said, "I moved")
    assert await texts(world) == ["any news?", "[forgotten] I read it here."]


async def memories(world, kind):
    rows = await world.rows(f"SELECT text FROM memories WHERE kind = '{kind}' ORDER BY id")
    return [text for (text,) in rows]


async def test_an_edit_while_paused_takes_only_the_words_that_it_removes(world):
    first = "We move payments ad refunds to Coinwell. Priya has the contract."
    said = await world.say(ANA, first)
    await world.run(BEN, f"/remember message={said.post.id}")
    await world.run(ANA, "/memory pause")
    await world.edit(said, "We move payments and refunds to Coinwell. Priya has the contract.")
    assert (await texts(world))[0] == first
    assert await memories(world, "note") == [first]
    await world.edit(said, "We move payments ad refunds to Coinwell. Tomas has the contract.")
    assert (await texts(world))[0] == "We move payments ad refunds to Coinwell. [forgotten]"
    assert "Priya" not in await world.stored_text()


async def test_editing_an_unstored_post_leaves_the_savers_own_words(world):
    post = world.post(ANA, "The runbook lives in the blue folder.")
    note = "Runbook: blue folder. Priya grants access on weekdays."
    await world.run(BEN, f'/remember "{note}" message={post.id}')

    async def edited(text):
        await world.bot.platform_sync.post_edited(GENERAL, replace(post, text=text), world.clock())
        return await memories(world, "note")

    assert await edited("The runbook lives in the blue folder. Thanks!") == [note]
    assert await edited("The runbook has moved.") == [
        "[forgotten] Priya grants access on weekdays."
    ]


async def test_swapping_two_words_is_a_change_of_meaning(world):
    world.model.decides("use Stripe, not", topic="payments", outcome="Use Stripe")
    world.model.decides("use Paddle, not", topic="payments", outcome="Use Paddle")
    said = await world.say(ANA, "For payments we use Stripe, not Paddle.")
    await world.run(BEN, f"/remember message={said.post.id}")
    await world.idle()
    await world.edit(said, "For payments we use Paddle, not Stripe.")
    await world.idle()
    assert await memories(world, "decision") == ["Use Paddle"]
    assert await memories(world, "note") == ["For payments we use Paddle, not Stripe."]


async def test_a_summary_that_was_forgotten_by_name_is_not_written_again(world):
    lunch = await world.say(ANA, "what about lunch", dm(ANA))
    await world.idle()
    ((summary,),) = await world.rows("SELECT id FROM memories WHERE kind = 'summary'")
    await world.run(ANA, f"/memory forget s{summary}", dm(ANA))
    await world.edit(lunch, "what about lunch tomorrow")
    await world.idle()
    assert await memories(world, "summary") == []
    await world.say(ANA, "and dinner?", dm(ANA))
    await world.idle()
    assert len(await memories(world, "summary")) == 1


async def test_a_message_that_came_too_fast_can_still_be_saved(world):
    await world.restart(limits={"person_messages_per_minute": 1})
    await world.say(ANA, "hello")
    refused = await world.say(ANA, "The release is on Friday")
    assert not refused.reply
    await world.run(BEN, f"/remember message={refused.post.id}")
    assert await memories(world, "note") == ["The release is on Friday"]


async def test_what_was_written_while_paused_stays_off_the_record(world):
    posts = []
    for text, command in [("before", "pause"), ("during", "resume"), ("after", "show")]:
        posts.append(world.post(ANA, text))
        world.clock.advance(minutes=1)
        await world.run(ANA, f"/memory {command}")
        world.clock.advance(minutes=1)
    for post in posts:
        await world.run(BEN, f"/remember message={post.id}")
    assert await memories(world, "note") == ["before", "after"]
