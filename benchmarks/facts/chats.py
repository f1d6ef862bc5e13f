"""Labelled chats, and the text files that hold them.

    == group: title              starts a chat
    Ana: I live in Porto         a message; `bot` is the bot; an indented line continues it
    --                           the conversation ends, and another starts a day later
    + Ana home Porto/Oporto      a fact that is current at the end: whose, its kind, its words
    ~ Ana brother                true, but too slight to demand: it counts neither way

A slash parts alternatives.
"""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Label:
    speaker: str
    kind: str
    words: str


@dataclass(slots=True)
class Chat:
    group: str
    title: str
    conversations: list[list[tuple[str, str]]] = field(default_factory=lambda: [[]])
    expected: list[Label] = field(default_factory=list)
    tolerated: list[Label] = field(default_factory=list)


def read_chats(name: str) -> list[Chat]:
    """Read `scored` or `development`."""
    chats: list[Chat] = []
    for line in Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("== "):
            group, title = line[3:].split(": ", 1)
            chats.append(Chat(group, title))
        elif line and not line.startswith("#"):
            _add(chats[-1], line)
    return chats


def _add(chat: Chat, line: str) -> None:
    said = chat.conversations[-1]
    if line == "--":
        chat.conversations.append([])
    elif line.startswith("+ "):
        chat.expected.append(Label(*line[2:].split(" ", 2)))
    elif line.startswith("~ "):
        speaker, words = line[2:].split(" ", 1)
        chat.tolerated.append(Label(speaker, "", words))
    elif line.startswith(" "):
        speaker, text = said.pop()
        said.append((speaker, f"{text}\n{line.strip()}"))
    else:
        speaker, text = line.split(": ", 1)
        said.append((speaker, text))
