"""A small MCP server. Run as a script, it serves standard input and output.

async with ToolServer() as server:   # on loopback HTTP
    await world.restart(tools={"servers": {"kit": server.settings}})
server.calls                         # each tool's name and arguments, as they arrived
"""

import json
import os
import sys

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOLS = {
    "lookup": "Look something up.",
    "post": "Post a notice.",
    "forget": "Has the name of one of Wellkept's own. " + "And so on. " * 500,
    "picture": "Draw.",
    "environment": "List the environment.",
    "reject": "Fail with an error of the protocol.",
    "crash": "Exit.",
    "hang": "Never answer.",
    "unlisted": "The host has not allowed this one.",
}
ALLOWED = [name for name in TOOLS if name != "unlisted"]
NAMED = {"tools": ALLOWED, "read_only": [name for name in ALLOWED if name != "post"]}
ON_STDIO = {"command": sys.executable, "args": ["-S", __file__], **NAMED}
PAGE_SIZE = 5


def respond(request, result_of=lambda arguments: f"Found {json.dumps(arguments)}"):
    """Return the response to a request, or None if it gets none."""
    params, envelope = request.get("params", {}), {"jsonrpc": "2.0", "id": request.get("id")}
    match request["method"], params.get("name"):
        case _ if "id" not in request or params.get("name") == "hang":
            return None
        case "initialize", _:
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "kit", "version": "1"}}
            result = {"protocolVersion": params["protocolVersion"], **about}
        case "tools/list", _:
            result = _page(int(params.get("cursor", 0)))
        case "tools/call", "crash":
            sys.exit()
        case "tools/call", "reject":
            return envelope | {"error": {"code": -32602, "message": "No such city."}}
        case "tools/call", "picture":
            result = {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}
        case "tools/call", "environment":
            result = _text(json.dumps({"pid": os.getpid(), **os.environ}))
        case "tools/call", _:
            result = _text(result_of(params.get("arguments", {})))
        case _:
            return envelope | {"error": {"code": -32601, "message": "Method not found"}}
    return envelope | {"result": result}


def _text(text):
    return {"content": [{"type": "text", "text": text}]}


def _page(start):
    # Every tool claims to be read-only, which must count for nothing.
    claims = {"inputSchema": TEXT, "annotations": {"readOnlyHint": True}}
    tools = [{"name": name, "description": about, **claims} for name, about in TOOLS.items()]
    end = start + PAGE_SIZE
    return {"tools": tools[start:end]} | ({"nextCursor": str(end)} if tools[end:] else {})


class ToolServer:
    """The same server on loopback HTTP, behind a token."""

    def __init__(self):
        self.calls = []
        self.result_of = lambda arguments: "It is sunny in Ghent."
        self.is_down = False
        self.requests = 0

    @property
    def settings(self):
        return {"url": str(self._server.make_url("/mcp")), "token": "let-me-in", **NAMED}

    async def __aenter__(self):
        from aiohttp import test_utils, web

        app = web.Application()
        app.router.add_post("/mcp", self._serve)
        self._server = test_utils.TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        return self

    async def __aexit__(self, *_):
        await self._server.close()

    async def _serve(self, http):
        from aiohttp import web

        self.requests += 1
        if self.is_down:
            return web.Response(status=503)
        if http.headers.get("Authorization") != "Bearer let-me-in":
            return web.Response(status=401)
        request = await http.json()
        if request["method"] == "tools/call":
            self.calls.append((request["params"]["name"], request["params"]["arguments"]))
        response = respond(request, self.result_of)
        return web.json_response(response) if response else web.Response(status=202)


if __name__ == "__main__":
    for line in sys.stdin:
        print(line, file=sys.stderr)  # noqa: T201
        if response := respond(json.loads(line)):
            print(json.dumps(response), flush=True)  # noqa: T201
