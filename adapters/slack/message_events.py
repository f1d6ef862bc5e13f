"""Messages, edits and deletions, passed to the core in arrival order."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from weakref import WeakValueDictionary

from adapters.slack.api import Json, SlackError
from adapters.slack.incoming import incoming_of
from adapters.slack.message_markup import markup_of, own_markup
from adapters.slack.plain_text import users_mentioned
from adapters.slack.responder import SlackResponder
from adapters.slack.workspace import Workspace, is_written, thread_of, time_of
from bot.events import Incoming
from bot.wellkept import Wellkept


class MessageEvents:
    """Translates message events. `message`, `app_mention` and a retry give the same result."""

    def __init__(self, wellkept: Wellkept, workspace: Workspace) -> None:
        self._wellkept = wellkept
        self._workspace = workspace
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def handle(self, body: Json) -> None:
        """Handle a `message` or `app_mention` event."""
        event = body["event"]
        match event.get("subtype"):
            case "message_deleted":
                await self._deleted(event["channel"], event["deleted_ts"])
            # A thread's first message is not removed, but replaced by a notice.
            case "message_changed" if event["message"].get("subtype") == "tombstone":
                await self._deleted(event["channel"], event["message"]["ts"])
            case "message_changed":
                if _is_edit(event) and not self._workspace.me.wrote(event["message"]):
                    await self._edited(body)
            case _:
                if is_written(event) and not self._workspace.me.wrote(event):
                    await self._posted(body)

    def _lock(self, channel: str) -> asyncio.Lock:
        """Return the lock that stops an event from overtaking one that is waiting on a lookup."""
        return self._locks.setdefault(channel, asyncio.Lock())

    async def _posted(self, body: Json, *, by_edit: bool = False) -> None:
        event = body["event"]
        async with self._lock(event["channel"]):
            incoming = replace(await self._incoming(body), addressed_by_edit=by_edit)
        team = event.get("user_team") or event.get("team") or self._workspace.me.team
        responder = SlackResponder(self._workspace, self._workspace.throttle, incoming, team)
        await self._wellkept.receive(incoming, responder)

    async def _edited(self, body: Json) -> None:
        event, message = body["event"], body["event"]["message"]
        async with self._lock(event["channel"]):
            place = await self._workspace.places.of_event(body, thread_of(message))
            post = await self._workspace.post(place.channel, message)
        edited_at = time_of(message.get("edited", event)["ts"])
        await self._wellkept.platform_sync.post_edited(place, post, edited_at)
        if _adds_mention(event, self._workspace.me.user) and is_written(message):
            where = {key: event[key] for key in ("channel", "channel_type") if key in event}
            await self._posted({**body, "event": {**message, **where}}, by_edit=True)

    async def _deleted(self, channel: str, ts: str) -> None:
        space = self._workspace.me.space
        async with self._lock(channel):
            await self._wellkept.platform_sync.posts_deleted(space, channel, [ts])

    async def _incoming(self, body: Json) -> Incoming:
        event = body["event"]
        place = await self._workspace.places.of_event(body, thread_of(event))
        return await incoming_of(self._workspace, place, event, await self._repliers(event))

    async def _repliers(self, event: Json) -> set[str] | None:
        """Return who has replied in the event's thread, if the bot's message began it."""
        if event.get("parent_user_id") == self._workspace.me.user:
            with suppress(SlackError):
                page = await self._workspace.api.call(
                    "conversations.replies", channel=event["channel"], ts=thread_of(event), limit=1
                )
                return {u for m in page.get("messages", ()) for u in m.get("reply_users", ())}
        return None


def _is_edit(event: Json) -> bool:
    """A link preview or a new reply also changes a message, but not its words."""
    message, before = event["message"], event.get("previous_message")
    return markup_of(message) != markup_of(before) if before else "edited" in message


def _adds_mention(event: Json, user: str) -> bool:
    message, before = event["message"], event.get("previous_message")
    was_mentioned = not before or user in users_mentioned(own_markup(before))
    return not was_mentioned and user in users_mentioned(own_markup(message))
