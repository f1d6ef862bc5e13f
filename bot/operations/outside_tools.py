"""Which outside tools are on in a place, and sending a call to one."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from bot.access import is_admin
from bot.config.settings import Settings
from bot.context import ChannelContext, SpeakerContext
from bot.errors import InputError, NotAllowedError, NotFoundError
from bot.events import Place, Platform, Visibility
from bot.memory.waiting_calls import WAIT_MINUTES, WaitingCall
from bot.operations.actor import Actor
from bot.outside.tools import WEB_SEARCH, OutsideCall, OutsideResult, OutsideTool
from bot.outside.web import search_alone, web_tools
from bot.records import Channel, Mode, Person
from bot.services import Services
from bot.spending import Bill, cap_notice
from bot.store import outside_tools, people, places, removal
from bot.text.cleaning import shortened, storable
from bot.text.secrets import masked

NOT_WAITING = (
    "That call is no longer waiting, or is not yours, so nothing was sent now. You can allow a "
    f"call once, within {WAIT_MINUTES} minutes. To try again, ask me again."
)
OUTDATED = "Something was forgotten or changed since you asked, so I stopped. Ask me again."
_SECRET_LENGTH = 13_000
"""How far past a cut a secret may run. It is masked first, as half of one is not recognised."""


@dataclass(frozen=True, slots=True)
class ToolState:
    """A tool, and whether it is on in one place."""

    tool: OutsideTool
    on: bool


@dataclass(frozen=True, slots=True)
class OutsideTools:
    """A place is a channel with its open threads, a DM, or a whole project."""

    core: Services

    def may_switch(self, visit: SpeakerContext) -> bool:
        """Return whether the speaker may turn tools on and off where they are."""
        settings = self.core.settings
        return is_admin(settings.access, visit.speaker) or members_choose(
            settings, visit.scene.place
        )

    async def listed(self, actor: Actor) -> list[ToolState]:
        """Return every tool that the host allows. It connects to each server."""
        self._require_admin(actor)
        scene = actor.visit.scene
        checks = (server.checked_tools() for server in self.core.tool_servers.values())
        tools = self._for_model(scene, await asyncio.gather(*checks))
        enabled = await self._enabled(scene)
        return [ToolState(tool, tool.name in enabled) for tool in tools]

    def names(self, scene: ChannelContext) -> list[str]:
        on_servers = (name for server in self.core.tool_servers.values() for name in server.names)
        return [*(tool.name for tool in self._web_tools(scene)), *on_servers]

    async def switch(self, actor: Actor, name: str, *, on: bool) -> None:
        """Turn one tool on or off in the actor's place."""
        self._require_admin(actor)
        scene = actor.visit.scene
        if name not in self.names(scene):
            raise NotFoundError(
                f'There is no tool named "{shortened(name, 70)}". `/wellkept tools` lists them.'
            )
        async with self.core.database.write() as session:
            await outside_tools.switch(session, *_place(scene), name, on=on)

    async def usable(self, visit: SpeakerContext) -> list[OutsideTool]:
        """Return the tools that are on and working, for a reply to this speaker."""
        if not self.core.settings.tools.any_configured:
            return []
        names = await self._enabled_for(visit)
        servers = [s for s in self.core.tool_servers.values() if not names.isdisjoint(s.names)]
        tools = self._for_model(visit.scene, await asyncio.gather(*(s.tools() for s in servers)))
        return [tool for tool in tools if tool.name in names and not tool.problem]

    async def send(self, visit: SpeakerContext, call: OutsideCall) -> OutsideResult:
        """Send a call that may leave, and return its result, cut to size."""
        core, space = self.core, visit.scene.space
        model = core.models.replying(space.model)
        if call.tool == WEB_SEARCH:
            bill = Bill(space.id, [visit.person.id])
            try:
                result = await search_alone(call, model, core.settings.tools, bill.meter)
            finally:
                await core.spending.record(bill)
        else:
            result = await core.tool_servers[call.tool.partition(".")[0]].call(call)
        limit = min(core.settings.tools.result_characters, model.traits.prompt_characters // 8)
        text = masked(storable(result.text[: limit + _SECRET_LENGTH]))
        if len(text) > limit or len(result.text) > limit + _SECRET_LENGTH:
            cut = f"[Cut: the first {limit:,} of {len(result.text):,} characters. Ask for less.]"
            text = f"{text[:limit]}\n{cut}"
        return replace(result, text=text)

    async def hold(self, waiting: WaitingCall) -> None:
        """Keep a call until its asker presses a button."""
        await self.require_current(waiting)
        self.core.ephemeral.waiting_calls.hold(waiting)

    async def allow(self, actor: Actor, call_id: str) -> WaitingCall:
        """Take the actor's waiting call, so that it can be sent. They may press in any place."""
        waiting = self.cancel(actor, call_id)
        visit = waiting.visit
        await self.require_current(waiting)
        if waiting.call.tool not in await self._enabled_for(visit):
            raise InputError("That tool has been turned off, so nothing was sent.")
        if cap := await self.core.spending.cap_reached(visit.scene.space.id, visit.person.id):
            raise InputError(f"Nothing was sent. {cap_notice(cap, visit.zone).text}")
        return waiting

    def cancel(self, actor: Actor, call_id: str) -> WaitingCall:
        """Drop the actor's waiting call, and return it."""
        if waiting := self.core.ephemeral.waiting_calls.take(call_id.lower(), actor.visit.identity):
            return waiting
        raise NotFoundError(NOT_WAITING)

    async def require_current(self, waiting: WaitingCall) -> None:
        """Raise if any process has forgotten something since the turn, or its place has changed."""
        visit, refs = waiting.visit, [item.ref for item in (*waiting.history, *waiting.remembered)]
        async with self.core.database.read() as session:
            channel = await places.channel(session, visit.scene.channel.id)
            person = await people.identified_as(session, visit.identity)
            forgot = await people.any_forgetting_since(session, waiting.read_at)
            changed = await removal.changed_since(session, waiting.log_position, refs)
        if forgot or changed or not (channel and person and _is_same(visit, channel, person)):
            raise InputError(OUTDATED)

    def _require_admin(self, actor: Actor) -> None:
        if not self.may_switch(actor.visit):
            raise NotAllowedError("Only admins can use `/wellkept tools`.")

    async def _enabled(self, scene: ChannelContext) -> set[str]:
        async with self.core.database.read(brief=True) as session:
            return await outside_tools.enabled(session, *_place(scene))

    async def _enabled_for(self, visit: SpeakerContext) -> set[str]:
        # The owner of a DM may have lost the right since they turned a tool on.
        if visit.scene.is_dm and not self.may_switch(visit):
            return set()
        return await self._enabled(visit.scene)

    def _web_tools(self, scene: ChannelContext) -> list[OutsideTool]:
        traits = self.core.models.replying(scene.space.model).traits
        return web_tools(self.core.settings.tools, traits)

    def _for_model(
        self, scene: ChannelContext, by_server: Sequence[Sequence[OutsideTool]]
    ) -> list[OutsideTool]:
        """Return the web tools and these, noting any that the model here cannot use."""
        found = list(chain(self._web_tools(scene), *by_server))
        traits = self.core.models.replying(scene.space.model).traits
        if traits.small or not traits.tools:
            return [replace(tool, problem="The model here cannot use tools.") for tool in found]
        return found


def members_choose(settings: Settings, place: Place) -> bool:
    """No admin can enter somebody's DM, so the host may leave its tools to its owner."""
    return settings.tools.members_in_dms and place.visibility is Visibility.DM


def _place(scene: ChannelContext) -> tuple[int, int | None]:
    return scene.space.id, None if scene.space.platform is Platform.LOCAL else scene.channel.id


def _is_same(visit: SpeakerContext, channel: Channel, person: Person) -> bool:
    """Return whether a reply would still have the same readers, and be stored in the same way."""
    before = visit.scene.channel
    same_readers = (channel.visibility, channel.guests) == (before.visibility, before.guests)
    same_person = (person.id, person.paused) == (visit.person.id, visit.person.paused)
    return same_readers and same_person and channel.mode is not Mode.OFF
