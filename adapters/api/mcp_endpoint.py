"""`POST /mcp`. The token is checked first, so that only a real client loads the MCP SDK."""

import asyncio
from importlib import import_module

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from adapters.api.access import ApiState
from adapters.api.errors import failure_from

MCP_PATHS = ("/mcp", "/mcp/")


async def answer_mcp(state: ApiState, scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one request, within what its token reaches."""
    try:
        grant = await state.mcp_grant_for(Request(scope))
    except Exception as error:
        await failure_from(error)(scope, receive, send)
        return
    # The first import takes about a second, which would hold up every reply.
    await asyncio.to_thread(import_module, "adapters.mcp.server")
    from adapters.mcp.server import serve_request

    await serve_request(state.wellkept.operations, grant, scope, receive, send)
