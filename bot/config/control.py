"""The `access` and `limits` sections: who may use the bot, and how much."""

import re
from collections.abc import Collection
from typing import Annotated

from pydantic import AfterValidator, Field

from bot.config.section import Section


def _only_ids(ids: tuple[str, ...]) -> tuple[str, ...]:
    """Refuse what can match nobody, since a deny list would then deny nobody."""
    if not all(re.fullmatch(r"\w[\w:-]*", key) for key in ids):
        raise ValueError("must list ids, not names or mentions, such as [123, 456]")
    return ids


Ids = Annotated[tuple[str, ...], AfterValidator(_only_ids)]


class Gate(Section):
    """An allow list and a deny list of ids."""

    allow: Ids = ()
    """If not empty, only these ids are allowed."""
    deny: Ids = ()
    """These ids are always denied."""

    def admits(self, ids: Collection[str]) -> bool:
        allowed = not self.allow or any(key in self.allow for key in ids)
        return allowed and not any(key in self.deny for key in ids)


class AccessSettings(Section):
    """Who may use the bot on Discord and Slack. All values are the platform's ids."""

    spaces: Gate = Gate()
    """Servers and workspaces."""
    channels: Gate = Gate()
    """Channels, with their threads."""
    roles: Gate = Gate()
    """Discord roles. A DM carries no roles, so with an allow list DMs need `users.allow`."""
    users: Gate = Gate()
    """Users. If users or roles have an allow list, being on either list is enough."""
    dms: bool = True
    """Whether the bot answers direct messages."""
    admins: Ids = ()
    """Users and roles that count as admins, besides the platform's own."""
    chip_editors: Ids = ()
    """Users and roles that may manage chips without being admins."""
    bots: Ids = ()
    """Other bots that may talk to this one. No others are answered."""
    webhooks: bool = False
    """Whether webhook messages count as coming from people. Proxy bots need this."""
    bot_replies: int = Field(3, ge=1, le=20)
    """The most replies in a row to bots and webhooks, until a human writes in the channel."""


class LimitSettings(Section):
    """Rate limits, and dollar limits per UTC day that include archiving. `null` removes a limit."""

    person_messages_per_minute: int | None = Field(20, ge=1)
    """Messages answered for one person. The terminal and the web interface have no rate limit."""
    space_messages_per_minute: int | None = Field(200, ge=1)
    """Messages answered in one server or workspace."""
    total_messages_per_minute: int | None = Field(1000, ge=1)
    """Messages answered in total."""
    person_daily_dollars: float | None = Field(5, ge=0)
    """The daily spending limit for one person."""
    space_daily_dollars: float | None = Field(25, ge=0)
    """The daily spending limit for one space."""
    total_daily_dollars: float | None = Field(50, ge=0)
    """The total daily spending limit."""
