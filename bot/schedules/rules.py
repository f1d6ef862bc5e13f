"""Reads how something repeats, as an RRULE of RFC 5545, and describes it."""

import re
from collections.abc import Mapping

from bot.schedules.times import WEEKDAYS, UnclearTimeError, weekday_named
from bot.text.cleaning import listed

UNITS = {
    "MINUTELY": "minute",
    "HOURLY": "hour",
    "DAILY": "day",
    "WEEKLY": "week",
    "MONTHLY": "month",
    "YEARLY": "year",
}
ELAPSED = frozenset({"MINUTELY", "HOURLY"})
"""These count the time that passes. The others follow the local time of day."""
EXAMPLES = "Try day, weekday, monday, 2 weeks, month or 4h."

_MONTH_ENDS = ("28,29", "28,29,30", "28,29,30,31")
_DAYS = tuple(day[:2].upper() for day in WEEKDAYS)
_WORKDAYS = ",".join(_DAYS[:5])
_NAMED = {
    "daily": "day",
    "hourly": "hour",
    "weekly": "week",
    "monthly": "month",
    "yearly": "year",
    "weekday": "mon tue wed thu fri",
    "weekdays": "mon tue wed thu fri",
    "weekend": "sat sun",
    "weekends": "sat sun",
    "hr": "hour",
}
_INTERVAL = re.compile(r"(?:([0-9]{1,3}) ?)?([a-z]+?)s?")
_DAY = "|".join(_DAYS)
_LISTS = {
    "BYDAY": rf"(?:[+-]?[1-5])?(?:{_DAY})",
    "BYMONTHDAY": r"-?(?:[1-9]|[12][0-9]|3[01])",
    "BYMONTH": r"[1-9]|1[0-2]",
    "BYHOUR": r"[01]?[0-9]|2[0-3]",
    "BYMINUTE": r"[0-5]?[0-9]",
    "BYSETPOS": r"-?[1-9][0-9]?",
}
_VALUES = {name: rf"(?:{value})(?:,(?:{value})){{0,30}}" for name, value in _LISTS.items()} | {
    "FREQ": "|".join(UNITS),
    "INTERVAL": r"[1-9][0-9]{0,2}",
    "COUNT": r"[1-9][0-9]{0,2}",
    "UNTIL": r"2[0-9]{7}(?:T[0-9]{6}Z?)?",
    "WKST": _DAY,
}


def read_rule(text: str) -> dict[str, str]:
    """Return the parts of an RRULE, given as one or as words such as "2 weeks" or "mon,thu"."""
    words = " ".join(text.lower().split())[:200].removeprefix("every ")
    if "=" in words:
        return _checked(parts_of(words.upper().removeprefix("RRULE:").strip("; ")))
    words = _NAMED.get(words, words)
    days = {weekday_named(word) for word in re.split(r"[, ]+(?:and )?", words)}
    if None not in days:
        return {"FREQ": "WEEKLY", "BYDAY": ",".join(d for n, d in enumerate(_DAYS) if n in days)}
    if found := _INTERVAL.fullmatch(words):
        count, unit = int(found[1] or 1), _NAMED.get(found[2], found[2])
        frequency = next((key for key, name in UNITS.items() if name.startswith(unit)), "")
        if frequency and count:
            return {"FREQ": frequency} | ({"INTERVAL": str(count)} if count > 1 else {})
    raise UnclearTimeError(f'How often is "{words[:60]}"? {EXAMPLES}')


def parts_of(rule: str) -> dict[str, str]:
    """Split an RRULE into its names and values."""
    return dict(part.partition("=")[::2] for part in rule.split(";") if part)


def rule_from(parts: Mapping[str, str]) -> str:
    """Join names and values into an RRULE."""
    return ";".join(f"{name}={value}" for name, value in parts.items())


def described(rule: str) -> str:
    """Say a rule in Markdown, as in "every 2 weeks on Monday". A rare part is shown as it is."""
    parts = parts_of(rule)
    unit, count = UNITS[parts.pop("FREQ")], parts.pop("INTERVAL", "1")
    words = f"every {unit}" if count == "1" else f"every {count} {unit}s"
    until, days = parts.pop("UNTIL", ""), parts.get("BYDAY", "").split(",")
    if set(days) <= set(_DAYS):
        names = listed([WEEKDAYS[_DAYS.index(day)].title() for day in days])
        names = "weekday" if parts.pop("BYDAY") == _WORKDAYS else names
        is_each = count == "1" and unit in ("day", "week")
        words = f"every {names}" if is_each else f"{words} on {names}"
    if parts.get("BYSETPOS") == "-1" and parts.get("BYMONTHDAY") in _MONTH_ENDS:
        del parts["BYSETPOS"]
        words += f" on day {parts.pop('BYMONTHDAY')[-2:]}, or the last day of a shorter month"
    if parts:
        words += f" (`{rule_from(parts)}`)"
    return f"{words} until {until[:4]}-{until[4:6]}-{until[6:8]}" if until else words


def _checked(parts: dict[str, str]) -> dict[str, str]:
    """Refuse the rules in which dateutil could search for minutes without finding a date."""
    for name, value in ({"FREQ": ""} | parts).items():
        if not re.fullmatch(_VALUES.get(name, "(?!)"), value):
            raise UnclearTimeError(f"I can't use that rule: check its {name[:20]}. {EXAMPLES}")
    chosen = parts.keys() & _LISTS.keys()
    if parts["FREQ"] in ELAPSED and chosen:
        raise UnclearTimeError("For certain hours or days, use FREQ=DAILY with BYHOUR and BYDAY.")
    if parts["FREQ"] in ("DAILY", "WEEKLY") and chosen & {"BYMONTHDAY", "BYSETPOS"}:
        raise UnclearTimeError("For certain days of the month, use FREQ=MONTHLY.")
    if parts.keys() >= {"COUNT", "UNTIL"}:
        raise UnclearTimeError("A rule can have COUNT or UNTIL, but not both.")
    return parts
