"""Parses the date ranges in a query: "last Tuesday", "from March to May", "3日前".

01/02/2024 is ambiguous, so it matches both days.
"""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.recall import date_forms as forms

Days = tuple[date, date]
"""A first day, and the day after the last."""

_YEARS_BACK = 12
_MAX_DATES = 4
_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
_THIRDS = ((0, 12), (8, 22), (18, 31))  # They overlap, since "mid-May" has no exact ends.


class Span(NamedTuple):
    """A time range, in seconds since 1970."""

    start: float
    end: float


class _Mention(NamedTuple):
    """A date as it is written, and where."""

    start: int
    end: int
    parts: dict[str, str]
    is_relative: bool = False


def read_dates(folded: str, now: datetime) -> tuple[list[Span], str]:
    """Return the date ranges in folded text, in `now`'s zone, and the text without them."""
    text = forms.respelled(folded)
    mentions, rest = _mentions(text)
    midnight = time(tzinfo=now.tzinfo)
    return [
        Span(*(datetime.combine(day, midnight).timestamp() for day in days))
        for days in _ranges(mentions[:_MAX_DATES], text, now.date())
    ], rest


def with_today_as_date(search: str) -> str:
    """Make "today" count as a date, as it does when somebody types it into a search."""
    return forms.TODAY.sub(" earlier today ", search)


def seconds_since(spans: Sequence[Span], times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how long after the latest span each time is: negative within one, infinite before."""
    starts, ends = np.array([Span(-np.inf, -np.inf), *sorted(spans)]).T
    since: NDArray[np.float64] = (
        times - np.maximum.accumulate(ends)[np.searchsorted(starts, times, "right") - 1]
    )
    return since


def _mentions(text: str) -> tuple[list[_Mention], str]:
    """Return the dates in order, and the text with spaces in their place."""
    mentions: list[_Mention] = []

    def take(match: re.Match[str], start: int, *, is_relative: bool = False) -> None:
        nonlocal text
        parts = {name: value for name, value in match.groupdict().items() if value}
        text = text[:start] + " " * (match.end() - start) + text[match.end() :]
        start = match.end("lead") + 1 if "lead" in parts else start
        mentions.append(_Mention(start, match.end(), parts, is_relative))

    for form in forms.CALENDAR:
        for match in form.finditer(text):
            take(match, match.start())
    for mention in tuple(mentions):
        if bare := forms.BARE_MONTH.match(text, mention.end):
            take(bare, bare.start("date"))
    for form in forms.RELATIVE:
        for match in form.finditer(text):
            take(match, match.start(), is_relative=True)
    return sorted(mentions, key=lambda mention: mention.start), text


def _ranges(mentions: list[_Mention], text: str, today: date) -> Iterator[Days]:
    has_calendar_date = not all(mention.is_relative for mention in mentions)
    while mentions:
        first, *mentions = mentions
        before = text[: first.start]
        if mentions and _joins(before, text[first.end : mentions[0].start]):
            last, *mentions = mentions
            yield from _from_to(first, last, today)
        elif forms.SINCE_BEFORE.search(before) or forms.SINCE_AFTER.match(text, first.end):
            if starts := [start for start, _ in _readings(first, today) if start <= today]:
                yield max(starts), today + timedelta(1)
        # In "the Friday before 8 May", Friday is not counted from today.
        elif not (first.is_relative and has_calendar_date):
            yield from _readings(first, today)


def _joins(before: str, between: str) -> bool:
    """Tell whether the text between two dates makes them the ends of one span."""
    if forms.BETWEEN.search(before) and forms.AND.fullmatch(between):
        return True
    return bool(forms.RANGE.fullmatch(between))


def _from_to(first: _Mention, last: _Mention, today: date) -> Iterator[Days]:
    """Pair each reading of the first date with the nearest reading of the last."""
    # A weekday that ends a span may be today, and one that starts it is counted from its end.
    ends = _readings(last, today + timedelta("weekday" in last.parts))
    starts = _readings(first, ends[-1][0] if ends and "weekday" in first.parts else today)
    for start, _ in starts:
        end = min((end for _, end in ends if end > start), default=None)
        if end and not any(start < other < end for other, _ in starts):
            yield start, end


def _readings(mention: _Mention, today: date) -> list[Days]:
    """Return every range that a date may mean. One with no year may be in any recent year."""
    parts, readings = mention.parts, []
    if mention.is_relative:
        return [_relative_days(parts, today)]
    orders = [parts]
    if parts.get("either_order") in {"/", "-"}:
        orders.append(parts | {"day": parts["month"], "month": parts["day"]})
    recent = range(today.year - _YEARS_BACK, today.year + 1)
    for order in orders:
        for year in [int(parts["year"])] if "year" in parts else recent:
            with suppress(ValueError):  # Such as 30 February.
                readings.append(_in_year(order, year))
    return readings


def _in_year(parts: dict[str, str], year: int) -> Days:
    if "season" in parts:
        first = date(year, forms.SEASONS[parts["season"]], 1)
        return first, _add_months(first, 3)
    if "month" not in parts:
        return date(year, 1, 1), date(year + 1, 1, 1)
    month = forms.MONTHS.get(parts["month"]) or _number(parts["month"])
    first = date(year, month, int(parts.get("day", 1)))
    if "day" in parts:
        last = first.replace(day=int(parts.get("last_day", first.day)))
        return first, max(first, last) + timedelta(1)
    start, end = _THIRDS[forms.THIRDS[parts["third"]]] if "third" in parts else (0, 31)
    return first + timedelta(start), min(first + timedelta(end), _add_months(first, 1))


def _relative_days(parts: dict[str, str], today: date) -> Days:
    if "days_back" in parts:
        return _period("day", forms.DAYS_BACK[parts["days_back"]], today)
    if "weekday" in parts:
        return _period("day", (today.weekday() - forms.WEEKDAYS[parts["weekday"]]) % 7 or 7, today)
    if "weekend" in parts:
        monday = today - timedelta(today.weekday() - calendar.MONDAY)
        return monday - timedelta(2), monday
    if "last" in parts:
        return _period(forms.UNIT_NAMES[forms.LAST_UNIT[parts["last"]]], 1, today)
    if "this" in parts:
        return _period(parts["this"], 0, today)
    unit, count = forms.UNIT_NAMES[forms.UNITS[parts["unit"]]], _number(parts.get("count", "1"))
    if "rolling" in parts:
        return today - timedelta(count * _DAYS_IN[unit]), today + timedelta(1)
    return _period(unit, count, today)


def _number(written: str) -> int:
    return forms.NUMBERS.get(written) or int(written)


def _period(unit: str, back: int, today: date) -> Days:
    """Return the day, week, month or year that is `back` units before the current one."""
    if unit == "day":
        return today - timedelta(back), today - timedelta(back - 1)
    if unit == "week":
        monday = today - timedelta(today.weekday() + 7 * back)
        return monday, monday + timedelta(7)
    if unit == "month":
        return _add_months(today, -back), _add_months(today, 1 - back)
    return date(today.year - back, 1, 1), date(today.year - back + 1, 1, 1)


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, 1)
