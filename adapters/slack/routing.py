"""The Bolt app. Each request is acknowledged at once and handled in its own task."""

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
from adapters.slack.manifest import REMIND_SHORTCUT, SHORTCUT
from adapters.slack.message_events import MessageEvents
from adapters.slack.permissions import CHANNEL_CHANGES, CHANNEL_DELETIONS, REMOVALS
from adapters.slack.workspace import Workspace
from adapters.slack.workspace_events import WorkspaceEvents
from bot.errors import report_error
from bot.wellkept import Wellkept

TASK_NAME = "Slack handler"
ACK_SECONDS = 2
"""How long an acknowledgement that carries a result may wait for it. Slack allows three."""
_ANYTHING = re.compile("")
_CONVERSIONS = ("channel_convert_to_private", "channel_convert_to_public")

Work = Coroutine[Any, Any, None]
BoltListener = Callable[[AsyncAck, Json], Awaitable[None]]


class BackgroundTasks:
    """Tracks running handlers, so that shutdown can wait for them."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Work) -> None:
        task = asyncio.create_task(work, name=TASK_NAME)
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

    def ack_with_result(self, handle: Callable[[Json, asyncio.Future[Json]], Work]) -> BoltListener:
        async def listener(ack: AsyncAck, body: Json) -> None:
            result: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
            self.start(handle(body, result))
            await asyncio.wait([result], timeout=ACK_SECONDS)
            await ack("" if result.cancel() else result.result() or "")

        return listener

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            report_error(error, "handling an event from Slack")


def bolt_app(
    wellkept: Wellkept, workspace: Workspace, events: WorkspaceEvents, tasks: BackgroundTasks
) -> AsyncApp:
    app, home = _bare_app(workspace), Home(wellkept, workspace)
    messages = MessageEvents(wellkept, workspace)
    interactions = Interactions(wellkept, workspace, home)
    after_ack = tasks.after_ack
    app.event({"type": "message", "subtype": _CONVERSIONS})(after_ack(events.channel_changed))
    for event_types, handle in [
        (("message", "app_mention"), messages.handle),
        (("app_home_opened",), home.opened),
        (("user_change",), events.person_changed),
        (("channel_id_changed",), events.channel_rekeyed),
        (CHANNEL_CHANGES, events.channel_changed),
        (CHANNEL_DELETIONS, events.channel_deleted),
        (REMOVALS, events.removed),
    ]:
        app.event(re.compile(f"^({'|'.join(event_types)})$"))(after_ack(handle))
    app.event(_ANYTHING)(_ignore)  # Slack sends an unacknowledged event again.
    app.command(_ANYTHING)(after_ack(interactions.typed))
    app.action(re.compile(f"^{BUTTON_PREFIX}"))(after_ack(interactions.pressed))
    app.action(_ANYTHING)(_ignore)
    app.message_shortcut(SHORTCUT)(after_ack(interactions.remember_that))
    app.message_shortcut(REMIND_SHORTCUT)(after_ack(interactions.remind_me))
    app.view(FORM)(tasks.ack_with_result(interactions.submitted))
    app.options(INPUT)(tasks.ack_with_result(interactions.suggest))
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
