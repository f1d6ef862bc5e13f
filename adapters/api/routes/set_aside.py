"""Messages that forgetting has set aside: still stored, but in no context, search or summary."""

from typing import Annotated

from fastapi import Path
from pydantic import Field

from adapters.api import shapes
from adapters.api.access import InApiSpace
from adapters.api.routes.history import StoredMessage
from adapters.api.shapes import ChannelName, Id, InListing, Paged, Removed
from bot.operations.api_set_aside import channels_of, delete_set_aside, release_message
from bot.records import Message

router = shapes.v1_router("Set aside")

MessageId = Annotated[Id, Path(examples=["m1"])]


class SetAsideMessage(StoredMessage):
    """A message that may say something that was forgotten."""

    channel: str = Field(examples=["kitchen"])


@router.get("/set-aside")
async def list_set_aside(listing: InListing) -> Paged[SetAsideMessage]:
    """List the space's set-aside messages. Their replies are not listed, and follow them."""
    page = await listing.set_aside()
    channels = await channels_of(listing.tenant, page.entries)

    def show(message: Message) -> SetAsideMessage:
        stored = StoredMessage.of(message, set_aside=True)
        return SetAsideMessage(**dict(stored), channel=channels[message.channel_id])

    return shapes.paged(page, show)


@router.post("/channels/{channel}/set-aside/{message:path}/release", status_code=204)
async def release_set_aside(tenant: InApiSpace, channel: ChannelName, message: MessageId) -> None:
    """Use a set-aside message again, with its reply."""
    await release_message(tenant, channel, message)


@router.delete("/channels/{channel}/set-aside/{message:path}", name="delete_set_aside")
async def delete(tenant: InApiSpace, channel: ChannelName, message: MessageId) -> Removed:
    """Forget a message, with its reply, but only if it is set aside."""
    return Removed.of(await delete_set_aside(tenant, channel, message))
