"""Sends replies to a Discord message."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

import discord

from adapters.delivery.pacing import snapshots
from adapters.discord.controls import detached_view, pages
from adapters.discord.errors import REQUEST_ERRORS, as_delivery_error
from adapters.discord.history import DiscordReader
from adapters.discord.markup import messages
from adapters.discord.parts import ClientParts
from adapters.discord.places import own_rights, why_cannot_write
from bot.answers import Answer
from bot.events import Delivered, DeliveryError, Post

TYPING_SECONDS = 8  # The typing indicator lasts ten seconds.
COLLECT = "collect:"
DMS_CLOSED = "I have a private note for you, but I can't send you a DM. Only you can open it."


class DiscordResponder:
    """Answers where the message was written. Discord opens no threads, so `thread` is unused."""

    def __init__(self, message: discord.Message, parts: ClientParts) -> None:
        self._message = message
        self._channel = message.channel
        self._parts = parts
        self.reader = DiscordReader(parts, message.author, message.channel, before=message)

    async def earlier(self, limit: int) -> Sequence[Post]:
        return await self.reader.earlier(self._message, limit)

    async def deliver(self, thread: str, pieces: AsyncIterator[str]) -> Delivered:
        """Show the typing indicator until the first words, then edit the reply as it grows."""
        posted: list[tuple[discord.Message, str]] = []
        await self._type()
        typing = asyncio.create_task(self._keep_typing())
        try:
            async with aclosing(snapshots(pieces, self._parts.throttle, self._channel.id)) as texts:
                async for text in texts:
                    typing.cancel()
                    with as_delivery_error():
                        await self._show(messages(text), posted)
        finally:
            typing.cancel()
        ids = tuple(str(message.id) for message, _ in posted)
        return Delivered(ids, posted[0][0].jump_url if posted else "")

    async def say(self, thread: str, answer: Answer) -> None:
        await self._post(pages(answer))
        await self._announce(answer)

    async def whisper(self, answer: Answer) -> None:
        """Send a DM, since only an interaction can be answered privately in a server."""
        if isinstance(self._channel, discord.DMChannel):
            await self._post(pages(answer))
        elif not self._message.author.bot:
            with as_delivery_error():
                await self._send_dm(answer)
        await self._announce(answer)

    async def _send_dm(self, answer: Answer) -> None:
        author = self._message.author
        headed = replace(answer, text=f"-# About {self._message.jump_url}\n{answer.text}")
        try:
            # A button runs its command in the DM, not in the place that it is about.
            for page in pages(headed, controls=answer.works_anywhere):
                await author.send(**page)
        except REQUEST_ERRORS:
            if answer.public:
                raise
            await answer.undelivered()  # The button may never be pressed.
            unannounced = replace(answer, announcement="")
            self._parts.whispers.put((author.id, self._message.id), unannounced)
            button: discord.ui.Button[discord.ui.View]
            button = discord.ui.Button(label="Open", custom_id=f"{COLLECT}{self._message.id}")
            await self._post([{"content": DMS_CLOSED, "view": detached_view(button)}])

    async def _announce(self, answer: Answer) -> None:
        await self._post([{"content": content} for content in messages(answer.announcement)])

    async def _post(self, sends: list[dict[str, Any]]) -> None:
        for number, page in enumerate(sends):
            if reason := why_cannot_write(self._channel):
                raise DeliveryError(reason)
            with as_delivery_error():
                await self._send(page, as_reply=number == 0)

    async def _show(self, contents: list[str], posted: list[tuple[discord.Message, str]]) -> None:
        shown = [content for _, content in posted]
        stale = [at for at, content in enumerate(contents) if shown[at : at + 1] != [content]]
        for at in stale:
            if at != stale[0]:  # `snapshots` already waited for the first turn.
                await self._parts.throttle.turn(self._channel.id)
            if at < len(posted):
                edited = await posted[at][0].edit(content=contents[at], suppress=True)
                posted[at] = edited, contents[at]
            else:
                # No previews: a prompt injection could put a secret in a link that Discord fetches.
                page = {"content": contents[at], "suppress_embeds": True}
                posted.append((await self._send(page, as_reply=at == 0), contents[at]))
        while len(posted) > len(contents):  # A table can take less room once it is whole.
            await posted.pop()[0].delete()

    async def _send(self, page: dict[str, Any], *, as_reply: bool) -> discord.Message:
        if as_reply and own_rights(self._channel).read_message_history:
            page = page | {"reference": self._message.to_reference(fail_if_not_exists=False)}
        return await self._channel.send(**page)

    async def _type(self) -> None:
        with suppress(*REQUEST_ERRORS):
            await self._channel.typing()

    async def _keep_typing(self) -> None:
        while True:
            await asyncio.sleep(TYPING_SECONDS)
            await self._type()
