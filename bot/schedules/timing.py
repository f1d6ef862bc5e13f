"""When a schedule is next due, and when after that.

A daily or longer repeat keeps its time of day over a change of the clocks. A time that the clocks
skip comes just after the change, and one that they show twice comes only the first time.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

from bot.schedules.rules import ELAPSED, read_rule, rule_from
from bot.schedules.times import YEARS_AHEAD, UnclearTimeError, is_clock_time, read_time

_STAMP = "%Y%m%dT%H%M%S"
_GAPS_CHECKED = 100
_FAR_FUTURE = 7600
"""A multiple of 400 years, after which the calendar repeats. dateutil gives up at the year 9999."""


@dataclass(frozen=True, slots=True)
class Timing:
    """The next time of a schedule, and the rule for the later ones."""

    next_at: datetime
    """Naive if it follows the zone's clocks. Otherwise it is in UTC."""
    zone: ZoneInfo
    rule: str = ""
    """An RRULE with no COUNT, whose UNTIL is on the same clock as `next_at`. Empty for once."""

    @property
    def moment(self) -> datetime:
        """The next time, in UTC."""
        return self.next_at.replace(tzinfo=self.next_at.tzinfo or self.zone).astimezone(UTC)

    def after(self, now: datetime) -> tuple["Timing | None", int]:
        """Return the timing that follows `now`, if any, and how many times come up to `now`."""
        passed = 0
        for timing in self._all():
            if timing.moment > now:
                return timing, passed
            passed += 1
        return None, passed

    def gaps(self) -> list[timedelta]:
        """Return the gaps between the first times, as the wall clock counts them."""
        times = islice(self._all(), _GAPS_CHECKED)
        return [later.next_at - earlier.next_at for earlier, later in pairwise(times)]

    def _all(self) -> Iterator["Timing"]:
        if not self.rule:
            yield self
            return
        for moment in _occurrences(self.rule, self.next_at.replace(tzinfo=None)):
            yield replace(self, next_at=moment.replace(tzinfo=self.next_at.tzinfo))


def read_timing(at: str, every: str, now: datetime, zone: ZoneInfo, usual: str = "") -> Timing:
    """Read a first time and a repeat. `usual` is the time of day for a repeat that gives none.

    It can take a good part of a second, so run it in a thread.
    """
    if not every.strip():
        if not at.strip():
            raise UnclearTimeError("When should I remind you?")
        return Timing(read_time(at, now, zone).astimezone(UTC), zone)
    parts = read_rule(every)
    start = _start(at.strip(), parts, now, zone, usual).replace(microsecond=0)
    clock = UTC if parts["FREQ"] in ELAPSED else None
    start = start.astimezone(clock or zone).replace(tzinfo=None)
    until, count = parts.pop("UNTIL", ""), int(parts.pop("COUNT", 0))
    if parts["FREQ"] == "MONTHLY" and start.day > 28 and parts.keys() <= {"FREQ", "INTERVAL"}:
        # In a shorter month it falls on the last day. A plain rule would skip that month.
        days = ",".join(map(str, range(28, start.day + 1)))
        parts |= {"BYMONTHDAY": days, "BYSETPOS": "-1"}
    first = _first(parts, start)
    if count:
        *_, last = islice(_occurrences(rule_from(parts), first), count)
        parts["UNTIL"] = last.strftime(_STAMP)
    elif until:
        last = _last(until, zone).astimezone(clock or zone).replace(tzinfo=None)
        if last < first:
            raise UnclearTimeError("That rule ends before its first time. Check its UNTIL.")
        parts["UNTIL"] = last.strftime(_STAMP)
    return Timing(first.replace(tzinfo=clock), zone, rule_from(parts))


def _start(at: str, parts: dict[str, str], now: datetime, zone: ZoneInfo, usual: str) -> datetime:
    if at and not (is_clock_time(at) and "BYHOUR" in parts and "BYMINUTE" not in parts):
        return read_time(at, now, zone)
    if parts["FREQ"] in ELAPSED:
        return read_time(f"{parts.get('INTERVAL', 1)}{parts['FREQ'][0]}", now, zone)
    if "BYHOUR" in parts:
        parts.setdefault("BYMINUTE", str(read_time(at, now, zone).minute if at else 0))
        return (now + timedelta(minutes=1)).replace(second=0)
    if not usual:
        raise UnclearTimeError("At what time of day? Give one such as 9:00.")
    return read_time(usual, now, zone)


def _first(parts: dict[str, str], start: datetime) -> datetime:
    """Search from a far year, so that a rule with no dates, such as 30 February, fails fast."""
    far = start.replace(year=start.year + _FAR_FUTURE)
    first = next(_occurrences(rule_from(parts), far), None)
    if first is None or first.year > far.year + YEARS_AHEAD:
        raise UnclearTimeError("No date fits that rule. How often did you mean?")
    return first.replace(year=first.year - _FAR_FUTURE)


def _last(until: str, zone: ZoneInfo) -> datetime:
    try:
        last = datetime.fromisoformat(until)
    except ValueError:
        raise UnclearTimeError("That rule's UNTIL is not a real date.") from None
    last = last if "T" in until else datetime.combine(last, time(23, 59, 59))
    return last.replace(tzinfo=last.tzinfo or zone)


def _occurrences(rule: str, start: datetime) -> Iterator[datetime]:
    from dateutil.rrule import rrulestr

    return iter(rrulestr(rule, dtstart=start))
