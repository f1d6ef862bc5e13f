"""The routes of chatmemory, so that its client works with only its URL changed."""

import json
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Header, Path, Query, Request
from pydantic import BeforeValidator, Field, JsonValue, field_validator

from adapters.api.access import ChatmemoryRoute, InApiSpace, state_of
from adapters.api.errors import Failure
from adapters.api.shapes import BATCH_LIMIT, BEARER, FAILURES, Id, Result, Text
from bot.chatmemory.users import User
from bot.chatmemory.values import ROLES, Days
from bot.records import Kind

ENTITIES_LIMIT = 1000
ENTITY_CHARACTERS = 200_000
DAYS_LIMIT = 3660
WRONG_KEY: dict[str, Any] = {
    "model": Literal["Invalid encryption key"] | Failure,
    "description": "Bad Request",
}

router = APIRouter(
    tags=["chatmemory"],
    route_class=ChatmemoryRoute,
    dependencies=[BEARER],
    responses=FAILURES | {400: WRONG_KEY},
)


def _day(text: object) -> date | None:
    try:
        return None if text in (None, "") else date.fromisoformat(str(text))
    except ValueError:
        raise ValueError("write it as 2023-05-08") from None


Day = Annotated[date | None, BeforeValidator(_day)]


class HistoryMessage(Result):
    """One message."""

    role: str = Field(examples=["user"])
    """Roles other than `user` and `assistant` are dropped."""
    content: Text | None = Field(None, examples=["I keep bees."])


class Histories(Result):
    """Stored messages."""

    messages: list[HistoryMessage]


class NewHistories(Result):
    """Messages to add."""

    messages: list[HistoryMessage] = Field(max_length=10 * BATCH_LIMIT)


class Span(Result):
    """A range of days."""

    target_date: Day = Field(None, examples=["2023-05-08"])
    """The last day, in UTC. By default, today."""
    days: int = Field(1, ge=1, le=DAYS_LIMIT)


class SpanOrEntities(Span):
    """Days to extract from, or entities to store."""

    entities: dict[str, JsonValue] | None = Field(
        None, max_length=ENTITIES_LIMIT, examples=[{"hobby": "bees", "age": 28}]
    )
    """If given, these replace all that are stored, and nothing is extracted."""

    @field_validator("entities")
    @classmethod
    def _within_limit(cls, entities: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        if len(json.dumps(entities, ensure_ascii=False, allow_nan=False)) > ENTITY_CHARACTERS:
            raise ValueError(f"the limit is {ENTITY_CHARACTERS:,} characters in total")
        return entities


class Archive(Result):
    """One day's summary."""

    date: date
    archive: str = Field(examples=["Ana said that she keeps bees."])


class Archives(Result):
    """Daily summaries."""

    archives: list[Archive]


class Entities(Result):
    """Facts about a user."""

    entities: dict[str, Any] = Field(examples=[{"hobby": "bees", "age": 28}])


class Done(Result):
    """A confirmation."""

    message: str = Field(examples=["Done."])


async def _user(
    request: Request,
    tenant: InApiSpace,
    user_id: Annotated[Id, Path(examples=["ana"])],
    encryption_key: Annotated[
        str, Header(max_length=1024, description="Encrypts and decrypts the stored data.")
    ] = "",
) -> User:
    return User(tenant, state_of(request).seals, user_id, _key_from(encryption_key))


def _key_from(header: str) -> bytes:
    """Clients send an accented key as UTF-8 or as Latin-1, and both must give the same key."""
    try:
        return header.encode("latin-1").decode().encode()
    except UnicodeError:
        return header.encode()


async def _days(
    since: Annotated[Day, Query(description="The first day, in UTC.")] = None,
    until: Annotated[Day, Query(description="The last day, in UTC.")] = None,
) -> Days:
    return Days(since or date.min, until or date.max)


AsUser = Annotated[User, Depends(_user)]
InDays = Annotated[Days, Depends(_days)]


@router.post("/histories/{user_id}")
async def add_histories(user: AsUser, body: NewHistories) -> Done:
    """Add messages, as of now."""
    await user.add_histories([(ROLES[m.role], m.content) for m in body.messages if m.role in ROLES])
    return Done(message="The histories are stored.")


@router.get("/histories/{user_id}")
async def get_histories(user: AsUser, days: InDays) -> Histories:
    """Return messages, in order."""
    found = await user.histories(days)
    return Histories(messages=[HistoryMessage(role=m.role, content=m.content) for m in found])


@router.post("/archives/{user_id}")
async def archive_histories(user: AsUser, body: Span | None = None) -> Done:
    """Summarise each day that has messages."""
    await user.archive(_span(user, body))
    return Done(message="The histories are archived.")


@router.get("/archives/{user_id}")
async def get_archives(user: AsUser, days: InDays) -> Archives:
    """Return the last five days' summaries, newest first."""
    found = await user.archives(days)
    return Archives(archives=[Archive(date=day, archive=text) for day, text in found])


@router.post("/entities/{user_id}")
async def set_entities(user: AsUser, body: SpanOrEntities | None = None) -> Done:
    """Extract entities from the days' messages and merge them by key, or replace them all."""
    if body and body.entities is not None:
        await user.replace_entities(body.entities)
    else:
        await user.extract_entities(_span(user, body))
    return Done(message="The entities are stored.")


@router.get("/entities/{user_id}")
async def get_entities(user: AsUser) -> Entities:
    """Return the user's entities."""
    return Entities(entities=await user.entities())


@router.delete("/histories/{user_id}")
async def delete_histories(user: AsUser) -> Done:
    """Delete the messages. Archives and entities stay."""
    await user.delete([Kind.MESSAGE])
    return Done(message="The histories are deleted.")


@router.delete("/archives/{user_id}")
async def delete_archives(user: AsUser) -> Done:
    """Delete the archives."""
    await user.delete([Kind.SUMMARY])
    return Done(message="The archives are deleted.")


@router.delete("/entities/{user_id}")
async def delete_entities(user: AsUser) -> Done:
    """Delete the entities."""
    await user.delete([Kind.FACT])
    return Done(message="The entities are deleted.")


@router.delete("/all/{user_id}")
async def delete_all(user: AsUser) -> Done:
    """Delete the messages, the archives and the entities."""
    await user.delete(list(Kind))
    return Done(message="The histories, archives and entities are deleted.")


def _span(user: User, body: Span | None) -> Days:
    span = body or Span()
    return Days.ending(span.target_date or user.tenant.now.date(), span.days)
