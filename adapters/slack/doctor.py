"""Checks of the Slack set-up, for `wellkept doctor` and `wellkept init`."""

from adapters.slack.api import Api, open_api
from adapters.slack.auth import sign_in, signing_secret, socket_url
from adapters.slack.permissions import HELPFUL_SCOPES, JOIN_SCOPE, NEEDED_SCOPES
from bot.config.settings import Settings
from bot.errors import WellkeptError
from bot.status import Finding

_SCOPES = "Slack scopes"
_REINSTALL = "Paste the output of `wellkept manifest` on its App Manifest page, and reinstall it."


async def check(settings: Settings) -> list[Finding]:
    """Try each token, and compare the granted scopes with those that the bot uses."""
    async with open_api(settings.slack) as api:
        return [*await _bot_token(api), await _transport(api)]


async def _bot_token(api: Api) -> list[Finding]:
    subject = "Slack bot token"
    try:
        me = await sign_in(api)
    except WellkeptError as error:
        return [Finding(subject, False, str(error))]
    return [Finding(subject, True, f"@{me.name} in {me.team_name}"), _scopes(me.scopes)]


def _scopes(granted: frozenset[str] | None) -> Finding:
    if granted is None:
        detail = "Slack did not list them. Let any proxy pass on the header X-OAuth-Scopes."
        return Finding(_SCOPES, False, detail, advisory=True)
    needed = [scope for scope in NEEDED_SCOPES if scope not in granted]
    helpful = [f"{s} (for {use})" for s, use in HELPFUL_SCOPES.items() if s not in granted]
    if needed or helpful:
        joining = [f"{JOIN_SCOPE} (for learning public channels)"] * (JOIN_SCOPE not in granted)
        missing = ", ".join(needed + helpful + joining)
        return Finding(_SCOPES, False, f"The app lacks {missing}. {_REINSTALL}", not needed)
    if JOIN_SCOPE not in granted:
        lacks = f"Without {JOIN_SCOPE}, the bot learns only the channels that it is invited to."
        return Finding(_SCOPES, True, f"All that it needs. {lacks} {_REINSTALL}")
    return Finding(_SCOPES, True, "All granted")


async def _transport(api: Api) -> Finding:
    subject = "Slack signing secret" if api.settings.over_http else "Slack app token"
    try:
        if api.settings.over_http:
            signing_secret(api)
            return Finding(subject, True, "Set. Only a request from Slack can show if it is right")
        await socket_url(api)
    except WellkeptError as error:
        return Finding(subject, False, str(error))
    return Finding(subject, True, "Valid for Socket Mode")
