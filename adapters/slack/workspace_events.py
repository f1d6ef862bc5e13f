"""Keeps the core in sync with the workspace.

Memory follows a channel's visibility, and the events that announce a change can be missed. So every
known channel is also looked up at the start, after a reconnection, and at intervals.
"""

import asyncio
from contextlib import suppress

from adapters.slack.api import Json, SlackError
from adapters.slack.workspace import Workspace
from bot.errors import report_error
from bot.events import Place, Visibility
from bot.wellkept import Wellkept

RECONCILE_SECONDS = 15 * 60


class WorkspaceEvents:
    """Tells the core of changes to channels, to people and to the app's installation."""

    def __init__(self, wellkept: Wellkept, workspace: Workspace) -> None:
        self._platform_sync = wellkept.platform_sync
        self._workspace = workspace
        self._space = workspace.me.space
        self._stale = asyncio.Event()

    async def channel_changed(self, body: Json) -> None:
        channel = body["event"]["channel"]
        await self._refresh(channel["id"] if isinstance(channel, dict) else channel)

    async def channel_rekeyed(self, body: Json) -> None:
        """Follow a private channel to the new id that sharing it has given it."""
        old, new = body["event"]["old_channel_id"], body["event"]["new_channel_id"]
        await self._platform_sync.channel_rekeyed(self._space, old, new)
        for key in (old, new):
            await self._refresh(key)

    async def channel_deleted(self, body: Json) -> None:
        self._workspace.places.forget(body["event"]["channel"])
        await self._platform_sync.channel_deleted(self._space, body["event"]["channel"])

    async def person_changed(self, body: Json) -> None:
        if self._workspace.people.changed(body["event"]["user"]):
            self._workspace.places.forget_all()

    async def removed(self, body: Json) -> None:
        """Start the grace period. Of the two events that come, either may be the last received."""
        event = body["event"]
        if event["type"] == "app_uninstalled" or event.get("tokens", {}).get("bot"):
            await self._platform_sync.space_left(self._space)
            self._workspace.api.revoked.set()

    def missed_events(self) -> None:
        """Clear the caches and reconcile after a gap in the connection."""
        self._workspace.people.forget_all()
        self._workspace.places.forget_all()
        self._stale.set()

    async def run(self) -> None:
        """Reconcile periodically, until cancelled."""
        while True:
            self._stale.clear()
            try:
                await self._reconcile()
            except Exception as error:
                report_error(error, "checking Slack's channels")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stale.wait(), RECONCILE_SECONDS)

    async def _refresh(self, key: str) -> None:
        self._workspace.places.forget(key)
        if any(known.key == key for known in await self._platform_sync.channels_of(self._space)):
            await self._platform_sync.channel_changed(await self._workspace.places.at(key))

    async def _reconcile(self) -> None:
        api = self._workspace.api
        await api.call("auth.test")  # An idle bot would not otherwise notice a revoked token.
        channels = await self._platform_sync.channels_of(self._space)
        # Public ones first: only their memories are visible in other channels.
        for channel in sorted(
            channels, key=lambda known: known.visibility is not Visibility.PUBLIC
        ):
            if channel.visibility is not Visibility.DM:
                await api.rate_limits.wait_for_capacity("conversations.info")
                try:
                    place = await self._workspace.places.refresh(channel.key)
                except SlackError as error:
                    if error.transient:
                        continue
                    place = Place(self._space, channel.key, Visibility.EXTERNAL)
                await self._platform_sync.channel_changed(place)
