"""The `discord` section."""

from typing import Self

from pydantic import Field, NonNegativeInt, SecretStr, model_validator

from bot.config.section import Section


class DiscordSettings(Section):
    """Discord."""

    token: SecretStr | None = None
    """The bot's token, which turns Discord on. Usually given as DISCORD_TOKEN."""
    api_url: str = Field("https://discord.com/api/v10", pattern=r"^https?://\S+$")
    """The REST API's URL. Change it to use a proxy."""
    gateway_url: str | None = Field(None, pattern=r"^wss?://\S+$")
    """The gateway's URL, for a proxy. If unset, Discord provides it."""
    edit_seconds: float = Field(1.2, ge=0, le=60)
    """Seconds between edits of streamed replies in a channel. Below 1, Discord throttles them."""
    shard_count: int | None = Field(None, ge=1, le=4096)
    """The total number of shards in all processes. If unset, Discord's recommendation is used."""
    shard_ids: tuple[NonNegativeInt, ...] = ()
    """The shards that this process runs, counted from 0. If none are listed, all of them."""

    @model_validator(mode="after")
    def _shards_exist(self) -> Self:
        if self.shard_ids and max(self.shard_ids) >= (self.shard_count or 0):
            raise ValueError("shard_ids needs a shard_count greater than its highest id")
        if len(set(self.shard_ids)) < len(self.shard_ids):
            raise ValueError("shard_ids lists a shard twice. List each once")
        return self
