"""The `access` and `limits` sections: who may use the bot, and how much."""

from collections.abc import Collection

from pydantic import Field

from bot.config.section import Section


class Gate(Section):
    """An allow list and a deny list of ids."""

    allow: tuple[str, ...] = ()
    """If not empty, only these ids are allowed."""
    deny: tuple[str, ...] = ()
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
    admins: tuple[str, ...] = ()
    """Users and roles that count as admins, besides the platform's own."""
    chip_editors: tuple[str, ...] = ()
    """Users and roles that may manage chips without being admins."""
    bots: tuple[str, ...] = ()
    """Other bots that may talk to this one. All others are ignored."""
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
