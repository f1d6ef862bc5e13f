"""What is forgotten is gone."""

import asyncio
import json

import pytest

from bot.errors import NotFoundError
from tests.fakes.model import Calls
from tests.fakes.world import ANA, BEN, GENERAL, SERVER, channel, dm


@pytest.fixture(autouse=True)
def indiscreet_model(world):
    def answer(prompt):
        shown = " ".join([*prompt.system, *(line.text for line in prompt.lines), prompt.context])
        return "Ah yes, quillfish." if "quillfish" in shown else "Noted."

    world.model.answer = answer
    world.model.learns("quillfish", "locker_word", "quillfish")


async def assert_gone(world, speaker=ANA, place=GENERAL):
    await world.idle()
    await world.say(speaker, "hello", place)
    assert "quillfish" not in await world.seen_by_model(speaker, "what is my locker word?", place)
    assert b"quillfish" not in (await world.run(speaker, "/memory export", place)).file.data
    assert "quillfish" not in await world.stored_text()


async def test_a_key_goes_through_every_layer_with_true_counts(world):
    await world.say(ANA, "My locker word is quillfish")
    await world.say(ANA, "Anyway, I like trains")
    await world.idle()
    await world.say(ANA, "hello", dm(ANA))

    answer = await world.command(ANA, "/memory forget locker word")
    assert answer.startswith("Forgot 1 fact, 1 message, 1 reply and 1 summary.")
    assert "from 2 replies" in answer
    assert "backups" in answer
    await assert_gone(world)
    assert ("They said: Anyway, I like trains",) in await world.rows("SELECT text FROM memories")


async def test_a_job_in_flight_does_not_bring_it_back(world):
    started, may_finish = asyncio.Event(), asyncio.Event()

    async def slowly(shape):
        started.set()
        await may_finish.wait()

    world.model.before_fill = slowly
    await world.say(ANA, "My locker word is quillfish")
    await world.say(ANA, "I like trains")
    archiving = asyncio.create_task(world.idle())
    await started.wait()
    await world.run(ANA, "/memory forget quillfish all=yes")
    may_finish.set()
    await archiving
    await assert_gone(world)


async def test_a_reply_in_flight_is_not_kept(world):
    async def forget_meanwhile(prompt):
        await world.run(ANA, "/memory forget locker_word")
        return "It is quillfish."

    await world.run(ANA, "/memory set locker_word quillfish")
    world.model.answer = forget_meanwhile
    await world.say(ANA, "remind me?")
    assert "quillfish" not in await world.stored_text()


async def test_a_repetition_that_is_not_archived_yet_is_set_aside_until_it_is_deleted(world):
    await world.say(ANA, "quillfish is the word, by the way")
    await world.run(ANA, "/memory set locker_word quillfish")
    await world.run(ANA, "/memory forget locker_word")
    assert "quillfish" not in await world.seen_by_model(ANA, "what is the word?")
    await world.run(ANA, "/memory aside delete all")
    await assert_gone(world)


async def test_another_fact_from_the_same_message_stays_until_that_is_deleted(world):
    world.model.learns("trains", "likes", "trains")
    said = await world.say(ANA, "My locker word is quillfish and I like trains")
    await world.idle()
    await world.run(ANA, "/memory forget locker_word")
    assert "trains" in await world.command(ANA, "/memory show")
    await world.delete(said)
    assert "trains" not in await world.stored_text()


async def test_an_id_takes_its_history_with_it(world):
    await world.run(ANA, "/memory set locker_word quillfish")
    await world.run(ANA, "/memory set locker_word marlin")
    assert "2 facts" in await world.command(ANA, "/memory forget f2")
    await assert_gone(world)


async def test_a_missing_id_and_somebody_elses_get_the_same_answer(world):
    await world.run(ANA, "/memory set locker_word quillfish")
    await world.run(BEN, "/memory show")
    missing, theirs = [await world.command(BEN, f"/memory forget {id_}") for id_ in ("f99", "f1")]
    assert missing == theirs
    assert missing.startswith("Nothing matched")
    assert "quillfish" in await world.command(ANA, "/memory show")


async def test_words_only_list_what_matches(world):
    await world.say(ANA, "My locker word is quillfish")
    answer = await world.run(ANA, "/memory forget Quillfish")
    assert "quillfish" in await world.stored_text()
    await world.run(ANA, answer.items[0].actions[0].command)
    await assert_gone(world)


@pytest.mark.parametrize("archived", [False, True])
async def test_a_message_deleted_after_a_restart(world, archived):
    said = await world.say(ANA, "My locker word is quillfish")
    if archived:
        await world.idle()
    await world.restart()
    await world.delete(said)
    await assert_gone(world)


async def test_an_edit_replaces_the_words_and_what_came_of_them(world):
    world.model.learns("marlin", "locker_word", "marlin")
    said = await world.say(ANA, "My locker word is quillfish")
    await world.idle()
    await world.edit(said, "My locker word is marlin")
    await assert_gone(world)
    assert "**locker_word**: marlin" in await world.command(ANA, "/memory show")


async def test_an_edit_that_changes_nothing_forgets_nothing(world):
    said = await world.say(ANA, "My locker word is quillfish")
    before = await world.rows("SELECT * FROM messages")
    await world.edit(said, said.post.text)
    assert await world.rows("SELECT * FROM messages") == before
    assert await world.rows("SELECT * FROM removals") == []


async def test_reading_the_thread_does_not_bring_it_back(world):
    thread = channel("general", thread="t")
    await world.say(ANA, "My locker word is quillfish", thread)
    await world.run(ANA, "/memory forget quillfish all=yes")
    await assert_gone(world, place=thread)


async def test_a_bystanders_deleted_message_takes_its_echo_with_it(world):
    said = await world.chatter(BEN, "quillfish, if anyone asks")
    assert "quillfish" in (await world.say(ANA, "what did he say?")).reply
    await world.restart()
    await world.delete(said)
    await assert_gone(world)


async def test_an_author_can_remove_the_copy_that_somebody_else_kept(world):
    said = await world.chatter(BEN, "my word is quillfish")
    await world.run(ANA, f"/remember {said.post.link}")
    (copy,) = (await world.run(BEN, "/memory show")).items
    assert "Forgot 1 note" in await world.command(BEN, copy.actions[0].command)
    assert "quillfish" not in await world.stored_text()


async def test_forgetting_my_note_leaves_the_other_persons_message(world):
    said = await world.say(BEN, "I like trains")
    await world.run(ANA, f"/remember {said.post.link}")
    assert "Forgot 1 note." in await world.command(ANA, "/memory forget n1")
    assert "1 message" in await world.command(BEN, "/memory show")


async def test_a_deleted_channel_or_thread_is_forgotten(world):
    await world.say(ANA, "My locker word is quillfish", channel("games"))
    await world.say(ANA, "quillfish again", channel("general", thread="t"))
    await world.idle()
    await world.bot.platform_sync.channel_deleted(SERVER, "games")
    await world.bot.platform_sync.thread_deleted(SERVER, "general", "t")
    await assert_gone(world, place=dm(ANA))


async def test_a_server_is_forgotten_after_the_grace_period_unless_the_bot_returns(world):
    await world.say(ANA, "My locker word is quillfish")
    await world.bot.platform_sync.space_left(SERVER)
    await world.bot.platform_sync.space_joined(SERVER)
    world.clock.advance(days=8)
    await world.idle()
    assert "quillfish" in await world.stored_text()

    for _ in range(2):
        await world.bot.platform_sync.space_left(SERVER)
        world.clock.advance(days=4)
    await world.idle()
    await assert_gone(world, place=dm(ANA))


async def test_archiving_that_falls_due_with_the_end_of_the_grace_period_leaves_nothing(world):
    await world.say(ANA, "My locker word is quillfish")
    await world.bot.platform_sync.space_left(SERVER)
    world.clock.advance(days=8)
    assert await world.idle() == []
    assert "quillfish" not in await world.stored_text()


async def test_retention_forgets_only_what_is_old(world):
    await world.restart(memory={"retention_days": 30})
    await world.say(ANA, "My locker word is quillfish")
    await world.idle()
    world.clock.advance(days=31)
    await world.say(ANA, "I like trains")
    await world.bot.platform_sync.enforce_retention()
    await assert_gone(world)
    assert "trains" in await world.stored_text()


async def test_an_erase_leaves_no_byte_in_the_files(world):
    for number in range(40):
        await world.say(ANA, f"quillfish {number} " + "padding " * number * 9, dm(ANA))
        await world.say(BEN, "I like trains " * number, dm(BEN))
        world.clock.advance(minutes=1)
    await world.run(ANA, "/remember quillfish")
    await world.idle()
    assert "erase confirm" in await world.command(ANA, "/memory erase")
    assert "40 messages" in await world.command(ANA, "/memory erase confirm")

    assert "Ana" not in await world.stored_text()
    assert "40 messages" in await world.command(BEN, "/memory show")
    for file in world.core.settings.home.glob("wellkept.db*"):
        assert b"quillfish" not in file.read_bytes()


async def test_an_operator_erases_a_person_by_id(world):
    await world.say(ANA, "My locker word is quillfish")
    assert str(await world.core.forgetting.erase_identity("discord:1")) == "1 message and 1 reply"
    with pytest.raises(NotFoundError, match="platform and id"):
        await world.core.forgetting.erase_identity("Ana")


async def test_off_the_record_is_answered_not_kept_and_survives_an_erase(world):
    await world.run(ANA, "/memory pause")
    await world.run(ANA, "/memory erase confirm")
    said = await world.say(ANA, "My locker word is quillfish")
    assert "quillfish" in await world.seen_by_model(ANA, "what did I just say?")
    assert "quillfish" not in await world.seen_by_model(BEN, "what did she say?")
    assert "off the record" in await world.command(BEN, f"/remember {said.post.link}")
    await world.run(ANA, "/memory resume")
    await assert_gone(world)


async def test_an_off_the_record_echo_goes_with_a_message_that_has_itself_left(world):
    await world.run(ANA, "/memory pause")
    said = await world.say(ANA, "My locker word is quillfish")
    await world.delete(await world.say(BEN, "my locker is stuck", dm(BEN)))
    await world.delete(said)
    assert "quillfish" not in await world.seen_by_model(ANA, "what did I say?")


async def test_an_export_holds_everything_of_mine_and_nothing_of_others(world):
    await world.say(ANA, "My locker word is quillfish", dm(ANA))
    await world.say(BEN, "I like trains", dm(BEN))
    await world.run(ANA, "/remember oil the hinges")
    await world.idle()
    data = (await world.run(ANA, "/memory export")).file.data
    export = json.loads(data)
    kinds = ("facts", "notes", "summaries", "messages", "replies")
    assert [len(export[kind]) for kind in kinds] == [1] * 5
    assert b"trains" not in data


async def test_forget_in_plain_words_with_an_undo(world):
    await world.say(ANA, "My locker word is quillfish")
    await world.idle()
    world.model.script(Calls("forget", what="locker_word"), "Done.")
    (receipt,) = (await world.say(ANA, "Please forget my locker word, quillfish")).said
    assert receipt.text.startswith("Forgot 1 fact, 1 message")
    assert "quillfish" not in await world.stored_text()

    assert "nothing to bring back" in await world.command(BEN, receipt.actions[0].command)
    await world.run(ANA, receipt.actions[0].command)
    assert "quillfish" in await world.command(ANA, "/memory show")


async def test_the_undo_lapses(world):
    await world.run(ANA, "/memory set locker_word quillfish")
    world.model.script(Calls("forget", what="locker_word"), "Done.")
    await world.say(ANA, "forget my locker word")
    world.clock.advance(minutes=11)
    assert "nothing to bring back" in await world.command(ANA, "/memory undo")
    await assert_gone(world)
