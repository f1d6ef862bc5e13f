"""Rewrites server errors as safe messages, since the originals may quote a prompt or a key."""

import re

from bot.llm.backend import ModelRequest, RejectedError, StopReason
from bot.llm.model import (
    ModelCutOffError,
    ModelError,
    ModelRefusedError,
    ModelSetupError,
    ModelUnavailableError,
)
from bot.llm.selection import Choice

# Optional request features, and patterns for the errors of servers that lack them.
# The ones that are missed least come first.
_OPTIONAL = {
    "effort": r"effort|not support thinking",
    "reasoning": r"reasoning_effort\W+to\W+none",
    "max_tokens": r"max_completion_tokens",
    "stream_options": r"stream_options|include_usage",
    "temperature": r"temperature",
    "system": r"system (role|message|prompt)|developer instruction|roles must alternate",
    "schema": r"response_format|json_schema|structured output|grammar|output_config\.format",
    "media": r"image|multimodal|vision|\bpdf\b",
    "web": r"web.(search|fetch)",
    "outside_tools": r"\btools[.\[]\d|input_schema|schema for function|function_declarations",
    "tools": r"\btools?\b|tool_choice|function.call",
}
_LOSSES = {
    "effort": "rejects {section}.effort, so it is asked without it",
    "reasoning": "rejects tools while it reasons, so its reasoning is turned off",
    "web": "rejects web search, so it answers without the web: check that your account allows it",
    "outside_tools": "rejected an outside tool's description, so it answered without outside tools",
    "tools": "rejects tools, so it cannot save, forget or search memory while it replies",
}
_TOO_LONG = re.compile(r"context.(size|length|window)|prompt is too long|too many tokens")
_NO_CREDIT = re.compile(r"credit balance|insufficient.(quota|credits)|usage limits")
_WORKSPACE = re.compile(r"workspace.id|workspace\b.{0,60}not found")
_NO_MODEL = re.compile(r"valid model|invalid model|model.not.found|unknown model")


def feature_to_drop(error: RejectedError, request: ModelRequest, choice: Choice) -> str | None:
    """Return one feature to try without. An error may name several when only one is at fault."""
    in_use = {
        "effort": choice.effort,
        "temperature": request.shape,
        "schema": request.shape,
        "media": request.prompt.media,
        "web": request.web,
        "outside_tools": any(isinstance(tool.arguments, dict) for tool in request.tools),
        "tools": request.tools or request.web,
    }
    blamed = features_blamed(error) - request.without
    return next((name for name in _OPTIONAL if name in blamed and in_use.get(name, True)), None)


def loss_notices(features: frozenset[str], choice: Choice) -> list[str]:
    """Describe, for the host, those dropped features that somebody would miss."""
    losses = (loss for name, loss in _LOSSES.items() if name in features)
    return [f"{choice.traits.name} {loss.format(section=choice.section)}." for loss in losses]


def is_too_long(error: RejectedError) -> bool:
    """Return whether the prompt exceeded the model's context window."""
    return error.status == 413 or (error.status != 429 and bool(_TOO_LONG.search(error.words)))


def features_blamed(error: RejectedError) -> frozenset[str]:
    """Return the optional request features that the server's error mentions."""
    # llama.cpp reports these with 500, and OpenRouter with 404.
    if error.status not in (400, 404, 422, 500, 501) or is_too_long(error):
        return frozenset()
    return frozenset(name for name, words in _OPTIONAL.items() if re.search(words, error.words))


def explain(error: RejectedError | ConnectionError | TimeoutError, choice: Choice) -> ModelError:
    """Turn a failure into one sentence that tells the host what went wrong and what to do."""
    who = "Anthropic" if choice.server.is_anthropic else f"The model server {choice.server.host}"
    who = "The local model" if choice.server.provider == "local" else who
    match error:
        case TimeoutError():
            return ModelUnavailableError(
                f"{who} did not finish answering in time: try again, or raise "
                f"{choice.section}.deadline_seconds from {choice.deadline_seconds:g}."
            )
        case RejectedError():
            return _setup_error(error, who, choice) or _temporary_error(error.status, who)
    return ModelUnavailableError(
        f"The connection to {choice.server.host} failed: check the network, the address and any "
        "proxy, and that the server is running."
    )


def _setup_error(error: RejectedError, who: str, choice: Choice) -> ModelError | None:
    status, section, key = error.status, choice.section, choice.server.key_setting
    if status == 402 or _NO_CREDIT.search(error.words):
        problem = "says that the account is out of credit: top it up or raise its limit"
    elif status == 403 and re.search("moderation|flagged", error.words):
        return ModelRefusedError(f"{who} declined the request.")
    elif choice.server.is_anthropic and _WORKSPACE.search(error.words):
        problem = (
            "needs to know which workspace this key is used in: set anthropic.workspace_id, or "
            "ANTHROPIC_WORKSPACE_ID, to the id of one that the key can reach"
        )
    elif status in (401, 403):
        problem = f"rejected the key: check {key}, and that it may use {choice.name}"
    elif status == 404 or _NO_MODEL.search(error.words):
        problem = f"has no model {choice.name}: check {section}.name"
        if choice.server.provider == "openai":
            problem += ", and base_url, which usually ends in /v1"
    elif is_too_long(error):
        problem = f"found the prompt too long: check {section}.context_tokens"
    elif status == 400 and "max_tokens" in error.words:
        problem = f"rejected the answer length limit: lower {section}.max_tokens"
    elif 300 <= status < 500 and status not in (408, 409, 429):
        problem = f"rejected the request (HTTP {status}): check the settings under {section}"
    else:
        return None
    return ModelSetupError(f"{who} {problem}.")


def _temporary_error(status: int, who: str) -> ModelError:
    problem = {
        200: "failed partway through its answer",
        429: "is limiting the rate of requests",
        529: "is overloaded",
    }.get(status, f"failed with HTTP {status}")
    return ModelUnavailableError(f"{who} {problem}: try again shortly.")


def require_finished(stop_reason: StopReason, choice: Choice) -> None:
    """Raise unless the model finished its answer normally."""
    name = choice.traits.name
    match stop_reason:
        case "refusal":
            raise ModelRefusedError(f"{name} declined to answer.")
        case "length":
            raise ModelCutOffError(
                f"{name} reached its length limit: raise {choice.section}.max_tokens."
            )
        case "early" | "paused":
            raise ModelCutOffError(f"The answer from {name} was cut off: try again.")
