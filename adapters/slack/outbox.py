"""Posts reminders and digests on Slack, with their keys as message metadata.

Slack may drop metadata with only a warning, so the key is also the id of the first block.
"""

from dataclasses import replace
from datetime import datetime

from adapters.slack.blocks import messages
from adapters.slack.history_source import final_refusals
from adapters.slack.workspace import SCHEDULED, Workspace, scheduled_key
from bot.events import Delivered, Outgoing, Place, SpaceKey, Speaker, UnreadableError, Visibility

_PAGE = 500


class SlackOutbox:
    """The core's `Outbox`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._api = workspace.api

    def serves(self, space: SpaceKey) -> bool:
        return space == self._workspace.me.space

    async def place(self, space: SpaceKey, channel: str) -> Place:
        with final_refusals():
            return await self._workspace.places.refresh(channel)

    async def destination(self, space: SpaceKey, channel: str, thread: str) -> Place:
        with final_refusals():
            return replace(await self._workspace.places.postable(channel), thread=thread)

    async def member(self, place: Place, known: Speaker) -> Speaker:
        with final_refusals():
            profile = (await self._api.call("users.info", user=known.key))["user"]
        if profile.get("deleted"):
            raise UnreadableError("The person who set it has left the workspace.")
        self._workspace.people.changed(profile)
        return (await self._workspace.people.member(known.key)).speaker

    async def send(self, place: Place, message: Outgoing) -> Delivered:
        """The longest digest has a dozen blocks, so there is always one message."""
        post = next(messages(message.answer, place.thread))
        if message.notify and place.visibility is not Visibility.DM:
            mention = {"type": "mrkdwn", "text": f"<@{message.notify}>", "verbatim": True}
            post["blocks"].insert(0, {"type": "section", "text": mention})
            post["text"] = f"<@{message.notify}> {post['text']}"
        post["blocks"][0]["block_id"] = f"{SCHEDULED}:{message.key}"
        with final_refusals():
            sent = await self._api.call_once(
                "chat.postMessage",
                channel=place.channel,
                metadata={"event_type": SCHEDULED, "event_payload": {"key": message.key}},
                **post | ({"thread_ts": place.thread} if place.thread else {}),
            )
        return Delivered((sent["ts"],))

    async def find(self, place: Place, key: str, since: datetime) -> Delivered | None:
        posts = self._api.listing(
            "conversations.replies" if place.thread else "conversations.history",
            "messages",
            channel=place.channel,
            ts=place.thread or None,
            oldest=f"{since.timestamp():.6f}",
            include_all_metadata=True,
            limit=_PAGE,
        )
        with final_refusals():
            async for post in posts:
                if self._workspace.me.wrote(post) and scheduled_key(post) == key:
                    return Delivered((post["ts"],))
        return None
