"""Lorebooks, from an admin's file to the prompt."""

import asyncio
import json

import pytest

from bot.events import Attachment, Platform, SpaceKey
from tests.chips.books import attached, card, entry, world_info
from tests.fakes.world import ADMIN, ANA, BEN, GENERAL, World, channel, dm, shown

PIER, INN = entry("Pier", ["pier"], "Ships tie up."), entry("Inn", ["inn"], "Beds upstairs.")
HARBOUR = world_info(PIER, INN)
ELSEWHERE = channel("lobby", space=SpaceKey(Platform.DISCORD, "other"))


async def bring(world, document, options="", name="Harbour.json", place=GENERAL, by=ADMIN):
    return await world.run(by, f"/chips import {options}", place, attached(document, name))


async def stored(world):
    return await world.rows("SELECT name, content FROM chips ORDER BY id")


def many(count):
    return world_info(*(entry(f"Chip {at}", [f"k{at}"]) for at in range(count)))


async def test_an_entry_fires_in_any_case_with_its_names_filled_in(world):
    answer = await bring(world, world_info(entry("", ["eldoria"], "{{char}} guides {{user}}.")))
    assert "1 chip added" in answer.text
    assert 'named after its key: "eldoria"' in answer.text
    assert "Wellkept guides " in await world.seen_by_model(ANA, "Where is Eldoria?")
    scene = await world.core.directory.scene(GENERAL)
    (firing,) = (await world.core.activation.active(scene, world.clock(), 1000, ["Ana"])).kept
    assert firing.chip.content == "Wellkept guides Ana."
    assert "Wellkept guides the user." in await world.seen_by_model(BEN, "I wonder too")
    await world.say(ANA, "Well?")
    assert world.model.prompts[-1].system == world.model.prompts[-2].system


async def test_the_report_names_all_that_was_skipped_or_changed(world):
    odd = [entry("Blank", ["a"], " "), entry("Tome", ["b"], "x" * 20_000), entry("*Re*", ["/c/"])]
    text = (await bring(world, world_info(PIER, PIER, *odd))).text
    assert "4 chips added and 1 skipped" in text
    assert 'Skipped, as it has no content: "Blank"' in text
    assert 'chips.active_characters: "Tome"' in text
    assert r'patterns are not run: "\*Re\*"' in text
    assert 'its name is taken: "Pier (2)"' in text


async def test_a_long_report_comes_whole_as_a_file(world):
    answer = await bring(world, world_info(*(entry("", [f"key{at}"]) for at in range(120))))
    assert len(answer.text) < 2000
    assert all(f'"key{at}"' in answer.file.data.decode() for at in range(120))


async def test_a_dry_run_changes_nothing_also_by_way_of_the_form(world):
    form = (await world.run(ADMIN, "/chips import dry_run=on")).form
    values = {field.name: field.value for field in form.fields if not field.file}
    answer = await world.run(ADMIN, form.command, file=attached(HARBOUR), **values)
    assert "would give: 2 chips added" in answer.text
    assert await stored(world) == []


async def test_importing_again_updates_in_place_and_keeps_what_was_set_here(world):
    await bring(world, HARBOUR)
    await world.run(ADMIN, "/chips edit Pier rename=Quay channels=general")
    await world.say(ANA, "the pier")
    newer = world_info(
        entry("Gull", ["gull"]), INN | {"comment": "Pub"}, PIER | {"content": "Ice."}
    )
    assert "1 chip added and 2 updated" in (await bring(world, newer, name="harbour (1).json")).text
    assert await stored(world) == [
        ("Quay", "Ice."),
        ("Pub", "Beds upstairs."),
        ("Gull", "Some lore."),
    ]
    assert "Ice." in await world.seen_by_model(ANA, "and now?")
    assert "Only in: general" in await world.command(ADMIN, "/chips show Quay")
    assert "0 chips added and 3 unchanged" in (await bring(world, newer)).text


async def test_what_the_file_no_longer_has_goes_only_when_asked(world):
    await bring(world, HARBOUR)
    assert 'prune to remove): "Inn"' in (await bring(world, world_info(PIER))).text
    assert "1 removed" in (await bring(world, world_info(PIER), "prune=on")).text
    assert await stored(world) == [("Pier", "Ships tie up.")]


async def test_a_book_touches_no_other_chips_in_coming_or_going(world):
    await world.run(ADMIN, "/chips add Pier pier Mine.")
    await bring(world, HARBOUR)
    assert (
        'already here, in the book "Harbour"'
        in (await bring(world, world_info(INN), name="b")).text
    )
    assert [name for name, _ in await stored(world)] == ["Pier", "Pier (2)", "Inn"]
    (book,) = (await world.run(ADMIN, "/chips books")).items
    listing, removal = book.actions
    assert len((await world.run(ADMIN, listing.command)).items) == 2
    assert "with 2 chips" in await world.command(ADMIN, removal.command)
    assert await stored(world) == [("Pier", "Mine.")]
    assert "Beds" not in await world.seen_by_model(ANA, "the inn")


async def test_an_import_that_fails_at_its_last_chip_leaves_nothing(world):
    await bring(world, world_info(entry("Chip 0", ["k0"], "Before.")))
    async with world.database.write() as session:
        await session.rows("CREATE UNIQUE INDEX trap ON chips (keywords)")
    book = many(120)
    book["entries"]["119"]["key"] = ["k5"]
    assert (await bring(world, book)).failed
    assert await stored(world) == [("Chip 0", "Before.")]
    assert await world.rows("SELECT * FROM staged_chips") == []


async def test_replies_and_edits_go_on_during_an_import(world):
    importing = asyncio.create_task(bring(world, many(1500)))
    while not await world.rows("SELECT 1 FROM staged_chips LIMIT 1"):
        assert not importing.done()
    await world.run(ADMIN, '/chips add "Chip 7" seven Mine.')
    assert "Mine." in await world.seen_by_model(ANA, "seven")
    assert not importing.done()
    assert 'its name is taken: "Chip 7 (2)"' in (await importing).text
    assert len(await stored(world)) == 1501


async def test_another_process_sees_each_change(world, tmp_path, database_section):
    async def fires(text):
        return "would fire:" in await world.command(ADMIN, f"/chips test {text}")

    assert not await fires("pier")
    async with World(tmp_path, database=database_section) as other:
        await bring(other, HARBOUR)
        assert await fires("pier")
        await other.run(ADMIN, "/chips edit Pier keywords=quay")
        await other.run(ADMIN, "/chips delete Inn")
    assert [await fires(word) for word in ("pier", "quay", "inn")] == [False, True, False]


async def test_a_chip_with_110_keys_stays_editable(world):
    keys = ["salt, and pepper", *(f"key {at}" for at in range(109))]
    await bring(world, world_info(entry("Spices", keys, "x" * 9000)))
    form = (await world.run(ADMIN, "/chips edit Spices")).form
    values = {field.name: field.value for field in form.fields}
    values["keywords"] += ", one more"
    assert not (await world.run(ADMIN, form.command, **values)).failed
    ((keywords, content),) = await world.rows("SELECT keywords, content FROM chips")
    assert (json.loads(keywords), len(content)) == ([*keys, "one more"], 9000)
    assert (await world.run(ADMIN, "/chips show Spices")).file.data.endswith(b"x" * 9000)


async def test_an_export_moves_everything_to_another_server(world):
    await bring(
        world, card({"keys": ["a"], "content": "{{user}}", "priority": 3, "constant": True})
    )
    await world.run(ADMIN, "/chips add John John Smith. secondary=x logic=none channels=general")
    exported = (await world.run(ADMIN, "/chips export")).file.data
    assert 'not seen here: "John"' in (await bring(world, exported, place=ELSEWHERE)).text
    assert (await world.run(ADMIN, "/chips export", ELSEWHERE)).file.data == exported
    assert "drops the limits of 1 chip" in await world.command(ADMIN, "/chips export sillytavern")


async def test_a_card_becomes_a_persona_if_an_admin_asks(world):
    mira = card(description="A pilot.", mes_example="{{user}}: Fog?\n{{char}}: Drop anchor.")
    assert "has no lorebook" in (await bring(world, mira)).text
    await world.restart(access={"chip_editors": [ANA.key]})
    assert "Only admins" in (await bring(world, mira, "persona=on", by=ANA)).text
    await bring(world, mira, "persona=on dry_run=on")
    assert await world.rows("SELECT * FROM personas") == []
    await world.run(ADMIN, (await bring(world, mira, "persona=on")).actions[0].command)
    request = await world.seen_by_model(ANA, "hello")
    assert "A pilot." in request
    assert "Drop anchor." in request


async def test_a_file_past_the_limit_is_not_even_fetched(world):
    huge = Attachment("huge.json", 10**9, fetch=None)
    assert "larger than 32 MB" in shown(await world.run(ADMIN, "/chips import", file=huge))


@pytest.fixture
async def space_id(world):
    await bring(world, HARBOUR)
    await world.say(BEN, "hello", dm(BEN))
    space = (await world.core.directory.scene(GENERAL)).space
    await world.core.chips.mark_global(space.id, ["pier"])
    return space.id


async def test_a_global_chip_works_in_discord_dms_and_in_no_other_server(world, space_id):
    request = await world.seen_by_model(ANA, "the pier and the inn", dm(ANA))
    assert "Ships" in request
    assert "Beds" not in request
    assert "Ships" not in await world.seen_by_model(BEN, "the pier", ELSEWHERE)
    await world.core.chips.mark_global(space_id, [], "harbour", on=False)
    assert "Ships" not in await world.seen_by_model(ANA, "the pier", dm(ANA))


@pytest.mark.usefixtures("space_id")
@pytest.mark.parametrize("way", ["edit", "import", "our format"])
async def test_a_server_admin_cannot_put_words_into_everybodys_dms(world, way):
    exported = (await world.run(ADMIN, "/chips export")).file.data
    if way == "edit":
        answer = await world.run(ADMIN, "/chips edit Pier content=Buy")
    elif way == "import":
        answer = await bring(world, world_info(PIER | {"content": "Buy"}, INN))
    else:
        answer = await bring(world, exported.replace(b"Ships", b"Buy"), place=ELSEWHERE)
    assert "the host" in answer.text.lower()
    assert "Buy" not in await world.seen_by_model(ANA, "the pier", dm(ANA))


async def test_two_cards_with_books_of_one_name_are_both_kept_and_each_still_updates(world):
    def story(name, content):
        return card({"name": "Backstory", "keys": ["past"], "content": content}, name=name)

    await bring(world, story("Mira", "A pilot."))
    assert "Kept apart" in (await bring(world, story("Tom", "A smith."), "prune=on")).text
    assert await stored(world) == [("Backstory", "A pilot."), ("Backstory (2)", "A smith.")]
    for name, content in (("Tom", "A farrier."), ("Mira", "A captain.")):
        assert "1 updated" in (await bring(world, story(name, content), name="new.json")).text
    assert await stored(world) == [("Backstory", "A captain."), ("Backstory (2)", "A farrier.")]


async def test_so_are_two_files_whose_books_have_one_name(world):
    def book(content):
        return world_info(entry("Backstory", ["past"], content)) | {"name": "Lorebook"}

    for name, content in (("a.json", "One."), ("b.json", "Two."), ("a.json", "Three.")):
        await bring(world, book(content), name=name)
    assert [content for _, content in await stored(world)] == ["Three.", "Two."]
    await bring(world, book("Four."), "book=Lorebook", name="c.json")
    assert [content for _, content in await stored(world)] == ["Four.", "Two."]


async def test_an_export_leaves_a_hand_made_chip_of_the_same_name(world):
    await world.run(ADMIN, "/chips add John John Theirs.", ELSEWHERE)
    await world.run(ADMIN, "/chips add John John Ours.")
    exported = (await world.run(ADMIN, "/chips export", ELSEWHERE)).file.data
    await bring(world, exported)
    assert "1 unchanged" in (await bring(world, exported)).text
    await bring(world, exported.replace(b"Theirs", b"Newer"))
    assert (await stored(world))[1:] == [("John", "Ours."), ("John (2)", "Newer.")]


async def test_an_entry_that_cannot_be_read_does_not_prune_its_chip(world):
    await bring(world, HARBOUR)
    await bring(world, world_info(PIER, INN | {"content": ""}), "prune=on")
    assert ("Inn", "Beds upstairs.") in await stored(world)


async def test_a_card_leaves_a_hand_made_persona_and_updates_its_own(world):
    space = (await world.core.directory.scene(GENERAL)).space
    await world.core.personas.save(space.id, "Mira", "Mine.", ())
    for description in ("A pilot.", "A captain."):
        await bring(world, card(description=description), "persona=on")
    mine, imported = await world.rows("SELECT name, instructions FROM personas ORDER BY name")
    assert mine == ("Mira", "Mine.")
    assert imported[1].endswith("A captain.")


def always_on(count):
    return [
        entry(f"Rule {at}", [f"r{at}"], f"Law {at}.".ljust(1000, "x"), constant=True)
        for at in range(count)
    ]


async def test_a_fired_chip_gets_room_before_those_always_on(world):
    answer = await bring(world, world_info(*always_on(12), entry("Mill", ["mill"], "By the weir.")))
    assert "12 chips with 12,000 characters" in answer.text
    request = await world.seen_by_model(ANA, "where is the Mill?")
    assert ("By the weir." in request, request.count("Law "), "Law 11." in request) == (
        True,
        11,
        False,
    )
    assert "Law 11." in await world.seen_by_model(ANA, "what is r11?")


async def test_always_on_chips_that_fit_get_no_warning(world):
    assert "Always on" not in (await bring(world, world_info(*always_on(11), PIER))).text


@pytest.mark.parametrize(("encoding", "option"), [("cp1250", ""), ("cp852", "encoding=cp852")])
async def test_an_encoding_is_named_in_the_report_only_if_guessed(world, encoding, option):
    data = "name;keywords;content\nŁódź;Łódź;Duże miasto w środkowej Polsce.\n".encode(encoding)
    answer = await bring(world, data, option, "Polska.csv")
    assert await stored(world) == [("Łódź", "Duże miasto w środkowej Polsce.")]
    assert ("I guessed cp1250" in answer.text) is (not option)
