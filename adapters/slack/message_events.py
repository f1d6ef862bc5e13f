"""Messages, edits and deletions, passed to the core in arrival order."""

import asyncio
from contextlib import suppress
from weakref import WeakValueDictionary

from adapters.delivery.pacing import Throttle
from adapters.slack.api import Json, SlackError
from adapters.slack.files import attachment
from adapters.slack.message_markup import markup_of
from adapters.slack.plain_text import mentions_group, users_mentioned
from adapters.slack.responder import SlackResponder
from adapters.slack.workspace import Workspace, is_written, thread_of, time_of
from bot.events import Incoming, Visibility
from bot.wellkept import Wellkept


class MessageEvents:
    """Translates message events. `message`, `app_mention` and a retry give the same result."""

    def __init__(self, wellkept: Wellkept, workspace: Workspace) -> None:
        self._wellkept = wellkept
        self._workspace = workspace
        self._throttle = Throttle(workspace.api.settings.edit_seconds)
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

    async def _posted(self, body: Json) -> None:
        event = body["event"]
        async with self._lock(event["channel"]):
            incoming = await self._incoming(body)
        team = event.get("user_team") or event.get("team") or self._workspace.me.team
        responder = SlackResponder(self._workspace, self._throttle, incoming, team)
        await self._wellkept.receive(incoming, responder)

    async def _edited(self, body: Json) -> None:
        event, message = body["event"], body["event"]["message"]
        async with self._lock(event["channel"]):
            place = await self._workspace.places.of_event(body, thread_of(message))
            post = await self._workspace.post(place.channel, message)
        edited_at = time_of(message.get("edited", event)["ts"])
        await self._wellkept.platform_sync.post_edited(place, post, edited_at)

    async def _deleted(self, channel: str, ts: str) -> None:
        space = self._workspace.me.space
        async with self._lock(channel):
            await self._wellkept.platform_sync.posts_deleted(space, channel, [ts])

    async def _incoming(self, body: Json) -> Incoming:
        event, workspace = body["event"], self._workspace
        place = await workspace.places.of_event(body, thread_of(event))
        markup = event.get("text") or ""
        mentioned = set(users_mentioned(markup))
        others = bool(mentioned - {workspace.me.user}) or mentions_group(markup)
        direct = event.get("channel_type") == "im" or place.visibility is Visibility.DM
        addressed = direct or workspace.me.user in mentioned
        return Incoming(
            place,
            await workspace.post(place.channel, event),
            addressed=addressed or (not others and await self._answers_the_bot(event)),
            addresses_others=others,
            new_thread="" if direct or place.thread else event["ts"],
            attachments=tuple(attachment(workspace.api, file) for file in event.get("files") or ()),
        )

    async def _answers_the_bot(self, event: Json) -> bool:
        """Count the only replier in a thread under the bot's message as replying to the bot."""
        me = self._workspace.me.user
        if event.get("parent_user_id") == me:
            with suppress(SlackError):
                page = await self._workspace.api.call(
                    "conversations.replies", channel=event["channel"], ts=thread_of(event), limit=1
                )
                repliers = {u for m in page.get("messages", ()) for u in m.get("reply_users", ())}
                return repliers <= {me, event.get("user")}
        return False


def _is_edit(event: Json) -> bool:
    """A link preview or a new reply also changes a message, but not its words."""
    message, before = event["message"], event.get("previous_message")
    return markup_of(message) != markup_of(before) if before else "edited" in message
