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
        (
            [
                "3일 전에",
                "사흘 전",
                "3日前に",
                "三天前",
                "hace tres días",
                "vor 3 Tagen",
                "3 дня назад",
            ],
            "2025-06-17 2025-06-18",
        ),
        (["il y a trois jours", "há 3 dias", "3 dias atrás"], "2025-06-17 2025-06-18"),
        (["qu'est-ce qu'on a dit hier ?", "gestern", "昨天"], "2025-06-19 2025-06-20"),
        (
            [
                "from Monday to Thursday",
                "between Monday and Thursday",
                "周一到周四",
                "de lundi à jeudi",
            ],
            "2025-06-16 2025-06-20",
        ),
        (
            ["Monday to Friday", "since Monday", "seit Montag", "月曜日から"],
            "2025-06-16 2025-06-21",
        ),
        (["since March", "desde marzo", "3月以来", "since 1 March 2025"], "2025-03-01 2025-06-21"),
        (["from March to May 2024", "from March 2024 to May"], "2024-03-01 2024-06-01"),
        (["from December to February 2024"], "2023-12-01 2024-03-01"),
        (["May 5 to 9, 2024", "2024年5月5日至9日", "5 May - 9 May 2024"], "2024-05-05 2024-05-10"),
        (["in the last 3 days", "最近三天"], "2025-06-17 2025-06-21"),
        (["early May 2024", "2024年五月初"], "2024-05-01 2024-05-13"),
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


def test_two_days_are_not_a_span():
    assert days("on Monday and Thursday") == ["2025-06-16 2025-06-17", "2025-06-19 2025-06-20"]


def test_slashes_are_read_in_both_orders():
    assert days("01/02/2024") == ["2024-02-01 2024-02-02", "2024-01-02 2024-01-03"]
    assert days("12/25/2024") == ["2024-12-25 2024-12-26"]


@pytest.mark.parametrize(
    "text",
    [
        "wer ist hier?",
        "I want to march",
        "may I?",
        "we march on",
        "a 2048 board",
        "30 February 2024",
    ],
)
def test_what_names_no_time(text):
    assert days(text) == []


PIECES = (
    "0 1 29 31 99 1900 2099 may feb last this ago days years week in of , . / - 年 月 日 summer "
    "since to from between and monday late 前 十 至 past"
)


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.sampled_from(["", " "]))
def test_every_span_runs_forwards(pieces, gap):
    spans, _ = read_dates(gap.join(pieces), NOW)
    assert all(span.start < span.end for span in spans)
