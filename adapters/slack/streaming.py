"""Streams a reply to Slack, as one or more messages.

Updates may be skipped near a rate limit, but the final text is always shown. It uses Slack's
streaming API, falls back to posting and editing, and uses mrkdwn if Slack rejects the Markdown.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from dataclasses import dataclass

from adapters.delivery.pacing import Throttle, snapshots
from adapters.delivery.splitting import split
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.blocks import NO_PREVIEWS, mrkdwn_parts
from adapters.slack.mrkdwn import escape_mentions, trim_partial_mention

MARKDOWN_LIMIT = 11_500
"""Slack takes 12,000, and may count some characters twice."""
_BAD_FORMAT = frozenset({"invalid_blocks", "msg_too_long", "msg_blocks_too_long"})
_RETRY_SECONDS = (0.2, 1, 4)
_CLEANUP_SECONDS = 2


@dataclass(frozen=True, slots=True)
class ReplyAddress:
    """Where a reply goes, and who it is streamed to."""

    channel: str
    thread: str
    user: str
    team: str  # The workspace of `user`.


class _Message:
    def __init__(self, api: Api, to: ReplyAddress) -> None:
        self._api = api
        self._to = to
        self._streaming = False
        self._shown: Json = {}
        self.ts = ""

    async def stream(self, markdown: str) -> bool:
        """Add to a stream if the rate limit allows. Return False if this message cannot stream."""
        if not self.ts:
            return await self._start(markdown)
        if (addition := self._addition(markdown)) is None:
            return False
        if addition and self._api.rate_limits.has_capacity("chat.appendStream"):
            try:
                await self._call("chat.appendStream", markdown_text=addition)
                self._shown = {"markdown_text": markdown}
            except SlackError:
                self._shown = {}  # It may or may not have arrived, so only an edit is safe now.
                return False
        return True

    async def show(self, content: Json) -> None:
        """Set the message's content, ending its stream if it has one."""
        await self.stop(content.get("markdown_text", ""))
        if not self.ts:
            post = {"thread_ts": self._to.thread or None, **content, **NO_PREVIEWS}
            self.ts = (await self._call("chat.postMessage", **post))["ts"]
        elif content != self._shown:
            # Markdown is kept as blocks, which would go on hiding any new text.
            await self._call("chat.update", **content, blocks=[] if "text" in content else None)
        self._shown = content

    async def stop(self, markdown: str = "") -> None:
        """End the stream, with the rest of `markdown` if that continues it."""
        if not self._streaming:
            return
        addition = self._addition(markdown)
        try:
            await self._call("chat.stopStream", markdown_text=addition or None)
            if addition:
                self._shown = {"markdown_text": markdown}
        except SlackError as error:
            self._shown = {}
            if error.transient:
                raise
            # An open stream takes no edit. Slack ends one itself only after some minutes.
            if addition and error.code != "message_not_in_streaming_state":
                await self.stop()
        self._streaming = False

    async def delete(self) -> None:
        with suppress(SlackError):
            await self.stop()
        if self.ts:
            with suppress(SlackError):
                await self._call("chat.delete")

    async def _start(self, markdown: str) -> bool:
        if not self._to.thread or not self._api.rate_limits.has_capacity("chat.startStream"):
            return False
        try:
            started = await self._call(
                "chat.startStream",
                thread_ts=self._to.thread,
                recipient_user_id=self._to.user,
                recipient_team_id=self._to.team,
                markdown_text=markdown,
                **NO_PREVIEWS,
            )
        except SlackError:
            return False
        self.ts, self._shown = started.get("ts", ""), {"markdown_text": markdown}
        self._streaming = bool(self.ts)
        return self._streaming

    def _addition(self, markdown: str) -> str | None:
        shown = self._shown.get("markdown_text")
        if self._streaming and shown and markdown.startswith(shown):
            return markdown.removeprefix(shown)
        return None

    async def _call(self, method: str, **arguments: object) -> Json:
        channel, ts = self._to.channel, self.ts or None
        return await self._api.call(method, channel=channel, ts=ts, **arguments)


class GrowingReply:
    """Posts one reply, and updates it as the text arrives."""

    def __init__(self, api: Api, to: ReplyAddress) -> None:
        self._api = api
        self._to = to
        self._messages: list[_Message] = []
        self._complete = False
        self._as_mrkdwn = False

    async def deliver(self, pieces: AsyncIterator[str], throttle: Throttle) -> tuple[str, ...]:
        """Show the pieces as they come, and return the ids of the messages that they became."""
        text, key = "", (self._to.channel, self._to.thread)
        try:
            async with aclosing(snapshots(self._track_end(pieces), throttle, key)) as texts:
                async for text in texts:
                    if not self._complete:
                        await self._show_progress(text)
            await self._show_whole(text)
        finally:
            await self._stop_streams()
        return tuple(message.ts for message in self._messages)

    async def _track_end(self, pieces: AsyncIterator[str]) -> AsyncIterator[str]:
        async for piece in pieces:
            yield piece
        self._complete = True

    async def _show_progress(self, text: str) -> None:
        try:
            await self._show(trim_partial_mention(text).rstrip(), finished=False)
        except SlackError as error:
            if not error.transient:
                raise

    async def _show_whole(self, text: str) -> None:
        """Retry transient errors. A post whose response was lost may appear twice."""
        for pause in _RETRY_SECONDS:
            try:
                await self._show(text, finished=True)
                return
            except SlackError as error:
                if not error.transient:
                    raise
            await asyncio.sleep(pause)
        await self._show(text, finished=True)

    async def _show(self, text: str, *, finished: bool) -> None:
        try:
            await self._update(self._parts(text), finished=finished)
        except SlackError as error:
            if self._as_mrkdwn or error.code not in _BAD_FORMAT:
                raise
            self._as_mrkdwn = True
            await self._show(text, finished=finished)

    def _parts(self, text: str) -> list[Json]:
        if self._as_mrkdwn:
            return [{"text": part} for part in mrkdwn_parts(text)]
        text = escape_mentions(text)
        # Splitting would close an open fence, and a stream cannot take that back.
        parts = [text] if len(text) <= MARKDOWN_LIMIT else split(text, MARKDOWN_LIMIT)
        return [{"markdown_text": part} for part in parts if part]

    async def _update(self, parts: list[Json], *, finished: bool) -> None:
        while len(self._messages) > len(parts):
            await self._messages.pop().delete()
        for number, part in enumerate(parts):
            if number == len(self._messages):
                self._messages.append(_Message(self._api, self._to))
            message = self._messages[number]
            if finished or number < len(parts) - 1:
                await message.show(part)
            elif not self._as_mrkdwn and await message.stream(part["markdown_text"]):
                continue
            elif self._api.rate_limits.has_capacity("chat.update"):
                await message.show(part)

    async def _stop_streams(self) -> None:
        """Stop any open stream, even if the reply was cut short."""
        with suppress(TimeoutError, SlackError):
            async with asyncio.timeout(_CLEANUP_SECONDS):
                for message in self._messages:
                    await message.stop()
