"""Storing, searching and archiving messages."""

from datetime import datetime
from typing import Annotated, Literal, Self
from uuid import uuid4

from fastapi import Path
from pydantic import ConfigDict, Field, JsonValue, StrictBool

from adapters.api import shapes
from adapters.api.access import ONLY_READS, InApiSpace
from adapters.api.shapes import Body, ChannelName, Id, InListing, Paged, Removed, Result, Text
from bot.errors import FieldError
from bot.events import Post
from bot.operations.api_documents import FoundPassage, search_passages
from bot.operations.api_forget import forget_message
from bot.operations.api_history import add_history, archive_now
from bot.operations.api_memory import Found, recall_in
from bot.operations.api_space import ApiSpace
from bot.records import Kind, Message, Ref

router = shapes.v1_router("History")

ARCHIVE_WAIT_SECONDS = 120
_KIND_LETTERS = "".join(sorted(kind[0] for kind in Kind))
MemoryId = Annotated[str, Field(pattern=rf"^[{_KIND_LETTERS}][0-9]{{1,15}}$")]
_EXAMPLE_MESSAGES: JsonValue = [
    {"id": "m1", "author": "Ana", "text": "I keep bees."},
    {"id": "m2", "role": "assistant", "text": "How many hives?"},
]


class NewMessage(Body):
    """A message to store."""

    id: Id = Field(default_factory=lambda: uuid4().hex)
    """Your id, unique in the channel. A known id is skipped."""
    role: Literal["user", "assistant"] = "user"
    """`assistant` is your bot. No facts are taken from its messages."""
    author: Id | None = None
    """The writer's name. Optional for the assistant."""
    person: Id | None = None
    """Your stable id for the writer, if names can change or clash. By default, `author`."""
    text: Text
    time: shapes.Time | None = None
    """When it was written: by default now, and in UTC unless it has an offset."""
    used: list[MemoryId] = Field([], max_length=shapes.BATCH_LIMIT)
    """For a reply, its context's `used`. Forgetting then cuts what the reply repeats."""


class NewMessages(Body):
    """A batch of messages."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"messages": _EXAMPLE_MESSAGES}]})

    messages: list[NewMessage] = Field(max_length=shapes.BATCH_LIMIT)
    archive: StrictBool = True
    """False skips summaries and facts, so that no model is called."""


class Added(Result):
    """How many messages were stored."""

    added: int = Field(examples=[2])
    skipped: int = Field(examples=[0])
    """Ids that were already stored or forgotten."""


class StoredMessage(Result):
    """A stored message."""

    id: str = Field(examples=["m1"])
    role: Literal["user", "assistant"]
    author: str = Field(examples=["Ana"])
    text: str = Field(examples=["I keep bees."])
    time: datetime
    set_aside: bool = False
    """It may say something that was forgotten. Keep it out of your own prompts."""

    @classmethod
    def of(cls, message: Message, *, set_aside: bool = False) -> Self:
        return cls(
            id=message.post_id,
            role="user" if message.person_id else "assistant",
            author=message.author,
            text=message.text,
            time=message.sent_at,
            set_aside=set_aside,
        )


class Search(Body):
    """A search query."""

    query: Text = Field(examples=["What animals does Ana have?"])
    limit: int = Field(10, ge=1, le=shapes.BATCH_LIMIT)
    person: Id | None = Field(None, examples=["Ana"])
    """Who is asking: whom "I" means, and whose own notes are searched too."""


class Match(Result):
    """One search result."""

    kind: Kind = Field(examples=["message"])
    id: str = Field(examples=["m1"])
    """Yours for a message, and Wellkept's for a summary or a note."""
    author: str = Field(examples=["Ana"])
    """Empty except for a message."""
    text: str = Field(examples=["I keep bees."])
    time: datetime
    score: float = Field(examples=[1.7])
    """Comparable only within one response."""
    channel: str | None = None
    """Set only for a result from another, public channel."""

    @classmethod
    def of(cls, found: Found) -> Self:
        item = found.item
        return cls(
            kind=item.ref.kind,
            id=item.post_id if isinstance(item, Message) else str(item.ref),
            author=item.author if isinstance(item, Message) else "",
            text=item.text,
            time=item.written_at,
            score=found.score,
            channel=found.elsewhere,
        )


class Passage(Result):
    """A part of a document."""

    id: str = Field(examples=["p5"])
    document: str = Field(examples=["bees.md"])
    label: str = Field(examples=["Feeding"])
    """Its page, heading, rows or lines. Empty if there is none."""
    text: str = Field(examples=["Feed bees in March."])
    score: float = Field(examples=[1.1])
    """Comparable only with the other passages of one response."""

    @classmethod
    def of(cls, found: FoundPassage) -> Self:
        item, label, score = found
        return cls(id=str(item.ref), document=item.title, label=label, text=item.text, score=score)


class Matches(Result):
    """Search results, best first."""

    results: list[Match]
    passages: list[Passage] = Field([], examples=[[]], exclude_if=lambda found: not found)
    """Up to `limit` parts of documents, and at most 24. Left out if none matches."""


class Archived(Result):
    """Conversation counts."""

    archived: int = Field(examples=[1])
    """Archived during the call."""
    pending: int = Field(examples=[0])
    """Still waiting after two minutes. They are archived later."""


@router.post("/channels/{channel}/messages")
async def add_messages(tenant: InApiSpace, channel: ChannelName, body: NewMessages) -> Added:
    """Store up to 1,000 messages, all or none. They are searchable when the call returns."""
    _check(body.messages)
    now = tenant.now
    posts = [_post(tenant, message, now) for message in body.messages]
    used = {row.id: [*filter(None, map(Ref.parse, row.used))] for row in body.messages}
    added = await add_history(tenant, channel, posts, archivable=body.archive, used=used)
    return Added(added=len(added), skipped=len(posts) - len(added))


@router.get("/channels/{channel}/messages")
async def list_messages(listing: InListing, channel: ChannelName) -> Paged[StoredMessage]:
    """List a channel's messages, in the order in which they were stored."""
    page = await listing.messages(channel)
    held = await listing.set_aside_among(page.entries)
    return shapes.paged(page, lambda row: StoredMessage.of(row, set_aside=row.ref in held))


@router.delete("/channels/{channel}/messages/{message:path}")
async def delete_message(
    tenant: InApiSpace, channel: ChannelName, message: Annotated[Id, Path(examples=["m1"])]
) -> Removed:
    """Forget a message, the reply to it, and everything derived from it."""
    return Removed.of(await forget_message(tenant, channel, message))


@router.post(
    "/channels/{channel}/recall", openapi_extra=ONLY_READS, response_model_exclude_none=True
)
async def recall(tenant: InApiSpace, channel: ChannelName, body: Search) -> Matches:
    """Search what is visible to this channel, with no score cut-off. No model is called."""
    found = await recall_in(tenant, channel, body.query, body.limit, body.person or "")
    passages = await search_passages(tenant, channel, body.query, body.limit)
    return Matches(results=list(map(Match.of, found)), passages=list(map(Passage.of, passages)))


@router.post("/channels/{channel}/archive")
async def archive(tenant: InApiSpace, channel: ChannelName) -> Archived:
    """End the conversation now, and wait for its summary and its facts."""
    return Archived(**(await archive_now(tenant, channel, ARCHIVE_WAIT_SECONDS))._asdict())


def _check(messages: list[NewMessage]) -> None:
    first: dict[str, NewMessage] = {}
    for at, message in enumerate(messages):
        if message.role == "user" and not message.author:
            raise FieldError(f"messages.{at}.author", "a user's message needs one")
        if first.setdefault(message.id, message) != message:
            raise FieldError(f"messages.{at}.id", "another message in this batch has the same id")


def _post(tenant: ApiSpace, message: NewMessage, now: datetime) -> Post:
    name = message.author or ""
    is_user = message.role == "user"
    author = tenant.speaker(message.person or name, name) if is_user else tenant.bot(name)
    return Post(message.id, author, message.text, message.time or now)
