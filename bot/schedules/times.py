"""Reads the time at which something should happen.

Only exact forms are read. Libraries that guess dates get them wrong without saying so, and a
reminder at the wrong time is worse than a question.
"""

import re
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from bot.errors import InputError

YEARS_AHEAD = 10
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
UNIT = r"s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?"
MORE_WORDS = rf"[0-9][0-9:]*(?:[ap]m|{UNIT})?|[ap]m|at|{UNIT}|months?|years?"
"""Matches a word that continues a time or a repeat, as in `friday 9:00` and `2 weeks`."""
EXAMPLES = "Try 45m, friday 9:00 or a date such as 2027-03-09T14:30."

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_AMOUNT = re.compile(rf"([0-9]{{1,9}}) ?({UNIT})(?![a-z]) ?")
_DELAY = re.compile(rf"(?:in )?(?:{_AMOUNT.pattern})+")
_DAY_AND_CLOCK = re.compile(
    r"(?:(?P<day>[a-z]+|[0-9]{4}-[0-9]{2}-[0-9]{2}),? (?:at )?)?"
    r"(?P<hour>[0-9]{1,2})(?::(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2}))?)? ?(?P<half>[ap]m)?"
)
_ISO_TIME = re.compile(r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}[t ][0-9]{2}.*")


class UnclearTimeError(InputError):
    """A time is in the past, or has no single meaning. The message asks for another."""


def read_time(text: str, now: datetime, zone: ZoneInfo) -> datetime:
    """Return a future moment in `zone`, given as ISO 8601, "45m", "9:00" or "friday 9:00"."""
    words = " ".join(text.lower().split())[:100]
    try:
        moment = _moment(words, now, zone).astimezone(UTC)
    except (ValueError, OverflowError):
        raise UnclearTimeError(f'"{words}" is not a real date and time. {EXAMPLES}') from None
    if moment <= now:
        raise UnclearTimeError(
            f"That time has passed: it is now {shown_time(now, zone)}. When did you mean?"
        )
    if moment.year > now.year + YEARS_AHEAD:
        raise UnclearTimeError(f"That is more than {YEARS_AHEAD} years away. When did you mean?")
    return moment.astimezone(zone)


def is_clock_time(text: str) -> bool:
    """Return whether a text gives a time of day and no day."""
    found = _DAY_AND_CLOCK.fullmatch(text.strip().lower())
    return bool(found and not found["day"])


def weekday_named(word: str) -> int | None:
    """Return the number of a day such as "fri" or "fridays". Monday is 0."""
    start = word.removesuffix("s")
    return next((n for n, day in enumerate(WEEKDAYS) if word[2:] and day.startswith(start)), None)


def shown_time(moment: datetime, zone: ZoneInfo) -> str:
    """Format a moment for a person, with seconds only if it has any."""
    local = moment.astimezone(zone)
    return f"{local:%a %Y-%m-%d %H:%M}{f':{local:%S}' if local.second else ''} ({zone})"


def _moment(words: str, now: datetime, zone: ZoneInfo) -> datetime:
    if _DELAY.fullmatch(words) and _has_falling_units(words):
        return _after_delay(words, now, zone)
    if found := _DAY_AND_CLOCK.fullmatch(words):
        return _only_moment(_local_time(found, now.astimezone(zone)), zone)
    if _ISO_TIME.fullmatch(words):
        moment = datetime.fromisoformat(words.upper())
        return moment if moment.tzinfo else _only_moment(moment, zone)
    if words in ("today", "tomorrow") or weekday_named(words) is not None:
        raise UnclearTimeError(f'At what time? Add it to the day, as in "{words} 9:00".')
    raise UnclearTimeError(f'When do you mean by "{words}"? {EXAMPLES}')


def _has_falling_units(delay: str) -> bool:
    """In "1h 2 days", the second part is more likely the start of the reminder's text."""
    sizes = [_SECONDS[unit[0]] for _, unit in _AMOUNT.findall(delay)]
    return all(first > second for first, second in pairwise(sizes))


def _after_delay(words: str, now: datetime, zone: ZoneInfo) -> datetime:
    seconds = sum(int(count) * _SECONDS[unit[0]] for count, unit in _AMOUNT.findall(words))
    # Whole days keep the time of day over a change of the clocks. Hours are elapsed time.
    is_days = seconds and all(unit[0] in "dw" for _, unit in _AMOUNT.findall(words))
    return now.astimezone(zone if is_days else UTC) + timedelta(seconds=seconds)


def _local_time(found: re.Match[str], now: datetime) -> datetime:
    day, clock, today = found["day"] or "", _clock(found), now.date()
    has_passed = clock <= now.time()
    if day[:1].isdecimal():
        return datetime.combine(date.fromisoformat(day), clock)
    if (weekday := weekday_named(day)) is not None:
        ahead = (weekday - today.weekday()) % 7 or 7 * has_passed
    elif day in ("", "today", "tomorrow"):
        ahead = int(day == "tomorrow" if day else has_passed)
    else:
        raise UnclearTimeError(f'Which day is "{day}"? {EXAMPLES}')
    return datetime.combine(today + timedelta(days=ahead), clock)


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (found["half"] == "pm")
    elif not found["minute"]:
        raise UnclearTimeError(
            f"What time is {hour}? Write it as 9:00, 21:00 or 9pm, or as a delay such as {hour}m."
        )
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0))


def _only_moment(local: datetime, zone: ZoneInfo) -> datetime:
    """Return the one moment at which a zone's clocks show a time."""
    first, second = (local.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if first.utcoffset() == second.utcoffset():
        return first
    when = f"{local:%H:%M} on {local:%Y-%m-%d} in {zone}"
    if first.timestamp() > second.timestamp():
        raise UnclearTimeError(f"The clocks go forward and skip {when}. When did you mean?")
    raise UnclearTimeError(
        f"The clocks go back and show {when} twice. "
        f"Do you mean {first.isoformat()} or {second.isoformat()}?"
    )
