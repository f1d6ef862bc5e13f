"""The scopes and events that the Slack app requests."""

_KINDS = ("channels", "groups", "im", "mpim")

NEEDED_SCOPES = (
    "chat:write",
    "commands",
    "users:read",
    "files:read",
    "files:write",
    *(f"{kind}:{right}" for kind in _KINDS for right in ("history", "read")),
)
JOIN_SCOPE = "channels:join"
"""Optional: without it, learning reads only the channels that the bot was invited to."""
HELPFUL_SCOPES = {
    "app_mentions:read": "answering the mention that invites the bot to a channel",
    "im:write": "exports, and the buttons of the Home tab",
    "reactions:write": "the progress reaction",
}

CHANNEL_CHANGES = (
    "channel_left",
    "channel_rename",
    "channel_shared",
    "channel_unshared",
    "group_left",
    "group_rename",
    "member_joined_channel",
    "member_left_channel",
)
CHANNEL_DELETIONS = ("channel_deleted", "group_deleted")
REMOVALS = ("app_uninstalled", "tokens_revoked")
EVENTS = (
    *(f"message.{kind}" for kind in _KINDS),
    "app_home_opened",
    "app_mention",
    "channel_id_changed",
    "user_change",
    *CHANNEL_CHANGES,
    *CHANNEL_DELETIONS,
    *REMOVALS,
)
