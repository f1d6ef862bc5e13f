"""The fields and shapes that several routes share."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Generic, Self, TypeVar

from fastapi import APIRouter, Depends, Path, Query, Security
from fastapi.security import HTTPBearer
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from adapters.api.access import InApiSpace, TokenRoute
from adapters.api.errors import documented
from bot.memory.deletion import Forgotten
from bot.operations.lists import Listing
from bot.operations.paging import Entry, Page
from bot.records import Kind
from bot.sanitize import MESSAGE_LIMIT
from bot.text.cleaning import storable

ID_LIMIT = 256
BATCH_LIMIT = 1000
YEARS = range(1900, 3000)
FAILURES = documented(400, 401, 403, 404, 413, 422, 429, 502, 503)
BEARER = Security(HTTPBearer(auto_error=False, scheme_name="token"))
"""Only documents the token in OpenAPI. The route class checks it."""

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")

Shown = TypeVar("Shown")


def _printable(text: str) -> str:
    if not text.strip() or _UNPRINTABLE.search(text):
        raise ValueError("it cannot be blank, or contain a line break or a control character")
    return text


def _cleaned(text: object) -> object:
    """Clean the text, so that a truncated emoji does not get a message refused."""
    return storable(text) if isinstance(text, str) else text


def _parse_time(text: object) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper() if isinstance(text, str) else "")
    except ValueError:
        raise ValueError("write it as 2023-05-08T13:56:00Z") from None
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


Cleaned = BeforeValidator(_cleaned)
Printable = AfterValidator(_printable)
Id = Annotated[str, Field(min_length=1, max_length=ID_LIMIT, coerce_numbers_to_str=True), Printable]
Text = Annotated[str, Field(max_length=MESSAGE_LIMIT), Cleaned]
Time = Annotated[datetime, BeforeValidator(_parse_time)]
ChannelName = Annotated[Id, Path(description="Any name without a slash.", examples=["kitchen"])]


class Body(BaseModel):
    """A request body. Unknown fields are refused, since they are usually typos."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Result(BaseModel):
    """A response body."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Paged(Result, Generic[Shown]):
    """One page of a list."""

    items: list[Shown]
    next: str | None = Field(examples=[None])
    """Send this as `after` for the next page. It is null on the last."""


class Cut(Result):
    """How many items lost only the sentences that repeated what was forgotten."""

    messages: int = 0
    notes: int = 0


class MessageName(Result):
    """Your names for a message and its channel."""

    channel: str = Field(examples=["kitchen"])
    id: str = Field(examples=["m7"])


class Removed(Result):
    """How much was forgotten. Backups are not touched."""

    messages: int = Field(examples=[2])
    facts: int = Field(examples=[1])
    summaries: int = Field(examples=[1])
    notes: int = Field(examples=[0])
    decisions: int = Field(default=0, examples=[1], exclude_if=lambda count: not count)
    """Left out when it is 0."""
    documents: int = Field(default=0, examples=[1], exclude_if=lambda count: not count)
    """Left out when it is 0."""
    cut: Cut = Cut()
    set_aside: list[MessageName] = []
    """Messages that may say the same. They stay stored, and unused until you release them."""

    @classmethod
    def of(cls, forgotten: Forgotten, channels: Mapping[int, str] | None = None) -> Self:
        """`channels` names the channels of the messages that were set aside."""
        counts = Counter(item.ref.kind for item in forgotten.items)
        cut = Counter(item.ref.kind for item in forgotten.cut)
        return cls(
            messages=counts[Kind.MESSAGE],
            facts=counts[Kind.FACT],
            summaries=counts[Kind.SUMMARY],
            notes=counts[Kind.NOTE],
            decisions=counts[Kind.DECISION],
            documents=counts[Kind.PASSAGE],
            cut=Cut(messages=cut[Kind.MESSAGE], notes=cut[Kind.NOTE]),
            set_aside=[
                MessageName(channel=channels[message.channel_id], id=message.post_id)
                for message in forgotten.set_aside
            ]
            if channels
            else [],
        )


def paged(page: Page[Entry], show: Callable[[Entry], Shown]) -> Paged[Shown]:
    after = None if page.next is None else str(page.next)
    return Paged(items=[show(entry) for entry in page.entries], next=after)


async def _listing(
    tenant: InApiSpace,
    after: Annotated[
        str, Query(pattern=r"^[0-9]{1,15}$", description="The `next` of the page before.")
    ] = "0",
    limit: Annotated[int, Query(ge=1, le=BATCH_LIMIT)] = 100,
) -> Listing:
    return Listing(tenant, int(after), limit)


InListing = Annotated[Listing, Depends(_listing)]


def v1_router(subject: str) -> APIRouter:
    """Return a router whose every route takes a token."""
    return APIRouter(
        prefix="/v1",
        tags=[subject],
        route_class=TokenRoute,
        dependencies=[BEARER],
        responses=FAILURES,
    )
