"""Who people are: their names, time zones and standing, none of which comes with a message."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from adapters.delivery.cache import Cache
from adapters.slack.api import Api, Json, SlackError
from adapters.slack.auth import Identity
from bot.events import Speaker, SpeakerKind

_FRESH_SECONDS = 15 * 60
_SINGLE_LOOK_UPS = 20
"""For more unknown people than this, the workspace's roster is cheaper."""
_SLACKBOT = "USLACKBOT"


@dataclass(frozen=True, slots=True)
class SlackUser:
    speaker: Speaker
    guest: bool
    """Cannot read every public channel: a guest, an outsider, or somebody unknown."""


class People:
    """The members of the workspace, and the outsiders who meet the bot."""

    def __init__(self, api: Api, me: Identity) -> None:
        self._api = api
        self._me = me
        self._members = Cache[SlackUser](_FRESH_SECONDS)
        self._roster = Cache[bool](_FRESH_SECONDS)

    async def member(self, user: str) -> SlackUser:
        """Return a person. One whom Slack will not describe is a guest, and no admin."""
        try:
            return await self._known(user)
        except SlackError:
            return SlackUser(Speaker(user, "someone"), guest=True)

    async def author(self, message: Json) -> Speaker:
        """Return who wrote a message."""
        user, bot = message.get("user"), message.get("bot_id")
        if self._me.wrote(message):
            return Speaker(self._me.user, self._me.name, SpeakerKind.SELF)
        if user and not bot:
            return (await self.member(user)).speaker
        name = message.get("username") or (message.get("bot_profile") or {}).get("name") or "app"
        return Speaker(user or bot or name, name, SpeakerKind.BOT if user else SpeakerKind.WEBHOOK)

    async def any_guest(self, users: Collection[str]) -> bool:
        """Return whether there is a guest among them, or raise `SlackError` for want of knowing."""
        others = [user for user in users if user != self._me.user]
        if sum(self._members.peek(user) is None for user in others) > _SINGLE_LOOK_UPS:
            with suppress(SlackError):
                await self._roster.get("", self._read_roster)
        for start in range(0, len(others), _SINGLE_LOOK_UPS):
            batch = others[start : start + _SINGLE_LOOK_UPS]
            if any(member.guest for member in await asyncio.gather(*map(self._known, batch))):
                return True
        return False

    def changed(self, profile: Json) -> bool:
        """Take in a new profile, and return whether it may have made or unmade a guest."""
        before, after = self._members.peek(profile["id"]), self._described(profile)
        self._members.put(profile["id"], after)
        return after.guest != (before is not None and before.guest)

    def forget_all(self) -> None:
        self._members.clear()
        self._roster.clear()

    async def _known(self, user: str) -> SlackUser:
        async def look_up() -> SlackUser:
            profile = (await self._api.call("users.info", user=user)).get("user", {})
            return self._described({**profile, "id": user})

        return await self._members.get(user, look_up)

    async def _read_roster(self) -> bool:
        async for profile in self._api.listing("users.list", "members", limit=1000):
            if self._members.peek(profile["id"]) is None:
                self._members.put(profile["id"], self._described(profile))
        return True

    def _described(self, user: Json) -> SlackUser:
        profile = user.get("profile") or {}
        teams = [user.get("team_id", self._me.team)]
        teams += (user.get("enterprise_user") or {}).get("teams", [])
        # An outsider may well be an admin, but of another workspace.
        ours = self._me.team in teams and not user.get("is_stranger")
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
