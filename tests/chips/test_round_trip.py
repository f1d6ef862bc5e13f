from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from bot.chips.validation import keywords_as_text, keywords_in
from bot.lorebooks.exporting import Format, written
from bot.lorebooks.merging import Destination, ImportOptions, Merge
from bot.lorebooks.reading import read_book
from bot.records import Chip, Logic
from bot.text.cleaning import folded, one_line, storable

LINES = st.text(min_size=1, max_size=12).map(one_line).filter(folded)
TEXTS = st.text(min_size=1).map(storable).filter(lambda text: text and text == storable(text))
WORDS = st.text("abZé東 ,'#", min_size=1, max_size=8).map(one_line).filter(bool)


def chips(lines, texts, **more):
    def several(least):
        return st.lists(lines, min_size=least, max_size=3, unique=True).map(tuple)

    one = st.builds(
        Chip,
        st.just(1),
        lines,
        texts,
        several(1),
        ignore_case=st.booleans(),
        always_on=st.booleans(),
        disabled=st.booleans(),
        secondary=several(0),
        logic=st.sampled_from(Logic),
        order=st.integers(-(10**9), 10**9),
        **more,
    )
    return st.lists(one, max_size=3, unique_by=lambda chip: folded(chip.name))


def plan_for(data, existing=()):
    book = replace(read_book(data, "Wellkept"), name="Harbour")
    return Merge(book, Destination(1, existing, (), 12_000), ImportOptions(by_host=True)).plan()


@given(
    chips(
        LINES,
        TEXTS | st.just("@@depth 0\n{{char}} <USER>"),
        channels=st.lists(LINES, max_size=2).map(tuple),
        priority=st.none() | st.integers(0, 999),
        is_global=st.booleans(),
        book=st.sampled_from(["", "One", "Two"]),
        entry=st.sampled_from(["", "Pier"]),
    )
)
def test_our_format_loses_nothing(before):
    data = written(before, Format.WELLKEPT).data
    assert plan_for(data).saves == before
    again = plan_for(data, [replace(chip, id=at) for at, chip in enumerate(before, 1)])
    assert (again.saves, again.report.unchanged) == ([], len(before))


@given(chips(WORDS, WORDS))
def test_world_info_keeps_all_that_it_can_hold(before):
    after = plan_for(written(before, Format.SILLYTAVERN).data).saves
    assert [replace(chip, book="", entry="") for chip in after] == before


@given(st.lists(LINES | st.text('a ,"、', min_size=1).map(one_line).filter(bool), unique=True))
def test_keywords_come_back_from_a_form_as_they_went_in(keywords):
    assert keywords_in(keywords_as_text(keywords)) == tuple(keywords)
