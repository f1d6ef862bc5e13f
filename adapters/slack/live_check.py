"""One real message in a Slack channel, for `wellkept doctor --live`."""

import re
from dataclasses import dataclass

from adapters.delivery.round_trip import round_trip
from adapters.slack.api import Api, open_api
from adapters.slack.auth import sign_in
from bot.config.settings import Settings
from bot.errors import InputError
from bot.status import Finding

_CHANNEL = re.compile(r"(?:https://[^/]+/archives/)?([CGD][A-Z0-9]+)(?:/.*)?")


async def check_live(settings: Settings, channel: str) -> list[Finding]:
    """Try a message in the channel with this name, id or link."""
    async with open_api(settings.slack) as api:
        await sign_in(api)
        return await round_trip("Slack", _SlackMessage(api, await _channel_id(api, channel)))


async def _channel_id(api: Api, channel: str) -> str:
    if found := _CHANNEL.fullmatch(channel):
        return found[1]
    kinds = "public_channel,private_channel"
    async for joined in api.listing("users.conversations", "channels", types=kinds, limit=200):
        if joined.get("name") == channel.removeprefix("#"):
            return str(joined["id"])
    raise InputError("The bot is in no channel of that name. Add it to the channel with /invite.")


@dataclass(slots=True)
class _SlackMessage:
    api: Api
    channel: str
    ts: str = ""

    async def post(self, text: str) -> None:
        posted = await self.api.call("chat.postMessage", channel=self.channel, markdown_text=text)
        self.ts = posted["ts"]

    async def edit(self, text: str) -> None:
        await self.api.call("chat.update", channel=self.channel, ts=self.ts, markdown_text=text)

    async def read(self) -> str:
        page = await self.api.call(
            "conversations.history", channel=self.channel, latest=self.ts, inclusive=True, limit=1
        )
        return "".join(m.get("text", "") for m in page.get("messages", ()) if m["ts"] == self.ts)

    async def delete(self) -> None:
        await self.api.call("chat.delete", channel=self.channel, ts=self.ts)
