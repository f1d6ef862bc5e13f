"""Parses the date ranges in a query: "last Tuesday", "in May 2023", "昨日".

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

Days = tuple[date, date]
"""A first day, and the day after the last."""

_YEARS_BACK = 12
_MAX_DATES = 4


def _numbered(names: str, first: int = 0) -> dict[str, int]:
    groups = enumerate(names.split(","), first)
    return {name.replace("_", " "): number for number, group in groups for name in group.split()}


def _any_of(names: dict[str, int]) -> str:
    return "|".join(sorted(names, key=len, reverse=True))


_MONTHS = _numbered(
    """january jan enero janvier januar janeiro, february feb febrero fevrier februar fevereiro,
    march mar marzo mars marz marco, april apr abril avril, may mayo mai maio,
    june jun junio juin juni junho, july jul julio juillet juli julho, august aug agosto aout,
    september sept sep septiembre septembre setembro, october oct octubre octobre oktober outubro,
    november nov noviembre novembre novembro, december dec diciembre decembre dezember dezembro""",
    first=1,
)
_WEEKDAYS = _numbered(
    """monday lunes lundi montag понедельник 月曜日 月曜 周一 星期一 월요일,
    tuesday martes mardi dienstag вторник 火曜日 火曜 周二 星期二 화요일,
    wednesday miercoles mercredi mittwoch среду 水曜日 水曜 周三 星期三 수요일,
    thursday jueves jeudi donnerstag четверг 木曜日 木曜 周四 星期四 목요일,
    friday viernes vendredi freitag пятницу 金曜日 金曜 周五 星期五 금요일,
    saturday sabado samedi samstag субботу 土曜日 土曜 周六 星期六 토요일,
    sunday domingo dimanche sonntag воскресенье 日曜日 日曜 周日 星期天 일요일"""
)
_DAYS_BACK = _numbered(
    """earlier_today this_morning,
    yesterday last_night ayer anoche hier_soir gestern ontem ieri вчера 昨日 昨夜 昨天 昨晚 어제,
    day_before_yesterday anteayer avant-hier vorgestern позавчера 一昨日 おととい 前天 그저께"""
)
_UNIT_NAMES = ("day", "week", "month", "year")
_LAST_UNIT = _numbered(
    """last_week semana_pasada semaine_derniere letzte_woche semana_passada прошлой_неделе
    先週 上周 上星期 지난주 지난_주,
    last_month mes_pasado mois_dernier letzten_monat mes_passado прошлом_месяце 先月 上个月 지난달,
    last_year ano_pasado annee_derniere letztes_jahr ano_passado прошлом_году 去年 작년""",
    first=1,
)
_COUNTS = _numbered("a an one, two couple_of couple, three few, four, five, six, seven", first=1)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}

_MONTH = rf"(?P<month>{_any_of(_MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_THEN_YEAR = rf"(?:,? ?(?:of |de )?{_YEAR})"
_CALENDAR_FORMS = (
    rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?!\d)",
    rf"(?P<day>\d\d?)(?P<either_order>[-/.])(?P<month>\d\d?)[-/.]{_YEAR}",
    rf"(?:{_YEAR}[年년] ?)?(?P<month>\d\d?)[月월] ?(?:(?P<day>\d\d?)[日号일])?",
    rf"{_DAY}\.? ?(?:of |de )?{_MONTH}{_THEN_YEAR}?",
    rf"{_MONTH} (?:the )?{_DAY}{_THEN_YEAR}?",
    rf"{_MONTH}{_THEN_YEAR}",
    rf"(?P<season>{_any_of(_SEASONS)}){_THEN_YEAR}",
    rf"(?:in|during|of|last|early|late|mid|since|en|im|em)[ -]{_MONTH}",
    rf"(?:in|during|last|this|over)(?: the)? (?P<season>{_any_of(_SEASONS)})\b",
    rf"(?:in|during|of|en|im|em) {_YEAR}",
)
_RELATIVE_FORMS = (
    rf"(?P<days_back>{_any_of(_DAYS_BACK)})",
    rf"(?:last |上|先週の?|지난주 ?)?(?P<weekday>{_any_of(_WEEKDAYS)})",
    r"(?:last|this past|at the|over the) (?P<weekend>weekend)",
    rf"(?P<last>{_any_of(_LAST_UNIT)})",
    r"this (?P<this>week|month|year)",
    rf"(?P<count>\d\d?|{_any_of(_COUNTS)}) (?P<unit>day|week|month|year)s? ago",
)
_CALENDAR = [re.compile(rf"(?<![a-z0-9]){form}") for form in _CALENDAR_FORMS]
_RELATIVE = [re.compile(rf"(?<![a-z0-9]){form}(?![a-z])") for form in _RELATIVE_FORMS]


class Span(NamedTuple):
    """A time range, in seconds since 1970."""

    start: float
    end: float


def read_dates(folded: str, now: datetime) -> tuple[list[Span], str]:
    """Return the date ranges in folded text, in `now`'s zone, and the text without them."""
    today = now.date()
    written, rest = _extract(_CALENDAR, folded)
    relative, rest = _extract(_RELATIVE, rest)
    written += [
        parts | {"day": parts["month"], "month": parts["day"]}
        for parts in written
        if parts.get("either_order") in {"/", "-"}
    ]
    # In "the Friday before 8 May", Friday is not counted from today.
    found = [days for parts in written for days in _calendar_days(parts, today)]
    found = found or [_relative_days(parts, today) for parts in relative]
    midnight = time(tzinfo=now.tzinfo)
    return [
        Span(*(datetime.combine(day, midnight).timestamp() for day in days)) for days in found
    ], rest


def seconds_since(spans: Sequence[Span], times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return how long after the latest span each time is: negative within one, infinite before."""
    starts, ends = np.array([Span(-np.inf, -np.inf), *sorted(spans)]).T
    since: NDArray[np.float64] = (
        times - np.maximum.accumulate(ends)[np.searchsorted(starts, times, "right") - 1]
    )
    return since


def _extract(forms: list[re.Pattern[str]], text: str) -> tuple[list[dict[str, str]], str]:
    found = []
    for form in forms:
        if matches := list(form.finditer(text)):
            found += [{k: v for k, v in match.groupdict().items() if v} for match in matches]
            text = form.sub(" ", text)
    return found[:_MAX_DATES], text


def _calendar_days(parts: dict[str, str], today: date) -> Iterator[Days]:
    """A date with no year may be in any recent one."""
    recent = range(today.year - _YEARS_BACK, today.year + 1)
    for year in [int(parts["year"])] if "year" in parts else recent:
        with suppress(ValueError):  # Such as 30 February.
            yield _in_year(parts, year)


def _in_year(parts: dict[str, str], year: int) -> Days:
    if "season" in parts:
        first = date(year, _SEASONS[parts["season"]], 1)
        return first, _add_months(first, 3)
    if "month" not in parts:
        return date(year, 1, 1), date(year + 1, 1, 1)
    first = date(year, _MONTHS.get(parts["month"]) or int(parts["month"]), int(parts.get("day", 1)))
    return first, first + timedelta(1) if "day" in parts else _add_months(first, 1)


def _relative_days(parts: dict[str, str], today: date) -> Days:
    if "days_back" in parts:
        return _period("day", _DAYS_BACK[parts["days_back"]], today)
    if "weekday" in parts:
        return _period("day", (today.weekday() - _WEEKDAYS[parts["weekday"]]) % 7 or 7, today)
    if "weekend" in parts:
        monday = today - timedelta(today.weekday() - calendar.MONDAY)
        return monday - timedelta(2), monday
    if "last" in parts:
        return _period(_UNIT_NAMES[_LAST_UNIT[parts["last"]]], 1, today)
    if "this" in parts:
        return _period(parts["this"], 0, today)
    return _period(parts["unit"], _COUNTS.get(parts["count"]) or int(parts["count"]), today)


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
