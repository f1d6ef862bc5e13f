"""Works out who can read a Slack channel.

It errs on the safe side: a channel that Slack will not describe is external, and one whose members
it will not list, or is still listing, has guests. Results are cached until an event or a message
shows they are stale.
"""

import asyncio
from dataclasses import replace
from functools import partial

from adapters.delivery.cache import Cache
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.auth import Identity
from adapters.slack.people import People
from bot.events import Place, Visibility

GUEST_CHECK_SECONDS = 1.5
"""How long a reply waits to learn that a channel has no guests. The check then goes on alone."""
_TTL_SECONDS = 30 * 60
_BY_CHANNEL_TYPE = {
    "channel": Visibility.PUBLIC,
    "group": Visibility.PRIVATE,
    "mpim": Visibility.PRIVATE,
    "im": Visibility.DM,
}


class Places:
    """A cache of the workspace's channels as places."""

    def __init__(self, api: Api, me: Identity, people: People) -> None:
        self._api = api
        self._me = me
        self._people = people
        self._places = Cache[Place](_TTL_SECONDS)
        self._dms = Cache[str](_TTL_SECONDS)
        self._slow_checks: set[asyncio.Task[Place]] = set()

    async def at(self, channel: str, thread: str = "") -> Place:
        try:
            place = await self.cached(channel)
        except SlackError:
            place = self._place(channel, Visibility.EXTERNAL)
        return replace(place, thread=thread)

    async def of_event(self, body: Json, thread: str) -> Place:
        """Return where a message was written, preferring the event's data if it is stricter."""
        event, shared = body["event"], body.get("is_ext_shared_channel")
        channel, claimed = event["channel"], _BY_CHANNEL_TYPE.get(event.get("channel_type"))
        if claimed is Visibility.DM and not shared and "user" in event:
            return replace(await self._dm(channel, event["user"]), thread=thread)
        claimed = Visibility.EXTERNAL if shared else claimed
        known = self._places.peek(channel)
        if known and claimed and known.visibility is not claimed:
            self.forget(channel)
        place = await self.at(channel, thread)
        if author := event.get("message", event).get("user"):
            place = await self.used_by(author, place)
        if claimed and (shared or place.visibility is Visibility.PUBLIC):
            return replace(place, visibility=claimed)
        return place

    async def used_by(self, user: str, place: Place) -> Place:
        """Return the place with guests if its user is one, whatever the cached members say."""
        if place.guests or not (await self._people.member(user)).guest:
            return place
        self.forget(place.channel)
        return replace(place, guests=True)

    async def dm_with(self, user: str, channel: str = "") -> Place:
        """Return the bot's DM with a person, which is opened unless its `channel` is given."""

        async def open_dm() -> str:
            return str((await self._api.call("conversations.open", users=user))["channel"]["id"])

        if channel:
            self._dms.put(user, channel)
        return await self._dm(await self._dms.get(user, open_dm), user)

    async def refresh(self, channel: str) -> Place:
        """Bypass the cache. Raises `SlackError` if the lookup fails."""
        self.forget(channel)
        return await self.cached(channel)

    async def postable(self, channel: str) -> Place:
        """Like `refresh`, but also raises `SlackError` if the bot cannot post there."""
        info = (await self._api.call("conversations.info", channel=channel)).get("channel") or {}
        if info.get("is_archived"):
            raise SlackError("is_archived")
        if info.get("is_member") is False and not info.get("is_im"):
            raise SlackError("not_in_channel")
        self.forget(channel)
        return await self._places.get(channel, lambda: self._described(channel, info))

    async def readable_by(self, user: str, place: Place) -> bool:
        """Return whether a person can read a channel now."""
        if place.visibility is Visibility.PUBLIC and not (await self._people.member(user)).guest:
            return True
        return user in await self._members(place.channel)

    def forget(self, channel: str) -> None:
        self._places.drop(channel)

    def forget_all(self) -> None:
        self._places.clear()

    def listed(self, info: Json) -> Place:
        """Return a channel from a list, which does not show its members, so it may have guests."""
        return self._place(info["id"], _visibility(info), name=info.get("name", ""))

    async def cached(self, channel: str) -> Place:
        """Like `at`, but raises `SlackError` if the lookup fails."""
        return await self._places.get(channel, lambda: self._look_up(channel))

    async def _look_up(self, channel: str) -> Place:
        try:
            info = (await self._api.call("conversations.info", channel=channel)).get("channel")
        except SlackError as error:
            if error.code != "channel_not_found":
                raise
            # A private channel without the bot, other people's DM, or a deleted channel.
            info = None
        return await self._described(channel, info)

    async def _described(self, channel: str, info: Json | None) -> Place:
        visibility = _visibility(info or {})
        if not info or visibility is Visibility.EXTERNAL:
            return self._place(channel, visibility, name=(info or {}).get("name", ""))
        if visibility is Visibility.DM:
            return await self._dm(channel, info.get("user", ""))
        if info.get("is_member") is False:  # No event would report a change.
            self.forget(channel)
        place = self._place(channel, visibility, name=info.get("name", ""))
        if info.get("is_org_shared") or info.get("is_shared"):  # Other workspaces can read it.
            return place
        check = asyncio.create_task(self._checked_for_guests(place))
        await asyncio.wait([check], timeout=GUEST_CHECK_SECONDS)
        if check.done():
            return check.result()
        self._slow_checks.add(check)
        check.add_done_callback(partial(self._finish_slow_check, place))
        return place

    def _finish_slow_check(self, assumed: Place, check: asyncio.Task[Place]) -> None:
        self._slow_checks.discard(check)
        failed = check.cancelled() or check.exception() is not None
        # If the channel has changed since, the check may have read its old members.
        if not failed and self._places.peek(assumed.channel) is assumed:
            self._places.put(assumed.channel, check.result())

    async def _checked_for_guests(self, place: Place) -> Place:
        try:
            members = await self._members(place.channel)
            return replace(place, guests=not members or await self._people.any_guest(members))
        except SlackError as error:
            if error.transient:
                self.forget(place.channel)
            return place

    async def _members(self, channel: str) -> set[str]:
        members = self._api.listing("conversations.members", "members", channel=channel, limit=1000)
        return {user async for user in members}

    async def _dm(self, channel: str, partner: str) -> Place:
        guest = (await self._people.member(partner)).guest
        return self._place(channel, Visibility.DM, guests=guest)

    def _place(
        self, channel: str, visibility: Visibility, *, guests: bool = True, name: str = ""
    ) -> Place:
        me = self._me
        return Place(
            me.space, channel, visibility, guests, channel_name=name, space_name=me.team_name
        )


def _visibility(info: Json) -> Visibility:
    if not info or info.get("is_ext_shared") or info.get("is_pending_ext_shared"):
        return Visibility.EXTERNAL
    if info.get("is_im"):
        return Visibility.DM
    if info.get("is_private") or info.get("is_group") or info.get("is_mpim"):
        return Visibility.PRIVATE
    described = info.get("is_channel") or "is_private" in info
    return Visibility.PUBLIC if described else Visibility.EXTERNAL
