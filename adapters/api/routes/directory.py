"""The channels and the people of a space."""

from typing import Annotated, Any, Literal, Self

from fastapi import Path
from pydantic import Field

from adapters.api import shapes
from adapters.api.access import InApiSpace
from adapters.api.shapes import Body, ChannelName, Id, InListing, Paged, Removed, Result
from bot.events import Visibility
from bot.operations.api_forget import erase_person, export_person, forget_channel
from bot.records import Channel

router = shapes.v1_router("Channels and people")

PersonId = Annotated[Id, Path(description="Their `person`, or else `author`.", examples=["Ana"])]

EXPORT_EXAMPLE = {
    "name": "Ana",
    "facts": [{"id": "f2", "channel": "kitchen", "key": "hobby", "text": "bees"}],
    "notes": [],
    "summaries": [],
    "decisions": [],
    "messages": [{"id": "m1", "channel": "kitchen", "text": "I keep bees."}],
    "replies": [],
}


class ChannelChanges(Body):
    """The settings to change."""

    visibility: Literal["private", "public"] | None = Field(None, examples=["public"])
    """New messages in a public channel are visible to all the space's channels."""
    persona: Id | None = Field(None, examples=["default"])


class StoredChannel(Result):
    """A channel."""

    name: str = Field(examples=["kitchen"])
    visibility: Literal["private", "public"]
    persona: str = Field(examples=["default"])

    @classmethod
    def of(cls, channel: Channel) -> Self:
        visibility: Literal["private", "public"]
        visibility = "public" if channel.visibility is Visibility.PUBLIC else "private"
        return cls(name=channel.key, visibility=visibility, persona=channel.persona or "default")


class StoredPerson(Result):
    """A person."""

    id: str = Field(examples=["Ana"])
    name: str = Field(examples=["Ana"])


@router.get("/channels")
async def list_channels(listing: InListing) -> Paged[StoredChannel]:
    """List the space's channels."""
    return shapes.paged(await listing.channels(), StoredChannel.of)


@router.patch("/channels/{channel}")
async def change_channel(
    tenant: InApiSpace, channel: ChannelName, body: ChannelChanges
) -> StoredChannel:
    """Change a channel, or create it. A change ends its conversation."""
    visibility = Visibility(body.visibility) if body.visibility else None
    return StoredChannel.of((await tenant.configure(channel, visibility, body.persona)).channel)


@router.delete("/channels/{channel}")
async def delete_channel(tenant: InApiSpace, channel: ChannelName) -> Removed:
    """Forget a channel, and all that was learned in it."""
    return Removed.of(await forget_channel(tenant, channel))


@router.get("/people")
async def list_people(listing: InListing) -> Paged[StoredPerson]:
    """List the space's people."""
    return shapes.paged(await listing.people(), lambda row: StoredPerson(id=row.key, name=row.name))


@router.get(
    "/people/{person:path}/export",
    responses={200: {"content": {"application/json": {"example": EXPORT_EXAMPLE}}}},
)
async def export(tenant: InApiSpace, person: PersonId) -> dict[str, Any]:
    """Return a person's messages, the replies to them, and their facts, notes and summaries."""
    return await export_person(tenant, person)


@router.delete("/people/{person:path}")
async def erase(tenant: InApiSpace, person: PersonId) -> Removed:
    """Erase a person's messages and memories in every channel."""
    return Removed.of(await erase_person(tenant, person))
