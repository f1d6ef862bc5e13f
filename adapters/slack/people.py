"""Looks up users' names, time zones and roles, which messages do not include."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from adapters.delivery.cache import Cache
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.auth import Identity
from bot.events import Speaker, SpeakerKind

_TTL_SECONDS = 15 * 60
_SINGLE_LOOK_UPS = 20
"""For more unknown people than this, the workspace's user list is cheaper."""
_LISTED_SECONDS = 60 * 60
"""A large workspace's list takes minutes to read, so the last one serves in the meantime."""
_SLACKBOT = "USLACKBOT"


@dataclass(frozen=True, slots=True)
class SlackUser:
    """A speaker, and whether they are a guest."""

    speaker: Speaker
    guest: bool
    """Cannot read every public channel: a guest, an outsider, or somebody unknown."""


class People:
    """A cache of workspace members and external users."""

    def __init__(self, api: Api, me: Identity) -> None:
        self._api = api
        self._me = me
        self._members = Cache[SlackUser](_TTL_SECONDS)
        self._roster = Cache[bool](_TTL_SECONDS)
        self._listed_as_guest = Cache[bool](_LISTED_SECONDS)

    async def member(self, user: str) -> SlackUser:
        """Return a user. If the lookup fails, treat them as a guest and not an admin."""
        try:
            return await self._cached(user)
        except SlackError:
            return SlackUser(Speaker(user, "someone"), guest=True)

    def is_cached(self, user: str) -> bool:
        return self._members.peek(user) is not None

    async def load(self, user: str) -> None:
        """Cache a user, even one whom Slack does not know. Raises `SlackError` on an outage."""
        try:
            await self._cached(user)
        except SlackError as error:
            if error.code != "user_not_found":
                raise
            self._members.put(user, SlackUser(Speaker(user, "someone"), guest=True))

    async def author(self, message: Json) -> Speaker:
        if self._me.wrote(message):
            return Speaker(self._me.user, self._me.name, SpeakerKind.SELF)
        app = app_author(message)
        if app is None:
            return (await self.member(message["user"])).speaker
        if app.kind is SpeakerKind.BOT:
            with suppress(SlackError):
                return person_behind(message, (await self._cached(app.key)).speaker) or app
        return app

    async def any_guest(self, users: Collection[str]) -> bool:
        """Return whether any user is a guest. Raises `SlackError` if a lookup fails."""
        others = [user for user in users if user != self._me.user]
        if sum(not self.is_cached(user) for user in others) > _SINGLE_LOOK_UPS:
            self._roster.prefetch("", self._read_roster)
        if sum(self._is_guest(user) is None for user in others) > _SINGLE_LOOK_UPS:
            with suppress(SlackError):
                await self._roster.get("", self._read_roster)
        known = {user: self._is_guest(user) for user in others}
        if any(known.values()):
            return True
        others = [user for user in others if known[user] is None]
        for start in range(0, len(others), _SINGLE_LOOK_UPS):
            batch = others[start : start + _SINGLE_LOOK_UPS]
            if any(member.guest for member in await asyncio.gather(*map(self._cached, batch))):
                return True
        return False

    def changed(self, profile: Json) -> bool:
        """Cache a new profile, and return whether its guest status may have changed."""
        was_guest, after = self._is_guest(profile["id"]), self._parse(profile)
        self._members.put(profile["id"], after)
        self._listed_as_guest.put(profile["id"], after.guest)
        return after.guest != bool(was_guest)

    def forget_all(self) -> None:
        self._members.clear()
        self._roster.clear()
        self._listed_as_guest.clear()

    def _is_guest(self, user: str) -> bool | None:
        cached = self._members.peek(user)
        return cached.guest if cached else self._listed_as_guest.peek(user)

    async def _cached(self, user: str) -> SlackUser:
        async def look_up() -> SlackUser:
            profile = (await self._api.call("users.info", user=user)).get("user")
            return self._parse({**(profile or {"is_stranger": True}), "id": user})

        return await self._members.get(user, look_up)

    async def _read_roster(self) -> bool:
        async for profile in self._api.listing("users.list", "members", limit=1000):
            if (member := self._members.peek(profile["id"])) is None:
                self._members.put(profile["id"], member := self._parse(profile))
            self._listed_as_guest.put(profile["id"], member.guest)
        return True

    def _parse(self, user: Json) -> SlackUser:
        return parse_user(user, self._me.team)


def app_author(message: Json) -> Speaker | None:
    """Return the app or webhook that posted a message, or None if a user did."""
    user, bot = message.get("user"), message.get("bot_id")
    if user and not bot:
        return None
    name = message.get("username") or (message.get("bot_profile") or {}).get("name") or "app"
    return Speaker(user or bot or name, name, SpeakerKind.BOT if user else SpeakerKind.WEBHOOK)


def person_behind(message: Json, user: Speaker | None) -> Speaker | None:
    """Return the `user` of an app's message, if that is a person in whose name the app posted."""
    if user and user.kind is SpeakerKind.HUMAN and message.get("subtype") != "bot_message":
        return replace(user, via_app=True)
    return None


def parse_user(user: Json, team: str) -> SlackUser:
    """Convert Slack's record of a user, as a member of the workspace `team` sees them."""
    profile = user.get("profile") or {}
    teams = [user.get("team_id", team)]
    teams += (user.get("enterprise_user") or {}).get("teams", [])
    # An outsider may well be an admin, but of another workspace.
    ours = team in teams and not user.get("is_stranger")
    is_bot = user.get("is_bot") or user["id"] == _SLACKBOT
    names = profile.get("display_name"), profile.get("real_name"), user.get("real_name")
    speaker = Speaker(
        key=user["id"],
        name=next(filter(None, names), user.get("name") or "someone"),
        kind=SpeakerKind.BOT if is_bot else SpeakerKind.HUMAN,
        admin=ours and bool(user.get("is_admin") or user.get("is_owner")),
        zone=user.get("tz") or "",
    )
    limited = not ours or bool(user.get("is_restricted") or user.get("is_ultra_restricted"))
    return SlackUser(speaker, guest=limited and not is_bot and not user.get("deleted"))
