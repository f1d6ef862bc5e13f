"""The requests that Anthropic's Messages API answers with 400."""

import base64

from tests.fakes.claude_web import check_web_blocks, check_web_tool
from tests.fakes.model_server import check_tool, require

FIELDS = {"model", "max_tokens", "messages", "system", "stream", "tools", "tool_choice"}
FIELDS |= {"output_config", "metadata", "stop_sequences", "thinking", "cache_control"}
UNSUPPORTED_IN_SCHEMAS = {"minimum", "maximum", "minLength", "maxLength", "maxItems"}
MAGIC = {
    "image/jpeg": b"\xff\xd8\xff",
    "image/png": b"\x89PNG",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    "application/pdf": b"%PDF",
}


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def prefix_order(body):
    """Every tool and block with its role, in the order that the cache reads them."""
    return [
        *(("tool", tool) for tool in body.get("tools", [])),
        *(("system", block) for block in blocks_of(body.get("system", []))),
        *((m["role"], block) for m in body["messages"] for block in blocks_of(m["content"])),
    ]


def check_request(body):
    require(body.keys() <= FIELDS, f"{sorted(body.keys() - FIELDS)}: Extra inputs not permitted")
    require(body.get("max_tokens", 0) > 0, "max_tokens: Field required")
    check_turns(body.get("messages"))
    names = [tool["name"] for tool in body.get("tools", [])]
    require(len(set(names)) == len(names), "tools: Tool names must be unique")
    for number, tool in enumerate(body.get("tools", [])):
        if "type" in tool:
            check_web_tool(tool, names)
        else:
            check_tool(tool["name"], tool["input_schema"], f"tools.{number}.custom")
    blocks = [block for _, block in prefix_order(body)]
    check_web_blocks(blocks, names)
    require(sum("cache_control" in block for block in blocks) <= 4, "At most 4 cache breakpoints")
    for block in blocks:
        check_block(block)
    forced = body.get("tool_choice", {}).get("type") in ("any", "tool")
    require(not forced or "haiku" in body["model"], "tool_choice: cannot be forced on this model")
    uses_tools = any(block.get("type") == "tool_use" for block in blocks)
    require(body.get("tools") or not uses_tools, "tools: required with tool_use blocks")
    output = body.get("output_config", {})
    if "effort" in output:
        require(
            "haiku-4-5" not in body["model"], "This model does not support the effort parameter"
        )
    if "format" in output:
        check_schema(output["format"]["schema"])


def check_turns(messages):
    require(messages, "messages: at least one message is required")
    require(messages[0]["role"] == "user", "messages: the first message must use the user role")
    is_paused = any(b["type"] == "server_tool_use" for b in blocks_of(messages[-1]["content"]))
    require(
        messages[-1]["role"] == "user" or is_paused, "This model does not support assistant prefill"
    )
    asked = set()
    for message in messages:
        require(message["role"] in ("user", "assistant"), "messages: unexpected role")
        blocks = blocks_of(message["content"])
        require(blocks, "messages: content must not be empty")
        answered = {block["tool_use_id"] for block in blocks if block["type"] == "tool_result"}
        require(answered == asked, "Each tool_use needs a tool_result in the next message")
        asked = {block["id"] for block in blocks if block["type"] == "tool_use"}
        require(not asked or blocks[0]["type"] == "thinking", "The thinking block was left out")


def check_block(block):
    match block.get("type"):
        case "text":
            require(block["text"].strip(), "text content blocks must contain non-whitespace text")
            require(block.keys() <= {"type", "text", "cache_control", "citations"}, "Extra inputs")
        case "thinking":
            require(block.get("signature") == "signed", "Invalid signature in thinking block")
        case "tool_use":
            require(isinstance(block["input"], dict), "tool_use.input: must be an object")
        case "image" | "document":
            source = block["source"]
            magic = MAGIC.get(source["media_type"])
            require(magic, "media_type: not supported")
            require((block["type"] == "document") == (magic == b"%PDF"), "Wrong type of block")
            require(base64.b64decode(source["data"]).startswith(magic), "media_type: mismatch")
            require(block["type"] == "document" or len(source["data"]) <= 10 * 2**20, "Too large")


def check_schema(schema):
    unsupported = sorted(schema.keys() & UNSUPPORTED_IN_SCHEMAS)
    require(not unsupported, f"output_config.format.schema: {unsupported} not supported")
    if schema.get("type") == "object":
        require(schema.get("additionalProperties") is False, "additionalProperties must be false")
    for inner in (
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", []),
        *([schema["items"]] if "items" in schema else []),
    ):
        check_schema(inner)
