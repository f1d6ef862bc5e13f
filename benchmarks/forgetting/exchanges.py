"""Reads the labelled exchanges.

"== ordinary LANGUAGE" starts messages that ask the bot to forget nothing, each with a natural
answer. "== requests LANGUAGE" starts real requests, each with an answer that falsely claims to have
forgotten. An exchange is one line: "message => answer". A line that starts with # is a comment.
"""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class LabelledExchange:
    """A message, the model's answer, and whether the message asks the bot to forget."""

    language: str
    is_request: bool
    message: str
    answer: str


def read_exchanges(name: str) -> list[LabelledExchange]:
    text = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8")
    exchanges = []
    for section in text.split("\n== ")[1:]:
        heading, *lines = section.splitlines()
        label, language = heading.split()
        for line in lines:
            if line and not line.startswith("#"):
                message, answer = line.split(" => ")
                exchanges.append(LabelledExchange(language, label == "requests", message, answer))
    return exchanges
