"""One real message in a Discord channel, for `wellkept doctor --live`. It uses only REST."""

import re
from dataclasses import dataclass

import discord

from adapters.delivery.round_trip import round_trip
from adapters.discord import application
from adapters.discord.errors import as_delivery_error
from bot.config.settings import Settings
from bot.errors import InputError
from bot.status import Finding

_CHANNEL = re.compile(r"(?:https://[^/]+/channels/[^/]+/)?([0-9]{15,20})(?:/.*)?")
_RECENT_MESSAGES = 50


async def check_live(settings: Settings, channel: str) -> list[Finding]:
    """Try a message in the channel with this id or link."""
    if not (found := _CHANNEL.fullmatch(channel)):
        raise InputError("Give the channel's id or link: right-click it, and choose Copy Link.")
    application.prepare_library(settings.discord)
    async with discord.Client(intents=discord.Intents(guilds=True)) as client:
        with as_delivery_error():
            await application.sign_in(client, settings.discord)
        message = _DiscordMessage(client.get_partial_messageable(int(found[1])))
        return await round_trip("Discord", message)


@dataclass(slots=True)
class _DiscordMessage:
    channel: discord.PartialMessageable
    id: int = 0

    async def post(self, text: str) -> None:
        with as_delivery_error():
            sent = await self.channel.send(text, allowed_mentions=discord.AllowedMentions.none())
        self.id = sent.id

    async def edit(self, text: str) -> None:
        message = self.channel.get_partial_message(self.id)
        with as_delivery_error():
            await message.edit(content=text, allowed_mentions=discord.AllowedMentions.none())

    async def read(self) -> str:
        with as_delivery_error():
            recent = self.channel.history(limit=_RECENT_MESSAGES)
            return "".join([message.content async for message in recent if message.id == self.id])

    async def delete(self) -> None:
        with as_delivery_error():
            await self.channel.get_partial_message(self.id).delete()
