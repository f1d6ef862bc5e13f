"""The app's Home tab."""

from collections.abc import Mapping
from contextlib import AsyncExitStack

from adapters.slack.api import Json
from adapters.slack.blocks import blocks, label, sections
from adapters.slack.workspace import Workspace
from bot.answers import Answer
from bot.commands.request import Call
from bot.wellkept import Wellkept

NEWS = "news"
"""The part at the top, which holds the answer to the last button pressed."""
_PARTS = {"settings": "Your settings", "show": "What I remember about you"}
_VIEW_BLOCKS = 100


class Home:
    """Shows a user's memory and settings, as their DM with the bot would."""

    def __init__(self, wellkept: Wellkept, workspace: Workspace) -> None:
        self._commands = wellkept.commands
        self._workspace = workspace

    async def opened(self, body: Json) -> None:
        event = body["event"]
        if event.get("tab") == "home":
            await self.publish(event["user"], {}, event.get("channel", ""))

    async def publish(self, user: str, given: Mapping[str, Answer], dm: str = "") -> None:
        """Redraw the tab, running each part's command unless its answer is `given`."""
        async with AsyncExitStack() as deliveries:
            for answer in given.values():
                await deliveries.enter_async_context(answer.delivering())
            view = {"type": "home", "blocks": await self._content(user, given, dm, deliveries)}
            await self._workspace.api.call("views.publish", user_id=user, view=view)

    async def _content(
        self, user: str, given: Mapping[str, Answer], dm: str, deliveries: AsyncExitStack
    ) -> list[Json]:
        place = await self._workspace.places.dm_with(user, dm)
        speaker = (await self._workspace.people.member(user)).speaker
        root = self._commands.root_name("memory")
        content = blocks(given[NEWS], NEWS) if NEWS in given else []
        for part, heading in _PARTS.items():
            call = Call(place, speaker, f"/{root} {part}")
            answer = given.get(part) or await self._commands.run(call)
            await deliveries.enter_async_context(answer.delivering())
            content += [{"type": "header", "text": label(heading)}, *blocks(answer, part)]
        if len(content) > _VIEW_BLOCKS:
            content[_VIEW_BLOCKS - 1 :] = sections(f"There is more: use `/{root} show`.")
        return content
