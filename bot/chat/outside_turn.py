"""One turn's outside tools.

The audience rule does not cover what leaves in a tool's arguments. So a call is sent at once only
if its tool is read-only and the turn is public only. Any other waits for the asker's press.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

from bot.answers import Action, Answer
from bot.chat.outside_prompt import result_block, tools_line
from bot.chat.prompt_inputs import PromptInputs
from bot.chat.public_only import TRACKED_TOOLS, is_public_only
from bot.chat.tools import Toolbox
from bot.errors import InputError
from bot.events import Responder
from bot.llm.model import Tool
from bot.memory.waiting_calls import WAIT_MINUTES, WaitingCall
from bot.outside.tools import WEB_FETCH, WEB_SEARCH, OutsideCall, OutsideResult, OutsideTool
from bot.outside.web import WebQuery, web_access
from bot.records import Message
from bot.store import outside_tools
from bot.store.database import Database

CALLS_A_TURN = 8
RESULTS_CARRIED = 3
WAITING = (
    "Not sent yet: they are being asked to allow this call, and you will answer once they do. "
    "Tell them so in one sentence. Do not repeat the arguments, and do not guess the result."
)
ANOTHER_WAITS = "Not sent: another call is waiting to be allowed. You can make this one afterwards."
NOT_BESIDE_THE_WEB = (
    "Not done: this may be private, and you can reach the web in this turn. "
    "Tell them to use a command for it."
)


@dataclass(slots=True)
class OutsideTurn:
    """Offers the tools, and keeps track of what the model has seen and sent."""

    database: Database
    toolbox: Toolbox
    inputs: PromptInputs
    usable: Sequence[OutsideTool]
    results: list[OutsideResult] = field(default_factory=list)
    waiting: OutsideCall | None = None
    _ran_untracked_tool: bool = False

    @classmethod
    async def start(
        cls,
        database: Database,
        toolbox: Toolbox,
        inputs: PromptInputs,
        usable: Sequence[OutsideTool],
    ) -> Self:
        """Set the toolbox up for these tools. Call this before it is used."""
        turn = cls(database, toolbox, inputs, usable)
        if toolbox.visit.scene.settings.tools.any_configured:
            toolbox.has_outside_result = bool(inputs.outside.results)
            await turn._drop_proposals_from_outside()
            await turn._open_web()
        return turn

    async def _drop_proposals_from_outside(self) -> None:
        """A "yes" may save what the last reply proposed, but not if a tool may have proposed it."""
        history = self.toolbox.history
        async with self.database.read(brief=True) as session:
            ids = await outside_tools.with_results_among(session, [said.id for said in history])
        self.toolbox.history = [message for message in history if message.id not in ids]

    async def _open_web(self) -> None:
        """Give Claude its own web tools if it may have them. Their calls cannot be intercepted."""
        names, toolbox = {tool.name for tool in self.usable}, self.toolbox
        # Forgetting must reach private memory, which a turn with these tools cannot read.
        wanted = names & {WEB_SEARCH, WEB_FETCH} and not toolbox.wants_forgetting
        if wanted and await self.is_public_only():
            settings = toolbox.visit.scene.settings.tools
            toolbox.web = web_access(settings, search=WEB_SEARCH in names, fetch=WEB_FETCH in names)

    def tools(self) -> list[Tool]:
        """Return the toolbox's tools, and then the outside ones."""
        has_web = self.toolbox.web is not None
        tools = [
            tool if tool.name in TRACKED_TOOLS else self._untracked(tool)
            for tool in self.toolbox.tools()
        ]
        for tool in self.usable:
            if tool.name == WEB_SEARCH and not has_web:
                tools.append(Tool(WEB_SEARCH, tool.description, WebQuery, self._search))
            elif tool.name not in (WEB_SEARCH, WEB_FETCH):
                call = partial(self._call, tool)
                tools.append(Tool(tool.model_name, tool.description, dict(tool.schema), call))
        return tools

    async def is_public_only(self) -> bool:
        toolbox = self.toolbox
        if self._ran_untracked_tool or not toolbox.visit.scene.settings.tools.any_configured:
            return False
        async with self.database.read(brief=True) as session:
            return await is_public_only(session, toolbox.visit, self.inputs, toolbox.shown)

    def last_line(self, reply: str) -> str:
        """Name the tools that were used, with the cited pages that the reply does not link."""
        results, web = self._all_results(), self.toolbox.web
        names = [result.call.tool for result in results]
        if web:
            names += [WEB_SEARCH] * bool(web.queries) + [WEB_FETCH] * bool(web.fetched)
        links = [link for result in results for link in result.links if link.strip() not in reply]
        return tools_line(names, links) if reply.strip() else ""

    async def ask_to_allow(self, responder: Responder, unkept: Sequence[Message]) -> Answer | None:
        """Hold the waiting call, if there is one, and return what to show the asker alone."""
        if (call := self.waiting) is None:
            return None
        toolbox, inputs = self.toolbox, self.inputs
        seen = [*inputs.shown(), *toolbox.shown]
        posts = {(item.channel_id, item.post_id) for item in seen if isinstance(item, Message)}
        here = [*(held.post.id for held in inputs.nearby), *(said.post_id for said in unkept)]
        waiting = WaitingCall(
            call,
            toolbox.visit,
            responder,
            toolbox.asked,
            unkept,
            self._all_results()[-RESULTS_CARRIED:],
            history=inputs.history,
            remembered=[item for item in dict.fromkeys(seen) if item not in inputs.history],
            posts=frozenset(posts | {(toolbox.visit.scene.channel.id, post) for post in here}),
            public_only=await self.is_public_only(),
            read_at=inputs.now,
            log_position=inputs.log_position,
        )
        try:
            await toolbox.operations.outside_tools.hold(waiting)
        except InputError as error:
            return Answer(str(error), failed=True)
        return _request_to_allow(waiting)

    def _all_results(self) -> list[OutsideResult]:
        return [*self.inputs.outside.results, *self.results]

    def _untracked(self, tool: Tool) -> Tool:
        async def run(arguments: object) -> str:
            if self.toolbox.web:
                raise InputError(NOT_BESIDE_THE_WEB)
            self._ran_untracked_tool = True
            return await tool.run(arguments)

        return replace(tool, run=run)

    async def _search(self, search: WebQuery) -> str:
        return self._wait(OutsideCall.of(WEB_SEARCH, {"query": search.query}))

    async def _call(self, tool: OutsideTool, arguments: Mapping[str, Any]) -> str:
        call, toolbox = OutsideCall.of(tool.name, arguments), self.toolbox
        await toolbox.committed.wait()
        if not (tool.read_only and await self.is_public_only()):
            return self._wait(call)
        if len(self.results) >= CALLS_A_TURN:
            raise InputError(f"Not sent: a reply can make {CALLS_A_TURN} calls. Answer now.")
        toolbox.has_outside_result = True
        self.results.append(await toolbox.operations.outside_tools.send(toolbox.visit, call))
        return result_block(self.results[-1])

    def _wait(self, call: OutsideCall) -> str:
        if self.waiting not in (None, call):
            raise InputError(ANOTHER_WAITS)
        self.waiting = call
        return WAITING


def _request_to_allow(waiting: WaitingCall) -> Answer:
    warning = "" if waiting.public_only else " It may hold something private."
    text = (
        f"May I send this to the outside tool `{waiting.call.tool}`?{warning}\n"
        f"```\n{waiting.call.arguments}\n```\n"
        f"Nothing is sent unless you allow it in the next {WAIT_MINUTES} minutes."
    )
    buttons = (
        Action("Allow", f"/wellkept allow {waiting.id}", replaces=True),
        Action("Cancel", f"/wellkept deny {waiting.id}", replaces=True),
    )
    return Answer(text, actions=buttons, works_anywhere=True)
