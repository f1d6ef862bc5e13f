import asyncio
import gc
from types import FunctionType, ModuleType

from bot.events import Visibility
from bot.recall.index.cache import MIN_SHARED_NOTES
from bot.store import memories, people
from tests.recall.past import CHATTER, Past


def strings_held_by(recall):
    """Every string that the index can reach."""
    seen, waiting = {}, [recall]
    foreign = type, ModuleType, FunctionType, asyncio.AbstractEventLoop
    while waiting:
        held = waiting.pop()
        if id(held) not in seen and not isinstance(held, foreign):
            seen[id(held)] = held
            waiting += [*gc.get_referents(held), *(held if isinstance(held, dict) else ())]
    return " ".join(held for held in seen.values() if isinstance(held, str)).lower()


async def test_each_place_sees_only_what_it_may(past):
    for where in ("#general", "#random", "!staff", "@Ana", "@Ben"):
        await past.said(f"Ana: bees in {where}", where=where)
    public = {"bees in #general", "bees in #random"}
    assert set(await past.found("bees")) == public
    assert set(await past.found("bees", where="!staff")) == public | {"bees in !staff"}
    assert set(await past.found("bees", where="@Ana")) == public | {"bees in @Ana"}


async def test_what_others_said_in_private_moves_no_score(past):
    await past.said(*CHATTER)
    before = await past.hits("did Cleo fix the printer?")
    await past.said(*["Cleo: printer printer, fix the printer"] * 20, where="!staff")
    await past.kept("Cleo's printer", by="Ben", for_everyone=False)
    await past.hits("printer", where="!staff", by="Ben")
    assert await past.hits("did Cleo fix the printer?") == before


async def test_closing_a_channel_withdraws_it_and_reopening_releases_nothing_new(past):
    await past.said("Ana: bees on the roof", where="#random")
    await past.said(*CHATTER)
    assert await past.first("bees") == "bees on the roof"
    await past.channel("#random", Visibility.PRIVATE)
    await past.said("Ana: bees in the cellar", where="#random")
    assert set(await past.found("bees")) == {line.split(": ")[1] for line in CHATTER}
    assert len(await past.found("bees", where="#random")) == len(CHATTER) + 2
    await past.channel("#random", Visibility.PUBLIC)
    for where in ("#general", "#random"):
        found = await past.found("bees", where=where)
        assert found[0] == "bees on the roof"
        assert "bees in the cellar" not in found


async def test_a_note_is_visible_by_its_own_rules(past):
    note = await past.kept("the gate code is 4471", for_everyone=False, own_words=True)
    assert await past.found("gate code", by="Ana") == [note.text]
    assert await past.found("gate code", by="Ben") == []
    async with past.database.write() as session:
        await memories.keep_to_dms(session, [note.id])
    assert await past.found("gate code") == []
    assert await past.found("gate code", where="@Ana") == [note.text]


async def test_many_notes_for_everyone_are_indexed_once_for_all_members(past):
    await past.restart(index_megabytes=1)
    await past.said("Ana: quillfish", where="!first")
    await past.found("fish", where="!first")
    for number in range(MIN_SHARED_NOTES):
        await past.kept(f"gate {' '.join(f'w{number}x{word}' for word in range(4))}")
    own = await past.kept("the gate code is 4471", for_everyone=False, own_words=True)
    assert await past.first("gate code", by="Ana") == own.text
    for number in range(12):
        found = await past.found("gate code", 1000, by=f"P{number}", where=f"@P{number}")
        assert len(found) == MIN_SHARED_NOTES
        assert own.text not in found
    assert "quillfish" in strings_held_by(past.recall)


async def test_forgotten_words_and_names_leave_the_process(past):
    await past.said(*CHATTER)
    said = await past.said("Zebedee: my locker word is quillfish", where="@Ana")
    note = await past.kept("quillfish opens the locker")
    assert len(await past.attached("what is the locker word?", where="@Ana")) == 2
    assert {"quillfish", "zebedee"} <= set(strings_held_by(past.recall).split())
    await past.delete(*said, note)
    await past.recall.catch_up()
    held = strings_held_by(past.recall)
    assert "quill" not in held
    assert "zebedee" not in held
    assert "printer" in held


async def test_another_process_catches_up_by_itself(past):
    other = Past(past.database)
    gone, kept = await past.said("Ana: the kayak is red", "Ben: the kayak leaks")
    assert len(await other.found("kayak")) == 2
    await past.delete(gone)
    assert await other.found("kayak", limit=1) == [kept.text]
    await past.said("Ana: the kayak is red")
    assert await other.first("red") == gone.text
    await other.close()


async def test_a_reply_does_not_wait_for_a_long_history(past):
    await past.said(*CHATTER * 200, "Ana: my kayak is red")
    await past.restart(wait_seconds=0.001)
    assert await past.attached("what colour is my kayak?") == []
    assert await past.first("kayak") == "my kayak is red"
    assert (await past.attached("what colour is my kayak?"))[0] == "my kayak is red"


async def test_replies_do_not_wait_for_an_import_but_commands_do(past):
    await past.restart(wait_seconds=60)
    await past.said(*CHATTER)
    await past.found("kayak")
    await past.said(*["Ben: hello"] * 1001, "Ana: my kayak is red")
    assert (await past.attached("what colour is my kayak?"))[0] == "my kayak is red"
    await past.said(*["Ben: hello"] * 250, "Ana: my bicycle is green")
    assert "my bicycle is green" not in await past.attached("what colour is my bicycle?")
    assert await past.first("bicycle") == "my bicycle is green"


async def test_a_conversation_is_not_indexed_while_all_of_it_is_in_the_prompt(past):
    await past.said("Ana: my kayak is red")
    current = await past.said("Ana: quillfish", "Bot: noted")
    assert await past.attached("what colour is my kayak?", skip=current) == ["my kayak is red"]
    assert "quillfish" not in strings_held_by(past.recall)
    assert "quillfish" in await past.attached("what did I say about quillfish?", skip=current[1:])


async def test_searches_and_deletions_during_indexing_agree(past):
    said = await past.said(*(f"Ana: parcel zq{number}x" for number in range(900)))

    async def forget():
        for start in range(0, 900, 100):
            await past.delete(*said[start : start + 50])
            await past.recall.catch_up()

    await asyncio.gather(past.found("parcel"), past.found("parcel"), forget())
    kept = [message.text for at, message in enumerate(said) if at % 100 >= 50]
    held = {word for word in strings_held_by(past.recall).split() if word.startswith("zq")}
    assert {word for word in held if word.endswith("x")} == {text.split()[1] for text in kept}
    assert sorted(await past.found("parcel", limit=1000)) == sorted(kept)


async def search_many_words(past, where, count):
    await past.said(f"Ana: {' '.join(f'w{number}' for number in range(count))}", where=where)
    await past.found("fish", where=where)


async def test_unused_segments_leave_memory_and_come_back(past):
    await past.restart(index_megabytes=1)
    await past.said("Ana: quillfish", where="!first")
    await past.found("fish", where="!first")
    for number in range(7):
        await search_many_words(past, f"!other{number}", 600)
    assert "quillfish" not in strings_held_by(past.recall)
    assert await past.found("fish", where="!first") == ["quillfish"]


async def test_a_segment_larger_than_the_budget_neither_leaves_nor_drives_out_the_rest(past):
    await past.restart(index_megabytes=1)
    await past.said("Ana: quillfish", where="!first")
    await past.found("fish", where="!first")
    await search_many_words(past, "!large", 5000)
    await search_many_words(past, "!small", 10)
    assert {"quillfish", "w4999"} <= set(strings_held_by(past.recall).split())


async def test_an_idle_segment_is_unloaded_and_comes_back(past, monkeypatch):
    await past.said("Ana: quillfish", where="!first")
    await past.found("fish", where="!first")
    past.recall.unload_idle()
    assert "quillfish" in strings_held_by(past.recall)
    monkeypatch.setattr("bot.recall.index.cache._IDLE_SECONDS", -1)
    past.recall.unload_idle()
    assert "quillfish" not in strings_held_by(past.recall)
    assert await past.found("fish", where="!first") == ["quillfish"]


async def test_linked_accounts_are_one_speaker(past):
    (ana,) = await past.said("Ana: hello")
    (annie,) = await past.said("Annie: my favourite tea is sencha")
    await past.said("Ben: my favourite tea is rooibos", "Ben: tea is my favourite")
    await past.found("tea")
    async with past.database.write() as session:
        await people.merge(session, ana.person_id, annie.person_id)
    past.recall.reindex(annie.person_id)
    hits = await past.hits("what is my favourite tea?")
    assert hits[0].item.text == annie.text
    assert hits[0].score > hits[1].score + 1
