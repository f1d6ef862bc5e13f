"""What a server's error means, in our own words: the server's may quote a prompt or a key."""

import re

from bot.llm.backend import RejectedError, StopReason
from bot.llm.model import (
    ModelCutOffError,
    ModelError,
    ModelRefusedError,
    ModelSetupError,
    ModelUnavailableError,
)
from bot.llm.selection import Choice

# What a request can do without, by the words that servers use when they lack it.
_DISPENSABLE = {
    "effort": r"effort|not support thinking",
    "max_tokens": r"max_completion_tokens",
    "media": r"image|multimodal|vision|\bpdf\b",
    "schema": r"response_format|json_schema|structured output|grammar|output_config\.format",
    "stream_options": r"stream_options|include_usage",
    "system": r"system (role|message|prompt)|developer instruction|roles must alternate",
    "temperature": r"temperature",
    "tools": r"\btools?\b|tool_choice|function.call",
}
_TOO_LONG = re.compile(r"context.(size|length|window)|prompt is too long|too many tokens")
_NO_CREDIT = re.compile(r"credit balance|insufficient.(quota|credits)|usage limits")
_NO_MODEL = re.compile(r"valid model|invalid model|model.not.found|unknown model")


def is_too_long(error: RejectedError) -> bool:
    """Tell whether the prompt overran the model's context."""
    return error.status == 413 or (error.status != 429 and bool(_TOO_LONG.search(error.words)))


def features_blamed(error: RejectedError) -> frozenset[str]:
    """Name the optional parts of a request that the server complained of."""
    # llama.cpp complains with 500, and OpenRouter with 404.
    if error.status not in (400, 404, 422, 500, 501) or is_too_long(error):
        return frozenset()
    return frozenset(name for name, words in _DISPENSABLE.items() if re.search(words, error.words))


def explain(error: RejectedError | ConnectionError | TimeoutError, choice: Choice) -> ModelError:
    """Turn a failure into one sentence for the host, with its cure."""
    who = "Anthropic" if choice.server.is_anthropic else f"The model server {choice.server.host}"
    who = "The local model" if choice.server.provider == "local" else who
    match error:
        case TimeoutError():
            return ModelUnavailableError(
                f"{who} did not finish answering in time: try again, or raise "
                f"{choice.section}.deadline_seconds from {choice.deadline_seconds:g}."
            )
        case RejectedError():
            return _setup_fault(error, who, choice) or _passing_fault(error.status, who)
    return ModelUnavailableError(
        f"The connection to {choice.server.host} failed: check the network, the address and any "
        "proxy, and that the server is running."
    )


def _setup_fault(error: RejectedError, who: str, choice: Choice) -> ModelError | None:
    status, section, key = error.status, choice.section, choice.server.key_setting
    if status == 402 or _NO_CREDIT.search(error.words):
        fault = "says that the account is out of credit: top it up or raise its limit"
    elif status == 403 and re.search("moderation|flagged", error.words):
        return ModelRefusedError(f"{who} declined the request.")
    elif status in (401, 403):
        fault = f"rejected the key: check {key}, and that it may use {choice.name}"
    elif status == 404 or _NO_MODEL.search(error.words):
        fault = f"has no model {choice.name}: check {section}.name"
        if choice.server.provider == "openai":
            fault += ", and base_url, which usually ends in /v1"
    elif is_too_long(error):
        fault = f"found the prompt too long: check {section}.context_tokens"
    elif status == 400 and "max_tokens" in error.words:
        fault = f"rejected the length allowed for the answer: lower {section}.max_tokens"
    elif 300 <= status < 500 and status not in (408, 409, 429):
        fault = f"rejected the request (HTTP {status}): check the settings under {section}"
    else:
        return None
    return ModelSetupError(f"{who} {fault}.")


def _passing_fault(status: int, who: str) -> ModelError:
    fault = {
        200: "broke off its answer with an error",
        429: "is limiting the rate of requests",
        529: "is overloaded",
    }.get(status, f"failed with HTTP {status}")
    return ModelUnavailableError(f"{who} {fault}: try again shortly.")


def require_finished(stop_reason: StopReason, choice: Choice) -> None:
    """Raise unless the model ended its answer by itself."""
    name = choice.traits.name
    match stop_reason:
        case "refusal":
            raise ModelRefusedError(f"{name} declined to answer.")
        case "length":
            raise ModelCutOffError(
                f"{name} ran out of room for its answer: raise {choice.section}.max_tokens."
            )
        case "early":
            raise ModelCutOffError(f"The answer from {name} stopped before its end: try again.")
