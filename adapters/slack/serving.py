"""Runs the bot on Slack."""

import asyncio
from collections.abc import Callable
from functools import partial

from slack_bolt.async_app import AsyncApp

from adapters.delivery.racing import until_one_ends
from adapters.slack import http_mode
from adapters.slack.api import Api, SlackError, open_api
from adapters.slack.auth import BOT_TOKEN_HINT, Identity, sign_in
from adapters.slack.history_source import SlackHistorySource
from adapters.slack.outbox import SlackOutbox
from adapters.slack.routing import BackgroundTasks, Work, bolt_app
from adapters.slack.socket_mode import Connection
from adapters.slack.workspace import Workspace
from adapters.slack.workspace_events import WorkspaceEvents
from bot.errors import WellkeptError
from bot.status import Finding
from bot.wellkept import Wellkept

SUBJECT = "Slack"
_CLEANUP_SECONDS = 2
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.2, 60


async def serve(wellkept: Wellkept, stop: asyncio.Event, tell: Callable[[str], None]) -> None:
    """Serve until `stop`. Raises `WellkeptError` if Slack rejects the bot at any point."""
    try:
        async with open_api(wellkept.settings.slack) as api:
            await until_one_ends(stop.wait(), _run(wellkept, api, tell))
    except WellkeptError as error:
        wellkept.connections.report(Finding(SUBJECT, False, str(error)))
        raise


async def _run(wellkept: Wellkept, api: Api, tell: Callable[[str], None]) -> None:
    workspace = Workspace(api, await _sign_in_with_retry(wellkept, api, tell))
    tasks = BackgroundTasks()
    await wellkept.platform_sync.space_joined(workspace.me.space)
    events = WorkspaceEvents(wellkept, workspace)
    app = bolt_app(wellkept, workspace, events, tasks)
    status = _Status(wellkept, workspace.me, events, tasks, tell)
    source = SlackHistorySource(workspace, wellkept.operations.clock)
    outbox = SlackOutbox(workspace)
    try:
        with wellkept.history_sources.registered(source), wellkept.outboxes.registered(outbox):
            await until_one_ends(_revoked(api), events.run(), *_transports(api, app, tasks, status))
    finally:
        await tasks.finish(_CLEANUP_SECONDS)


async def _sign_in_with_retry(
    wellkept: Wellkept, api: Api, tell: Callable[[str], None]
) -> Identity:
    """Sign in, waiting out an outage: at boot, the network may come up after the bot."""
    pause = _FIRST_PAUSE_SECONDS
    while True:
        try:
            return await sign_in(api)
        except SlackError as error:
            if not error.transient:
                raise
            problem = f"{error} The bot will keep trying."
        wellkept.connections.report(Finding(SUBJECT, False, problem))
        if pause == _FIRST_PAUSE_SECONDS:
            tell(problem)
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)


class _Status:
    """Reports whether any connection to Slack is open."""

    def __init__(
        self,
        wellkept: Wellkept,
        me: Identity,
        events: WorkspaceEvents,
        tasks: BackgroundTasks,
        tell: Callable[[str], None],
    ) -> None:
        self._connections = wellkept.connections
        slack = wellkept.settings.slack
        listening = f", listening on {slack.host}:{slack.port}" if slack.over_http else ""
        self._connected = f"Connected to {me.team_name} as @{me.name}{listening}."
        self._events = events
        self._tasks = tasks
        self._resync = partial(wellkept.resync, me.space, me.team_name)
        self._tell = tell
        self._open = 0
        self._announced = False

    def changed(self, opened: bool) -> None:
        self._open += 1 if opened else -1
        detail = (
            self._connected if self._open else "Reconnecting. If this lasts, check the network."
        )
        self._connections.report(Finding(SUBJECT, bool(self._open), detail))
        if not self._announced:
            self._announced = True
            self._tell(f"{SUBJECT}: {detail}")
        elif opened and self._open == 1:
            self._events.missed_events()
        if opened and self._open == 1:
            self._tasks.start(self._resync())


def _transports(api: Api, app: AsyncApp, tasks: BackgroundTasks, status: _Status) -> list[Work]:
    if api.settings.over_http:
        return [http_mode.listen(api, app, lambda: status.changed(True))]
    connections = range(api.settings.connections)
    return [Connection(api, app, tasks, status.changed).run() for _ in connections]


async def _revoked(api: Api) -> None:
    await api.revoked.wait()
    raise WellkeptError(f"Slack revoked the bot token: reinstall the app, and {BOT_TOKEN_HINT}")
