from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bot.commands.parsing import read_arguments
from bot.commands.schedules import remind
from bot.errors import InputError
from bot.schedules.rules import described
from bot.schedules.times import UnclearTimeError, read_time
from bot.schedules.timing import read_timing

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 27, 14, tzinfo=UTC)
"""A Friday, at 15:00 in Berlin, where the clocks go forward on Sunday."""


def times(at, every, count, now=NOW, zone=BERLIN):
    timing, found = read_timing(at, every, now, zone), []
    while timing and len(found) < count:
        found.append(f"{timing.moment.astimezone(zone):%m-%d %H:%M}")
        timing, _ = timing.after(timing.moment)
    return found


@pytest.mark.parametrize(
    ("text", "local"),
    [
        ("45m", "2026-03-27T15:45:00"),
        ("in 1 hour 30 minutes", "2026-03-27T16:30:00"),
        ("1h30m", "2026-03-27T16:30:00"),
        ("5s", "2026-03-27T15:00:05"),
        ("3d", "2026-03-30T15:00:00"),
        ("72h", "2026-03-30T16:00:00"),
        ("Friday 9:00", "2026-04-03T09:00:00"),
        ("fri 16:00", "2026-03-27T16:00:00"),
        ("tues at 9:30pm", "2026-03-31T21:30:00"),
        ("thurs 12am", "2026-04-02T00:00:00"),
        ("tomorrow 9 am", "2026-03-28T09:00:00"),
        ("9:00", "2026-03-28T09:00:00"),
        ("2026-04-01 9:00", "2026-04-01T09:00:00"),
        ("2026-04-01T09:00:07", "2026-04-01T09:00:07"),
        ("2026-04-01T09:00:07Z", "2026-04-01T11:00:07"),
        ("2026-10-25T02:30:00+01:00", "2026-10-25T02:30:00"),
    ],
)
def test_an_exact_time_is_read(text, local):
    assert read_time(text, NOW, BERLIN).replace(tzinfo=None).isoformat() == local


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("friday", "At what time"),
        ("tomorrow at 9", "What time is 9"),
        ("2026-04-01", "When do you mean"),
        ("soon", "When do you mean"),
        ("03/04 9:00", "When do you mean"),
        ("today 9:00", "has passed"),
        ("0m", "has passed"),
        ("2025-01-01T09:00", "has passed"),
        ("2026-02-30T09:00", "not a real date"),
        ("25:00", "not a real date"),
        ("999999999w", "not a real date"),
        ("2099-01-01T09:00", "10 years"),
        ("sunday 2:30", "skip 02:30"),
        ("2026-10-25T02:30", "twice"),
    ],
)
def test_a_past_or_unclear_time_gets_a_question(text, question):
    with pytest.raises(UnclearTimeError, match=question):
        read_time(text, NOW, BERLIN)


@pytest.mark.parametrize(
    ("at", "every", "expected"),
    [
        ("9:00", "day", ["03-28 09:00", "03-29 09:00", "03-30 09:00"]),
        ("2:30", "daily", ["03-28 02:30", "03-29 03:30", "03-30 02:30"]),
        ("sunday 1:00", "hour", ["03-29 01:00", "03-29 03:00", "03-29 04:00"]),
        ("2026-10-25T01:30", "1h", ["10-25 01:30", "10-25 02:30", "10-25 02:30"]),
        ("2026-10-24T02:30", "day", ["10-24 02:30", "10-25 02:30", "10-26 02:30"]),
        ("9:00", "weekday", ["03-30 09:00", "03-31 09:00", "04-01 09:00"]),
        ("9:00", "mon and thursday", ["03-30 09:00", "04-02 09:00", "04-06 09:00"]),
        ("monday 9:00", "2 weeks", ["03-30 09:00", "04-13 09:00", "04-27 09:00"]),
        ("2026-03-31T09:00", "month", ["03-31 09:00", "04-30 09:00", "05-31 09:00"]),
        ("", "30m", ["03-27 15:30", "03-27 16:00", "03-27 16:30"]),
        ("9:00", "RRULE:FREQ=DAILY;COUNT=2", ["03-28 09:00", "03-29 09:00"]),
        ("9:00", "FREQ=DAILY;UNTIL=20260329", ["03-28 09:00", "03-29 09:00"]),
        ("9:00", "FREQ=DAILY;UNTIL=20260329T065959Z", ["03-28 09:00"]),
        ("", "FREQ=DAILY;BYHOUR=9,17", ["03-27 17:00", "03-28 09:00", "03-28 17:00"]),
        ("9:00", "FREQ=MONTHLY;BYDAY=-1FR", ["04-24 09:00", "05-29 09:00", "06-26 09:00"]),
    ],
)
def test_repeats_over_changes_of_the_clocks(at, every, expected):
    assert times(at, every, 3) == expected


@pytest.mark.parametrize(
    "every",
    [
        "sometimes",
        "0d",
        "30s",
        "FREQ=SECONDLY",
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=MINUTELY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=DAILY;UNTIL=20200101",
        "FREQ=DAILY;UNTIL=20261399",
        "FREQ=DAILY\nEXDATE:20260101",
    ],
)
def test_a_rule_with_no_usable_dates_is_refused(every):
    with pytest.raises(UnclearTimeError):
        read_timing("9:00", every, NOW, BERLIN)


def test_rules_are_described_in_words():
    assert described("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR") == "every weekday"
    assert described("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,TH") == "every 2 weeks on Monday and Thursday"
    assert described("FREQ=DAILY;UNTIL=20260329T090000") == "every day until 2026-03-29"
    assert described("FREQ=MONTHLY;BYDAY=-1FR") == "every month (`BYDAY=-1FR`)"


@pytest.mark.parametrize(
    ("line", "text", "at"),
    [
        ("send the deck at=friday 9:00", "send the deck", "friday 9:00"),
        ('send the deck at="friday 9:00" every=2 weeks', "send the deck", "friday 9:00"),
        ("at=tomorrow at 9 pm send the deck", "send the deck", "tomorrow at 9 pm"),
        ("at=45m send 2 decks", "send 2 decks", "45m"),
        ('"say at=noon 9:00" at=5m', "say at=noon 9:00", "5m"),
    ],
)
def test_a_time_needs_no_quotes(line, text, at):
    found = read_arguments(line, remind.parameters)
    assert (found["text"], found["at"]) == (text, at)


ZONES = [BERLIN, *map(ZoneInfo, ["Australia/Lord_Howe", "America/Havana", "Pacific/Kiritimati"])]
PIECES = ["9", ":00", " ", "fri", "m", "d", "pm", "2026-03-29", "T02:30", "Z", "+23:59", "٣", "-"]
RULE_PARTS = [
    "INTERVAL=3",
    "BYDAY=5MO",
    "BYDAY=SU",
    "BYMONTH=2",
    "BYHOUR=2",
    "COUNT=3",
    "BYSETPOS=9",
]
rules = st.builds(
    lambda frequency, parts: ";".join([f"FREQ={frequency}", *parts]),
    st.sampled_from(["HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY"]),
    st.lists(st.sampled_from(RULE_PARTS), max_size=3),
)
phrases = st.lists(st.sampled_from(PIECES), max_size=5).map("".join) | st.text(max_size=20)


@settings(max_examples=40)
@given(phrases | st.just("9:00"), rules | phrases, st.sampled_from(ZONES))
@example("0001-01-01T00:00+23:59", "", BERLIN)
def test_any_input_gives_times_that_go_forward_or_a_question(at, every, zone):
    try:
        timing = read_timing(at, every, NOW, zone)
    except InputError:
        return
    assert timing.moment > NOW - timedelta(seconds=1)
    following, passed = timing.after(timing.moment)
    assert passed >= 1
    assert following is None or following.moment > timing.moment


@pytest.mark.parametrize("text", ["1h 2 days", "10m 5 min"])
def test_a_delay_that_may_have_taken_in_the_text_is_asked_about(text):
    with pytest.raises(UnclearTimeError, match="When do you mean"):
        read_time(text, NOW, BERLIN)


def test_the_end_of_the_month_is_said_in_words():
    rule = read_timing("2026-03-31T09:00", "month", NOW, BERLIN).rule
    assert described(rule) == "every month on day 31, or the last day of a shorter month"
    assert "28,29,15" in described("FREQ=MONTHLY;BYMONTHDAY=28,29,15;BYSETPOS=-1")
