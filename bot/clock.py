"""The injectable clock, and time zone lookup."""

from collections.abc import Callable
from datetime import UTC, datetime
from difflib import get_close_matches
from zoneinfo import ZoneInfo, available_timezones

from bot.errors import InputError

Clock = Callable[[], datetime]


def system_clock() -> datetime:
    return datetime.now(UTC)


def zone_named(text: str) -> str:
    """Return the IANA name for text such as "europe/lisbon" or "New York"."""
    names = sorted(available_timezones(), reverse=True)
    known = {name.rpartition("/")[2].casefold(): name for name in names}
    known |= {name.casefold(): name for name in names}
    wanted = text.strip().replace(" ", "_").casefold()[:64]
    if wanted in known:
        return known[wanted]
    nearest = get_close_matches(wanted, known, n=1)
    example = known[nearest[0]] if nearest else "Europe/Lisbon"
    raise InputError(f'"{text[:64]}" is not a time zone. Use a name such as {example}.')


def zone_setting(text: str) -> str:
    """Return the zone to store for user input. "default" clears it."""
    return "" if text.lower() == "default" else zone_named(text)


def first_zone(*names: str) -> ZoneInfo:
    """Return the first valid zone, or UTC."""
    for name in filter(None, names):
        try:
            return ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            continue
    return ZoneInfo("UTC")
