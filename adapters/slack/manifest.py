"""The manifest from which an operator creates the Slack app."""

import re

from adapters.slack.permissions import EVENTS, HELPFUL_SCOPES, JOIN_SCOPE, NEEDED_SCOPES
from bot.commands.registry import COMMANDS, ROOTS
from bot.config.settings import Settings
from bot.errors import InputError

SHORTCUT = "remember_that"
REMIND_SHORTCUT = "remind_me"
_APP_NAME_LIMIT = 35


def manifest(settings: Settings) -> dict[str, object]:
    """Return the app's manifest, for Socket Mode or for HTTP as the settings say."""
    url = settings.slack.public_url
    if settings.slack.over_http and not url:
        raise InputError(
            "Slack's HTTP mode needs slack.public_url: set it to the HTTPS address of this bot."
        )

    # Slack makes the bot's user name from this, and refuses one with no Latin letter.
    handle = settings.chat.name if re.search("[A-Za-z]", settings.chat.name) else "Wellkept"

    def address(*keys: str) -> dict[str, str]:
        return dict.fromkeys(keys, url) if url else {}

    return {
        "display_information": {
            "name": settings.chat.name[:_APP_NAME_LIMIT],
            "description": "Remembers you, keeps private things private, and forgets when asked.",
        },
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": handle, "always_online": True},
            "shortcuts": [
                {
                    "name": "Remember that",
                    "type": "message",
                    "callback_id": SHORTCUT,
                    "description": "Keep this message, or a part of it, as a note",
                },
                {
                    "name": "Remind me",
                    "type": "message",
                    "callback_id": REMIND_SHORTCUT,
                    "description": "Get a reminder later, with a link to this message",
                },
            ],
            "slash_commands": [_slash_command(root, settings) | address("url") for root in ROOTS],
        },
        "oauth_config": {"scopes": {"bot": sorted([*NEEDED_SCOPES, *HELPFUL_SCOPES, JOIN_SCOPE])}},
        "settings": {
            "event_subscriptions": {"bot_events": sorted(EVENTS), **address("request_url")},
            "interactivity": {
                "is_enabled": True,
                **address("request_url", "message_menu_options_url"),
            },
            "socket_mode_enabled": not url,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


def _slash_command(root: str, settings: Settings) -> dict[str, object]:
    commands = [command for command in COMMANDS if command.root == root]
    hint = " | ".join(command.name for command in commands if command.name) or " ".join(
        f"[{parameter.name}]" for parameter in commands[0].parameters if parameter.positional
    )
    return {
        "command": f"/{getattr(settings.commands, root)}",
        "description": ROOTS[root],
        "should_escape": True,
        **({"usage_hint": hint} if hint else {}),
    }
