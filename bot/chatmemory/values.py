"""The protocol's data types: histories, archives by UTC day, and entities."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, Self

from pydantic import JsonValue

from bot.sanitize import MESSAGE_LIMIT
from bot.text.cleaning import storable
from bot.text.secrets import masked

Role = Literal["user", "assistant"]
ROLES: dict[str | None, Role] = {"user": "user", "assistant": "assistant"}
"""The roles that are stored, by the client's name for them."""
Entities = dict[str, JsonValue]


@dataclass(frozen=True, slots=True)
class History:
    """One message."""

    id: str
    role: Role
    content: str | None = field(repr=False)
    written_at: datetime


@dataclass(frozen=True, slots=True)
class Days:
    """An inclusive range of UTC days."""

    first: date = date.min
    last: date = date.max

    @classmethod
    def ending(cls, last: date, count: int) -> Self:
        return cls(date.fromordinal(max(last.toordinal() - count + 1, 1)), last)

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last

    @property
    def bounds(self) -> tuple[datetime, datetime]:
        """The start (inclusive) and the end (exclusive)."""
        day = timedelta(days=1)
        end = min(self.last, date.max - day) + day
        return datetime.combine(self.first, time(), UTC), datetime.combine(end, time(), UTC)


def noon_of(day: date) -> datetime:
    """Return an archive's timestamp. Noon UTC is on the same day in nearly every time zone."""
    return datetime.combine(day, time(12), UTC)


def fit_text(text: str) -> str:
    return masked(storable(text[:MESSAGE_LIMIT]))


def fit_entities(entities: Entities) -> Entities:
    return {fit_text(key): _fit(value) for key, value in entities.items()}


def _fit(value: JsonValue) -> JsonValue:
    match value:
        case str():
            return fit_text(value)
        case list():
            return [_fit(item) for item in value]
        case dict():
            return fit_entities(value)
    return value
