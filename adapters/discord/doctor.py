"""Checks the Discord setup over REST only, to save the daily gateway logins."""

import asyncio
from typing import Any, cast

import discord

from adapters.discord import application
from adapters.discord.application import NO_CONTENT, PORTAL, SUBJECT
from adapters.discord.errors import REQUEST_ERRORS, explain
from bot.config.settings import Settings
from bot.errors import WellkeptError
from bot.status import Finding

DEADLINE_SECONDS = 20
SERVERS_CHECKED = 200
SERVERS_NAMED = 5
_NEEDED = {
    "view_channel": "View Channels",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
    "attach_files": "Attach Files",
}


async def check(settings: Settings) -> list[Finding]:
    """Check the token, then the intent, the invite and the permissions."""
    application.prepare_library(settings.discord)
    try:
        async with (
            discord.Client(intents=discord.Intents(guilds=True)) as client,
            asyncio.timeout(DEADLINE_SECONDS),
        ):
            await application.sign_in(client, settings.discord)
            app = client.application or await client.application_info()
            granted = await _granted(client)
    except WellkeptError as error:
        return [Finding(SUBJECT, False, str(error))]
    except REQUEST_ERRORS as error:
        return [Finding(SUBJECT, False, explain(error))]
    return [
        Finding(SUBJECT, True, f"The token belongs to {client.user}."),
        _intent(app),
        *_endpoint(app),
        _invitation(app, len(granted)),
        *_permissions(granted),
    ]


async def _granted(client: discord.Client) -> list[tuple[str, discord.Permissions]]:
    # `fetch_guilds` drops the permissions in this response.
    guilds = cast("list[dict[str, Any]]", await client.http.get_guilds(SERVERS_CHECKED))
    return [(guild["name"], discord.Permissions(int(guild["permissions"]))) for guild in guilds]


def _intent(app: discord.AppInfo) -> Finding:
    if app.flags.gateway_message_content or app.flags.gateway_message_content_limited:
        return Finding(NO_CONTENT.subject, True, "Message Content is on.")
    return NO_CONTENT


def _endpoint(app: discord.AppInfo) -> list[Finding]:
    hint = f"Commands go elsewhere: clear the Interactions Endpoint URL at {PORTAL}."
    return [Finding("Discord commands", False, hint)] if app.interactions_endpoint_url else []


def _invitation(app: discord.AppInfo, servers: int) -> Finding:
    lead = "Add it to another server" if servers else "The bot is in no server yet. Add it"
    detail = f"{lead}: {application.invite_link(app.id)}"
    return Finding("Discord invite", servers > 0, detail, advisory=True)


def _permissions(granted: list[tuple[str, discord.Permissions]]) -> list[Finding]:
    subject, findings = "Discord permissions", []
    for server, rights in granted:
        lacking = ", ".join(name for right, name in _NEEDED.items() if not getattr(rights, right))
        if lacking and not rights.administrator:
            # Advisory, since a channel's overwrites may grant what the role lacks.
            hint = f"In {server!r} the bot's role lacks {lacking}: open the invite link again."
            findings.append(Finding(subject, False, hint, advisory=True))
    if granted and not findings:
        return [Finding(subject, True, "Its role has all that it needs.")]
    return findings[:SERVERS_NAMED]
