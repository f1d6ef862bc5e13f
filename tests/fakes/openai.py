"""A strict stand-in for an OpenAI-compatible server. See model_server.py for how to script it."""

import json
from itertools import pairwise

from aiohttp import web

from tests.fakes.model_server import Fault, ModelServer, Request, check_tool, count_tokens, require

MODEL = "llama-70b"
COMPLAINTS = {
    "tools": "this model does not support tools",
    "response_format": "response_format type json_schema is not supported",
    "stream_options": "Unrecognized request argument supplied: stream_options",
    "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    "reasoning_effort": "Unrecognized request argument supplied: reasoning_effort",
}
QUIRKS = {
    "parts": "Content is a list of parts, as Mistral's reasoning models send it.",
    "no_reason": "No chunk has a finish_reason.",
    "parsed_arguments": "A call's arguments are an object, and not its JSON.",
    "tools_or_effort": "Tools are rejected together with reasoning_effort.",
    "tools_or_reasoning": "Tools are rejected unless reasoning_effort is none.",
}
NO_TOOLS_WITH_EFFORT = (
    "Function tools with reasoning_effort are not supported for this model in "
    "/v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'."
)
THOUGHTS = ("A tool ", "would help.")
SIGNATURE = {"google": {"thought_signature": "c2lnbmVk"}}
_SIGNED = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
_SEALED = [{"type": "reasoning.encrypted", "data": data, "index": 0} for data in ("b25l", "dHdv")]
DETAIL_PIECES = [
    *(_SIGNED | {"text": thought, "signature": ""} for thought in THOUGHTS),
    _SIGNED | {"signature": "c2lnbmVk"},
    *_SEALED,
]
DETAILS = [_SIGNED | {"text": "".join(THOUGHTS), "signature": "c2lnbmVk"}, *_SEALED]


class FakeOpenAI(ModelServer):
    """Has the strictest chat template. `lacks` names request fields, or "system", to reject."""

    def __init__(self, answer=None, *, key=None, delay=0, lacks=(), context_tokens=32_000):
        super().__init__(answer, key=key, delay=delay)
        self.models = {MODEL}
        self.lacks = set(lacks)
        self.context_tokens = context_tokens
        self.thinks = False
        """Sends thoughts as DeepSeek, Gemini and OpenRouter do, and wants them back."""
        self.quirks = set()
        """Any of `QUIRKS`."""

    @property
    def url(self):
        return f"{self.origin}/v1"

    @property
    def settings(self):
        """The keys of `models.reply` that point here."""
        return {"base_url": self.url, "name": MODEL} | ({"api_key": self.key} if self.key else {})

    @property
    def env(self):
        """The variables that point a subprocess here."""
        return {f"WELLKEPT_MODELS__REPLY__{k.upper()}": v for k, v in self.settings.items()}

    def routes(self):
        return [web.post("/v1/chat/completions", self.complete), web.get("/v1/models", self._list)]

    async def _list(self, _):
        about = {"object": "model", "created": 0, "owned_by": "library"}
        return web.json_response(
            {"object": "list", "data": [{"id": name, **about} for name in self.models]}
        )

    def read(self, body, headers):
        require(body.get("model") in self.models, f"model '{body.get('model')}' not found", 404)
        for field in sorted(self.lacks & body.keys()):
            require(False, COMPLAINTS[field])
        assert self.quirks <= QUIRKS.keys()
        effort = body.get("reasoning_effort")
        if "tools" in body and effort != "none":
            clash = "tools_or_reasoning" in self.quirks or (
                effort and "tools_or_effort" in self.quirks
            )
            require(not clash, NO_TOOLS_WITH_EFFORT)
        messages = [(message["role"], text_of(message)) for message in body["messages"]]
        system = messages.pop(0)[1] if messages[0][0] == "system" else ""
        require(not (system and "system" in self.lacks), "System role not supported", 500)
        check_turns(body["messages"][bool(system) :])
        check_thoughts(body["messages"], self.thinks)
        for number, tool in enumerate(body.get("tools", [])):
            check_tool(tool["function"]["name"], tool["function"]["parameters"], f"tools[{number}]")
        request = Request(
            body,
            headers,
            system,
            messages,
            schema=body.get("response_format", {}).get("json_schema", {}).get("schema"),
            tools=[tool["function"]["name"] for tool in body.get("tools", [])],
        )
        fits = count_tokens(request.text) <= self.context_tokens
        require(fits, "the request exceeds the available context size")
        return request

    def error_body(self, fault):
        return {"error": {"code": fault.status, "message": fault.message}}

    def error_event(self):
        return event(self.error_body(Fault(502, "Provider returned error")))

    def events(self, request, answer):
        texts = answer.chunks
        if "parts" in self.quirks:
            thought = {"type": "thinking", "thinking": [{"type": "text", "text": THOUGHTS[0]}]}
            texts = [[thought], *([{"type": "text", "text": text}] for text in texts)]
        deltas = [{"role": "assistant", "content": None}, *({"content": text} for text in texts)]
        deltas += [{"reasoning_content": thought} for thought in THOUGHTS if self.thinks]
        deltas += [{"reasoning_details": [piece]} for piece in DETAIL_PIECES if self.thinks]
        for index, call in enumerate(answer.calls):
            opening = {"id": f"call_{len(self.requests)}_{index}", "type": "function"}
            opening["function"] = {"name": call.name, "arguments": call.json[:5]}
            opening |= {"extra_content": SIGNATURE} if self.thinks else {}
            rest = {"function": {"arguments": call.json[5:]}}
            if "parsed_arguments" in self.quirks:
                opening["function"]["arguments"], rest = (
                    "",
                    {"function": {"arguments": call.arguments}},
                )
            deltas += [{"tool_calls": [{"index": index, **part}]} for part in (opening, rest)]
        finished = "tool_calls" if answer.calls else "stop"
        reason = {"length": "length", "refusal": "content_filter"}.get(answer.ending, finished)
        closing = [] if "no_reason" in self.quirks else [chunk(request, {}, reason)]
        if request.body.get("stream_options", {}).get("include_usage"):
            usage = {"prompt_tokens": count_tokens(request.text) + 7}
            usage["completion_tokens"] = count_tokens("".join(answer.chunks)) + 1
            usage["prompt_tokens_details"] = {"cached_tokens": 7}
            closing.append(
                event({"object": "chat.completion.chunk", "choices": [], "usage": usage})
            )
        content = [": keep-alive\n\n", *(chunk(request, delta) for delta in deltas)]
        return content, [*closing, "data: [DONE]\n\n"]


def check_turns(messages):
    roles = [message["role"] for message in messages]
    require("system" not in roles, "The template takes instructions only at the start")
    alternate = all(first != second or first == "tool" for first, second in pairwise(roles))
    require(alternate and roles[:1] == ["user"], "The template needs turns in order")
    require(roles[-1] != "assistant", "The last turn must not be the assistant's")
    unanswered = set()
    for message in messages:
        if message["role"] == "tool":
            require(message["tool_call_id"] in unanswered, "Unknown call")
            unanswered.remove(message["tool_call_id"])
            continue
        require(not unanswered, "A call has no result")
        for call in message.get("tool_calls", []):
            require(isinstance(json.loads(call["function"]["arguments"]), dict), "Bad arguments")
            unanswered.add(call["id"])


def check_thoughts(messages, thinks):
    """A server wants back what it sent with its calls, and takes no field that it does not know."""
    thought, signature, details = ("".join(THOUGHTS), SIGNATURE, DETAILS) if thinks else [None] * 3
    for message in messages:
        for call in message.get("tool_calls", []):
            require(message.get("reasoning_content") == thought, "Wrong reasoning_content")
            require(call.get("extra_content") == signature, "Wrong thought_signature")
            require(message.get("reasoning_details") == details, "Invalid signature in thinking")


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


def chunk(request, delta, reason=None):
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return event({"object": "chat.completion.chunk", "model": request.model, "choices": [choice]})


def event(data):
    return f"data: {json.dumps(data)}\n\n"
