"""The MCP servers that the host has named. Each is connected when first needed.

A server that goes down costs only the calls made to it. One that has never answered has no tools to
offer, and only the first attempt to reach it holds up a reply for long.
"""

import asyncio
import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib import import_module
from typing import TYPE_CHECKING

from bot.clock import Clock
from bot.config.tools import ToolServerSettings, name_for_model
from bot.llm.tool_schemas import portable_schema
from bot.outside.tools import OutsideCall, OutsideResult, OutsideTool, ToolServerError
from bot.text.cleaning import one_line, shortened

if TYPE_CHECKING:
    from mcp_types import Tool

    from bot.outside.connection import Connection

DESCRIPTION_LIMIT = 1000
SCHEMA_LIMIT = 10_000
RETRY_AFTER = timedelta(seconds=30)
RETRY_WAIT_SECONDS = 1

log = logging.getLogger(__name__)


class ToolServer:
    """One server, with the last list of tools that it gave."""

    def __init__(self, name: str, settings: ToolServerSettings, clock: Clock) -> None:
        self.name = name
        self.settings = settings
        self.listed: Mapping[str, Tool] = {}
        self.problem = ""
        """Why the last attempt to connect failed."""
        self._clock = clock
        self._retry_at = datetime.min.replace(tzinfo=UTC)
        self._connections: list[Connection] = []
        self._retry: asyncio.Task[None] | None = None

    @property
    def names(self) -> list[str]:
        return [f"{self.name}.{tool}" for tool in self.settings.tools]

    async def tools(self) -> list[OutsideTool]:
        """Return the allowed tools as last listed, each with the reason if it cannot be used."""
        if not (self.listed or self.problem):
            await self.refresh()
        elif not self.listed and self._clock() >= self._retry_at:
            self._retry_at = self._clock() + RETRY_AFTER
            self._retry = asyncio.create_task(self.refresh())
            await asyncio.wait([self._retry], timeout=RETRY_WAIT_SECONDS)
        return [self._described(tool) for tool in self.settings.tools]

    async def checked_tools(self) -> list[OutsideTool]:
        """Like `tools`, but ask the server now, and report any failure."""
        await self.refresh(ask_again=True)
        tools = map(self._described, self.settings.tools)
        return [replace(tool, problem=self.problem or tool.problem) for tool in tools]

    async def refresh(self, *, ask_again: bool = False) -> None:
        """Connect if needed, and note the server's tools or its problem."""
        try:
            tools = await (await self._connection()).tools(ask_again=ask_again)
            self.listed, self.problem = {tool.name: tool for tool in tools}, ""
        except ToolServerError as error:
            log.warning("The tool server %s is not working. %s", self.name, error)
            self.problem, self._retry_at = str(error), self._clock() + RETRY_AFTER

    async def call(self, call: OutsideCall) -> OutsideResult:
        """Send a call once. A failure is a result too."""
        await self.refresh()
        if self.problem:
            return OutsideResult(call, f"Nothing was sent. {self.problem}", failed=True)
        try:
            tool = call.tool.removeprefix(f"{self.name}.")
            return OutsideResult(call, *await self._connections[-1].call(tool, call.values))
        except ToolServerError as error:
            log.warning("A call to %s failed. %s", call.tool, error)
            return OutsideResult(call, f"{error} It may have acted all the same.", failed=True)

    async def close(self) -> None:
        if self._retry:
            self._retry.cancel()
        for connection in self._connections:
            connection.close()
        await asyncio.gather(*(connection.task for connection in self._connections))

    async def _connection(self) -> "Connection":
        if not self._connections:
            await asyncio.to_thread(import_module, "bot.outside.connection")
        from bot.outside.connection import Connection

        if not (self._connections and self._connections[-1].is_usable):
            closing = [old for old in self._connections if not old.task.done()]
            self._connections = [*closing, Connection(self.settings)]
        return self._connections[-1]

    def _described(self, name: str) -> OutsideTool:
        read_only = name in self.settings.read_only
        tool = OutsideTool(f"{self.name}.{name}", name_for_model(self.name, name), read_only)
        if (listed := self.listed.get(name)) is None:
            return replace(tool, problem=self.problem or "Its server has no tool of that name.")
        if len(json.dumps(portable_schema(listed.input_schema))) > SCHEMA_LIMIT:
            return replace(tool, problem=f"Its schema is over {SCHEMA_LIMIT:,} characters.")
        description = shortened(one_line(listed.description or name), DESCRIPTION_LIMIT)
        return replace(tool, description=description, schema=listed.input_schema)
