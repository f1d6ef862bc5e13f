"""The Bolt app. Everything is acknowledged at once, and the work goes on in a task of its own."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from slack_bolt.async_app import AsyncAck, AsyncApp
from slack_bolt.authorization import AuthorizeResult

from adapters.slack.api import Json, reveal, silent_logger
from adapters.slack.blocks import BUTTON_PREFIX
from adapters.slack.forms import FORM, INPUT
from adapters.slack.home import Home
from adapters.slack.interactions import Interactions
from adapters.slack.manifest import SHORTCUT
from adapters.slack.message_events import MessageEvents
from adapters.slack.permissions import CHANNEL_CHANGES, CHANNEL_DELETIONS, REMOVALS
from adapters.slack.workspace import Workspace
from adapters.slack.workspace_events import WorkspaceEvents
from bot.errors import report_error
from bot.wellkept import Wellkept

ERRAND = "Slack errand"
VERDICT_SECONDS = 2
"""How long an acknowledgement that carries a result may wait for it. Slack allows three."""
_ANYTHING = re.compile("")
_CONVERSIONS = ("channel_convert_to_private", "channel_convert_to_public")

Work = Coroutine[Any, Any, None]
BoltListener = Callable[[AsyncAck, Json], Awaitable[None]]


class BackgroundTasks:
    """The work under way, which must not be forgotten when the bot stops."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Work) -> None:
        task = asyncio.create_task(work, name=ERRAND)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    async def finish(self, seconds: float) -> None:
        """Wait a little for the work, then cancel what is left."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def after_ack(self, handle: Callable[[Json], Work]) -> BoltListener:
        async def listener(ack: AsyncAck, body: Json) -> None:
            await ack()
            self.start(handle(body))

        return listener

    def with_verdict(self, handle: Callable[[Json, asyncio.Future[Json]], Work]) -> BoltListener:
        async def listener(ack: AsyncAck, body: Json) -> None:
            verdict: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
            self.start(handle(body, verdict))
            await asyncio.wait([verdict], timeout=VERDICT_SECONDS)
            await ack("" if verdict.cancel() else verdict.result() or "")

        return listener

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            report_error(error, "handling an event from Slack")


def bolt_app(
    wellkept: Wellkept, workspace: Workspace, watch: WorkspaceEvents, errands: BackgroundTasks
) -> AsyncApp:
    """Return an app that routes all that Slack sends."""
    app, home = _bare_app(workspace), Home(wellkept, workspace)
    hearing, commanding = (
        MessageEvents(wellkept, workspace),
        Interactions(wellkept, workspace, home),
    )
    after_ack = errands.after_ack
    app.event({"type": "message", "subtype": _CONVERSIONS})(after_ack(watch.channel_changed))
    for events, handle in [
        (("message", "app_mention"), hearing.hear),
        (("app_home_opened",), home.opened),
        (("user_change",), watch.person_changed),
        (("channel_id_changed",), watch.channel_rekeyed),
        (CHANNEL_CHANGES, watch.channel_changed),
        (CHANNEL_DELETIONS, watch.channel_deleted),
        (REMOVALS, watch.removed),
    ]:
        app.event(re.compile(f"^({'|'.join(events)})$"))(after_ack(handle))
    app.event(_ANYTHING)(_ignore)  # Slack sends an unacknowledged event again.
    app.command(_ANYTHING)(after_ack(commanding.typed))
    app.action(re.compile(f"^{BUTTON_PREFIX}"))(after_ack(commanding.pressed))
    app.action(_ANYTHING)(_ignore)
    app.message_shortcut(SHORTCUT)(after_ack(commanding.remember_that))
    app.view(FORM)(errands.with_verdict(commanding.submitted))
    app.options(INPUT)(errands.with_verdict(commanding.suggest))
    return app


def _bare_app(workspace: Workspace) -> AsyncApp:
    api, me = workspace.api, workspace.me

    # Given this, Bolt makes no call of its own, and SLACK_CLIENT_ID cannot switch it to OAuth.
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(
            enterprise_id=None, team_id=me.team, bot_token=api.client.token, bot_user_id=me.user
        )

    return AsyncApp(
        name="wellkept",
        client=api.client,
        authorize=authorize,
        signing_secret=reveal(api.settings.signing_secret),
        logger=silent_logger(),
        process_before_response=True,  # Otherwise Bolt polls for each acknowledgement.
        ignoring_self_events_enabled=False,  # The deletion of a reply is one.
        attaching_conversation_kwargs_enabled=False,
    )


async def _ignore(ack: AsyncAck) -> None:
    await ack()
