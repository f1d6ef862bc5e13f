"""The checked field types that the formats share."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, StringConstraints

from bot.text.cleaning import storable

_YEARS = range(1970, 2200)


def _plausible(time: datetime) -> datetime:
    if time.year not in _YEARS:
        raise ValueError("not a plausible time")
    return time if time.tzinfo else time.replace(tzinfo=UTC)


Time = Annotated[datetime, AfterValidator(_plausible)]
"""ISO 8601, or seconds or milliseconds since 1970."""
Id = Annotated[str, StringConstraints(pattern=r"^[^\x00]{1,200}$")]
Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
Link = Annotated[Text, AfterValidator(lambda link: storable(link)[:2000])]


class Record(BaseModel, coerce_numbers_to_str=True):
    """An object in an export. Unknown fields are ignored."""
