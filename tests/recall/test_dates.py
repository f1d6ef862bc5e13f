from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.recall.dates import read_dates
from bot.text.words import fold
from tests.recall.past import NOW


def days(text):
    spans, _ = read_dates(fold(text), NOW)
    return [" ".join(str(datetime.fromtimestamp(at, UTC).date()) for at in span) for span in spans]


@pytest.mark.parametrize(
    ("texts", "span"),
    [
        (["yesterday", "ayer", "昨日は", "어제", "вчера"], "2025-06-19 2025-06-20"),
        (["last Tuesday", "3 days ago", "am Dienstag", "火曜日に"], "2025-06-17 2025-06-18"),
        (["last Friday"], "2025-06-13 2025-06-14"),
        (["last weekend"], "2025-06-14 2025-06-16"),
        (["last week", "a week ago", "la semaine dernière", "先週"], "2025-06-09 2025-06-16"),
        (["last month", "in May 2025", "2025年5月", "mayo de 2025"], "2025-05-01 2025-06-01"),
        (["last year", "in 2024"], "2024-01-01 2025-01-01"),
        (["the winter of 2022"], "2022-12-01 2023-03-01"),
        (
            ["8 May, 2023", "May 8th 2023", "2023-05-08", "8.5.2023", "the Monday 8 May 2023"],
            "2023-05-08 2023-05-09",
        ),
    ],
)
def test_ways_to_name_a_time(texts, span):
    assert {text: days(text) for text in texts} == {text: [span] for text in texts}


def test_a_date_with_no_year_may_be_in_any():
    assert {"2025-03-01 2025-04-01", "2019-03-01 2019-04-01"} <= set(days("back in March"))


def test_slashes_are_read_in_both_orders():
    assert days("01/02/2024") == ["2024-02-01 2024-02-02", "2024-01-02 2024-01-03"]
    assert days("12/25/2024") == ["2024-12-25 2024-12-26"]


@pytest.mark.parametrize("text", ["may I?", "we march on", "a 2048 board", "30 February 2024"])
def test_what_names_no_time(text):
    assert days(text) == []


PIECES = (
    "0 1 29 31 99 1900 2099 may feb last this ago days years week in of , . / - 年 月 日 summer"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.sampled_from(["", " "]))
def test_every_span_runs_forwards(pieces, gap):
    spans, _ = read_dates(gap.join(pieces), NOW)
    assert all(span.start < span.end for span in spans)
