"""An API space's set-aside messages, which the caller names by channel and its own id."""

from collections.abc import Iterable

from bot.errors import NotFoundError
from bot.memory.deletion import Forgotten
from bot.operations.api_forget import forget_message
from bot.operations.api_space import ApiSpace
from bot.records import Message
from bot.store import messages, places, set_aside


async def channels_of(tenant: ApiSpace, found: Iterable[Message]) -> dict[int, str]:
    """Return the caller's names for these messages' channels, by id."""
    async with tenant.core.database.read() as session:
        channels = await places.channels(session, {message.channel_id for message in found})
    return {channel.id: channel.key for channel in channels.values()}


async def release_message(tenant: ApiSpace, channel: str, post_id: str) -> None:
    await tenant.core.forgetting.release([await _require_set_aside(tenant, channel, post_id)])


async def delete_set_aside(tenant: ApiSpace, channel: str, post_id: str) -> Forgotten:
    await _require_set_aside(tenant, channel, post_id)
    return await forget_message(tenant, channel, post_id)


async def _require_set_aside(tenant: ApiSpace, channel: str, post_id: str) -> Message:
    channel_id = (await tenant.require_channel(channel)).channel.id
    async with tenant.core.database.read() as session:
        for message in (await messages.posted_as(session, channel_id, {post_id})).values():
            holds = (await set_aside.holds_on(session, [message.ref])).get(message.ref, ())
            if any(hold.root_id == message.id for hold in holds):
                return message
    raise NotFoundError("No set-aside message has that id. GET /v1/set-aside lists them.")
