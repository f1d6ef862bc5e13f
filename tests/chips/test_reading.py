"""Every format gives the chips that it means, and every other file a sentence on what it is."""

import base64
import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.chips.validation import check
from bot.config.personas import PersonaSettings
from bot.errors import InputError
from bot.lorebooks.book import BYTES_LIMIT, ENTRIES_LIMIT
from bot.lorebooks.cards import persona_of
from bot.lorebooks.reading import read_book
from bot.records import Chip, Logic
from tests.chips.books import archive, as_file, card, chunk, entry, png, text_chunk, world_info

KEYS, LORE = ["pier", "Old Dock"], "Ships tie up here."
PIER = Chip(0, "Pier", LORE, tuple(KEYS), ignore_case=True, secondary=("ship",), order=7)
CARD_ENTRY = {"name": "Pier", "keys": KEYS, "content": LORE, "enabled": True, "use_regex": True}
CARD_ENTRY |= {"selective": True, "secondary_keys": ["ship"], "insertion_order": 7}
CARD = card(CARD_ENTRY)
PACKED = zlib.compress(base64.b64encode(as_file(CARD)))
NOVELAI = {
    "displayName": "Pier",
    "keys": KEYS,
    "text": LORE,
    "contextConfig": {"budgetPriority": 7},
}
AGNAI = {"name": "Pier", "keywords": KEYS, "entry": LORE, "weight": 7, "secondaryKeys": ["ship"]}
RISU = entry("Pier", "pier, Old Dock,", LORE, secondkey="ship", selective=True, insertorder=7)
FORMATS = {
    "World Info": world_info(entry("Pier", KEYS, LORE, keysecondary=["ship"], order=7)),
    "card V2": CARD,
    "card V3": card(CARD_ENTRY, version=3),
    "book V3": {"spec": "lorebook_v3", "data": {"entries": [CARD_ENTRY]}},
    "bare book": {"entries": [CARD_ENTRY]},
    "PNG": png(text_chunk(b"Chara", CARD)),
    "PNG with both": png(text_chunk(b"ccv3", CARD), text_chunk(b"chara", card())),
    "PNG with zTXt": png(chunk(b"zTXt", b"chara\0\0" + PACKED)),
    "PNG with iTXt": png(chunk(b"iTXt", b"chara\0\1\0\0\0" + PACKED)),
    "CHARX": archive({"assets/a.png": b"", "card.json": CARD}),
    "CHARX behind a JPEG": b"\xff\xd8\xff\xe0" + archive({"card.json": CARD}),
    "NovelAI": {"lorebookVersion": 4, "entries": [NOVELAI]},
    "NovelAI PNG": png(text_chunk(b"naidata", {"lorebookVersion": 5, "entries": [NOVELAI]})),
    "Agnai": {"kind": "memory", "entries": [AGNAI]},
    "RisuAI": {"type": "risu", "ver": 1, "data": [RISU]},
    "CSV": f'name,keywords,content,secondary,order\nPier,"pier, Old Dock",{LORE},ship,7'.encode(),
    "UTF-16 JSON": json.dumps(CARD, indent=1).replace("\n", "\r\n").encode("utf-16"),
}


def read(document):
    return read_book(as_file(document), "Wellkept")


def chips(document):
    return [one.chip for one in read(document).entries if not one.skip_reason]


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_chip(name):
    assert chips(FORMATS[name]) == [replace(PIER, secondary=()) if "NovelAI" in name else PIER]
    assert read(FORMATS[name]).entries[0].changes == []


def novelai(**more):
    return {"lorebookVersion": 4, "entries": [NOVELAI | more]}


def risu(**more):
    return {"type": "risu", "data": [RISU | more]}


def tavern(**more):
    return world_info(entry("Pier", KEYS) | more)


@pytest.mark.parametrize(
    ("document", "field", "value"),
    [
        (tavern(caseSensitive=True), "ignore_case", False),
        (tavern(caseSensitive=None), "ignore_case", True),
        (tavern(constant=True), "always_on", True),
        (tavern(disable=True), "disabled", True),
        (tavern(order=0), "order", 0),
        (tavern(selectiveLogic=2), "logic", Logic.NONE),
        (tavern(selective=False, keysecondary=["a"]), "secondary", ()),
        (tavern(key=[476, "a, b", "a, b", None]), "keywords", ("476", "a, b")),
        (tavern(key=["{{char}}'s ship"]), "keywords", ("Wellkept's ship",)),
        (card(CARD_ENTRY | {"extensions": {"case_sensitive": True}}), "ignore_case", False),
        (card(CARD_ENTRY | {"extensions": {"selectiveLogic": 3}}), "logic", Logic.ALL),
        (card(CARD_ENTRY | {"enabled": False}), "disabled", True),
        (card(CARD_ENTRY | {"priority": 3}), "priority", 3),
        (card(CARD_ENTRY | {"content": "{{Char}} and <USER>"}), "content", "Mira and {{user}}"),
        (novelai(forceActivation=True), "always_on", True),
        (novelai(enabled=False), "disabled", True),
        (risu(alwaysActive=True), "always_on", True),
        (risu(insertorder=None), "order", 100),
    ],
)
def test_an_entry_keeps_its_meaning(document, field, value):
    assert getattr(chips(document)[0], field) == value


@pytest.mark.parametrize(
    ("document", "field", "value", "told"),
    [
        (tavern(key=["/(a+)+$/i", "pier"]), "keywords", ("pier",), "patterns are not run"),
        (risu(useRegex=True), "disabled", True, "patterns are not run"),
        ({"kind": "memory", "entries": [AGNAI | {"keywords": ["p*"]}]}, "keywords", (), "pattern"),
        (tavern(key=["{{user}}", "a"]), "keywords", ("a",), "macro is left out"),
        (tavern(key=["x" * 101]), "disabled", True, "more than 100 characters"),
        (tavern(comment=" "), "name", "pier", "named after its key"),
        (tavern(comment="", key=[], constant=True), "name", "Some lore.", "after its text"),
        (tavern(comment="n" * 200), "name", "n" * 99 + "…", "name is cut"),
        (tavern(content="@@depth 0\n@@@role x\nLore"), "content", "Lore", "decorator"),
        (tavern(content="{{roll:d6}}"), "content", "{{roll:d6}}", "left as text"),
        (tavern(probability=0), "disabled", True, "chance"),
        (tavern(probability=30), "disabled", False, "every time"),
        (tavern(matchWholeWords=False), "disabled", False, "whole words"),
    ],
)
def test_what_cannot_carry_over_is_recorded(document, field, value, told):
    (one,) = read(document).entries
    assert getattr(one.chip, field) == value
    assert told in " ".join(one.changes)


TABLE = 'name,keywords,content\nCafé,"café, bar","Opens at 9,\nsays ""Zoë""."\nSLA,SLA,A promise.\n'
SEMICOLONS = (
    'name;keywords;content\nCafé;café, bar;"Opens at 9,\nsays ""Zoë""."\nSLA;SLA;A promise.'
)


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        SEMICOLONS.replace(";", "\t").encode("utf-16"),
        f"sep=;\n{SEMICOLONS}".encode(),
        f"[Team] glossary, 2026;;\n;;\n{SEMICOLONS}\n;;\n\n".encode(),
        TABLE.replace("name,keywords,content", " NAME , Key Words,Content").encode(),
        TABLE.replace("name,keywords,content", "Term,Aliases,Definition").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(saved):
    assert chips(saved) == [
        Chip(0, "Café", 'Opens at 9,\nsays "Zoë".', ("café", "bar"), ignore_case=True),
        Chip(0, "SLA", "A promise.", ("SLA",), ignore_case=True),
    ]


def test_a_glossary_of_two_columns_fires_on_its_terms():
    (chip,) = chips(b'Term\tDefinition\nLGTM\t"Looks good" to me')
    assert (chip.keywords, chip.content) == (("LGTM",), '"Looks good" to me')


def test_a_row_whose_comma_lacks_quotes_is_skipped_rather_than_misread():
    (one,) = read(b"name,keywords,content\nPier,pier,dock,Ships tie up.").entries
    assert "more cells" in one.skip_reason


REFUSED = {
    "it is empty": lambda: b" \n",
    "it is not text": lambda: bytes(range(256)),
    "neither JSON nor a table": lambda: b"Dear diary,\ntoday was fine.",
    "JSON of another kind": lambda: {"entries": [{"date": "today"}]},
    "not valid JSON at line 2": lambda: b'{"entries":\n {,}}',
    "thousands of digits": lambda: b'{"entries": ' + b"9" * 5000 + b"}",
    "no character card in it": png,
    "inside the picture is damaged": lambda: png(chunk(b"zTXt", b"chara\0\0junk")),
    "archive with no card.json": lambda: archive({"a.txt": b""}),
    "Save its sheet as CSV": lambda: archive({"xl/workbook.xml": b""}),
    "unusual way": lambda: archive({"card.json": CARD}, zipfile.ZIP_BZIP2),
    "quote in line 3 is never closed": lambda: b'name,content\na,b\nc,"d\ne,f',
    "newer Wellkept": lambda: {"wellkept_chips": 2},
    "The file is larger than 32 MB": lambda: bytes(BYTES_LIMIT + 1),
    "Unpacked, the card": lambda: archive({"card.json": bytes(BYTES_LIMIT + 1)}),
    "the card is larger": lambda: png(
        chunk(b"zTXt", b"chara\0\0" + zlib.compress(bytes(BYTES_LIMIT + 1), 1))
    ),
    "nested more than 64": lambda: b"[" * 65 + b"]" * 65,
    "levels deep": lambda: b"[" * 100_000,
    "too many values": lambda: b"[" + b"[]," * 600_000 + b"[]]",
    "20,000 entries": lambda: {"lorebookVersion": 4, "entries": [{}] * (ENTRIES_LIMIT + 1)},
}


@pytest.mark.parametrize("told", REFUSED)
def test_another_file_is_told_what_it_is(told):
    with pytest.raises(InputError, match=told):
        read(REFUSED[told]())


@pytest.mark.parametrize("name", ["World Info", "NovelAI", "PNG", "CHARX"])
def test_a_file_cut_anywhere_is_called_cut_short(name):
    data = as_file(FORMATS[name])
    for end in range(8, len(data)):
        with pytest.raises(InputError, match="cut short"):
            read(data[:end])


def test_example_dialogue_becomes_pairs():
    dialogue = (
        "<START>\n{{char}}: Ahoy.\n{{user}}: Who?\n{{char}}: {{char}}.\nMira: Hi, {{user}}.\n"
        "<START>\n<USER>: Why?\n<BOT>: Tides.\n{{user}}: Oh."
    )
    persona = persona_of(read(card(description="Helps {{user}}.", mes_example=dialogue)).character)
    assert persona.examples == ("Who?", "Mira.\nHi, User.", "Why?", "Tides.")
    assert persona.instructions == "You are Mira. Stay in character.\n\nHelps the user."
    assert "2 example messages left out" in persona.changes[0]


def test_dialogue_is_also_found_in_the_description():
    description = "Tall.\n<START>\n{{user}}: Who?\n{{char}}: Me.\n[Genre: sea]"
    persona = persona_of(read(card(description=description)).character)
    assert persona.examples == ("Who?", "Me.")
    assert persona.instructions.endswith("Tall.\n[Genre: sea]")


def test_a_huge_card_is_cut_to_what_a_persona_may_hold():
    dialogue = f"{{{{user}}}}: Go on.\n{{{{char}}}}: {'la ' * 3000}\n" * 9
    document = card(name="M" * 80, description="x" * 30_000, mes_example=dialogue)
    persona = persona_of(read(document).character)
    PersonaSettings(instructions=persona.instructions, examples=persona.examples)
    assert (len(persona.name), len(persona.examples), len(persona.changes)) == (40, 8, 2)


def assert_usable_or_refused(data):
    with suppress(InputError):
        book = read(data)
        usable = [replace(one.chip, book="b") for one in book.entries if not one.skip_reason]
        try:
            for chip in usable:
                check(chip)
                assert b"\0" not in "".join([chip.name, chip.content, *chip.keywords]).encode()
        except InputError as error:
            pytest.fail(f"An unusable chip got through: {error}")
        if book.character:
            persona = persona_of(book.character)
            PersonaSettings(instructions=persona.instructions, examples=persona.examples)


@given(st.sampled_from(list(FORMATS)), st.lists(st.tuples(st.integers(0), st.binary(max_size=3))))
def test_damaged_bytes_give_chips_or_a_sentence(name, damage):
    data = bytearray(as_file(FORMATS[name]))
    for at, junk in damage[:4]:
        data[at % len(data) : at % len(data) + 1] = junk
    assert_usable_or_refused(bytes(data))


ODD = st.sampled_from(["\0", "\ud800", " ", "{{char}}", "@@x", "1e999", "/a/", "<START>", 10**30])
JUNK = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5) | ODD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("depth"), inner),
    max_leaves=4,
)
FIELDS = [*CARD_ENTRY, *NOVELAI, *AGNAI, *RISU, "selectiveLogic", "order", "book", "mes_example"]


@given(st.dictionaries(st.sampled_from(FIELDS), JUNK))
def test_values_of_any_type_give_chips_or_a_sentence(junk):
    ours = {"wellkept_chips": 1, "chips": [{"name": "a", "content": "b", "keywords": "c"} | junk]}
    for document in (tavern(**junk), novelai(**junk), risu(**junk), ours):
        assert_usable_or_refused(document)
    assert_usable_or_refused(card(CARD_ENTRY | junk, **junk))


@pytest.mark.parametrize(("cell", "order"), [("1200", 1200), ("7,00", 7), ("1.200", None)])
def test_an_order_that_depends_on_the_locale_is_reported_and_not_guessed(cell, order):
    [entry] = read_book(f"name;content;order\nInn;Beds;{cell}".encode(), "Bot").entries
    assert (entry.chip.order, bool(entry.changes)) == (order or 100, order is None)
