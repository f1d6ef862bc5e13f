"""One connection to an MCP server. Importing this module loads the SDK, which is slow."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from math import inf
from pathlib import Path
from typing import Any

import anyio
import httpx2
from mcp import Client, MCPError, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp_types import (
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
    Tool,
)

from bot.config.tools import ToolServerSettings
from bot.outside.tools import ToolServerError

PAGES_LIMIT = 20


class Connection:
    """Connects at once, in a task of its own, since the SDK must close in the task that opened."""

    def __init__(self, settings: ToolServerSettings) -> None:
        self._settings = settings
        self._client: Client | None = None
        self._requests = 0
        self._problem = self._explain(TimeoutError())
        self._tools: list[Tool] | None = None
        self._settled = asyncio.Event()
        self._scope = anyio.CancelScope(deadline=anyio.current_time() + settings.timeout_seconds)
        self.is_usable = True
        self.task = asyncio.create_task(self._hold())

    async def tools(self, *, ask_again: bool = False) -> list[Tool]:
        """Return the server's tools, or raise `ToolServerError`."""
        async with self._request() as client:
            if ask_again or self._tools is None:
                self._tools = await _list_tools(client)
            return self._tools

    async def call(self, tool: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        """Return a result's text and whether it is an error, or raise `ToolServerError`."""
        async with self._request() as client:
            try:
                result = await client.call_tool(tool, arguments)
            except (ConnectionClosedError, SessionNotFoundError):
                raise
            except MCPError as error:
                return error.message, True
            return _text_of(result), result.is_error

    def close(self) -> None:
        """Start to disconnect. `task` ends once any program has stopped."""
        self.is_usable = False
        self._scope.cancel()

    @asynccontextmanager
    async def _request(self) -> AsyncIterator[Client]:
        """After a failure the connection takes no more requests, and closes once the rest end."""
        await self._settled.wait()
        if self._client is None:
            raise ToolServerError(self._problem)
        self._requests += 1
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                yield self._client
        except Exception as error:
            self.is_usable = False
            raise ToolServerError(self._explain(error)) from None
        finally:
            self._requests -= 1
            if not (self.is_usable or self._requests):
                self.close()

    async def _hold(self) -> None:
        try:
            with self._scope:
                async with _open_client(self._settings) as client:
                    self._client, self._scope.deadline = client, inf
                    self._problem = "The connection was closed."
                    self._settled.set()
                    await anyio.sleep_forever()
        except Exception as error:
            self._problem = self._explain(error)
        finally:
            self._client, self.is_usable = None, False
            self._settled.set()

    def _explain(self, error: BaseException) -> str:
        """Describe an error without its message, which may quote arguments or a token."""
        match error:
            case BaseExceptionGroup():
                return self._explain(error.exceptions[0])
            case TimeoutError():
                return f"The server did not answer in {self._settings.timeout_seconds:g} seconds."
            case OSError() if self._settings.command:
                return f"The server's program could not be started ({error.strerror})."
            case ConnectionClosedError() if self._settings.command:
                return "The server's program stopped."
            case ConnectionClosedError() | SessionNotFoundError():
                return "The server could not be reached."
            case MCPError():
                return "The server refused the request."
        return f"The server's answer could not be read ({type(error).__name__})."


@asynccontextmanager
async def _open_client(settings: ToolServerSettings) -> AsyncIterator[Client]:
    async with AsyncExitStack() as stack:
        if settings.url:
            token = settings.token and settings.token.get_secret_value()
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            http = httpx2.AsyncClient(headers=headers, timeout=None)
            await stack.enter_async_context(http)
            transport = streamable_http_client(
                settings.url, http_client=http, keep_open_on_network_error=True
            )
        else:
            env = {name.upper(): value.get_secret_value() for name, value in settings.env.items()}
            program = StdioServerParameters(
                command=settings.command or "", args=list(settings.args), env=env
            )
            # A server may log its arguments, and our log holds no message text.
            silence = stack.enter_context(Path(os.devnull).open("w"))  # noqa: ASYNC230, SIM115
            transport = stdio_client(program, errlog=silence)
        # Only a result's text is used, so its shape need not be checked.
        yield await stack.enter_async_context(Client(transport, validate_tool_results=False))


async def _list_tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    for _ in range(PAGES_LIMIT):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if not (cursor := page.next_cursor):
            break
    return tools


def _text_of(result: CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(_block_text, result.content))


def _block_text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case ResourceLink():
            return f"{block.name}: {block.uri}"
    return f"({block.type} left out: only text can be shown)"
