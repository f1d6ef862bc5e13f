"""Labelled histories: LoCoMo, a version with shorter messages, and the project's own chats."""

import json
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from bot.audience import Reach
from bot.recall.index.features import sentences
from bot.recall.query import Query
from bot.records import Message
from bot.text.words import fold, keywords, split

WHERE_TO_GET = (
    "LoCoMo (Maharana et al., 2024; CC BY-NC 4.0) is data/locomo10.json in "
    "https://github.com/snap-research/locomo. Put it in the data folder's locomo/."
)
NOW = datetime(2025, 6, 20, 15, tzinfo=UTC)
CATEGORIES = {1: "several messages", 2: "time", 3: "inference", 4: "one message"}

_JOINED_SENTENCES = 0.35
_IDLE = timedelta(minutes=30)


class Purpose(StrEnum):
    """The kind of a question, as marked in `chats.txt`."""

    RECALL = "?"
    SMALL_TALK = "~"
    NEW_TOPIC = "!"


@dataclass(frozen=True)
class Question:
    """A query and its expected results."""

    query: Query
    evidence: frozenset[int]
    """The ids of the messages that answer it."""
    category: str = ""
    answer: str = ""
    purpose: Purpose = Purpose.RECALL

    def share_in(self, found: Iterable[int]) -> float:
        """Return the share of the evidence that is among these messages."""
        return len(self.evidence.intersection(found)) / len(self.evidence)


@dataclass
class History:
    """Messages, numbered from 1, and the questions about them."""

    title: str
    messages: list[Message] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    people: dict[str, int] = field(default_factory=dict)

    def person(self, name: str) -> int | None:
        return None if name == "Bot" else self.people.setdefault(name, len(self.people) + 1)

    def say(self, author: str, text: str, time: datetime) -> int:
        """Add a message. A pause starts a new conversation, as it does in the product."""
        number, person = len(self.messages) + 1, self.person(author)
        conversation = int(time.timestamp())
        if self.messages and abs(time - self.messages[-1].sent_at) < _IDLE:
            conversation = self.messages[-1].conversation_id
        self.messages.append(
            Message(number, conversation, 1, Reach.PRIVATE, str(number), person, author, text, time)
        )
        return number


def read_locomo(path: Path) -> list[History]:
    """Read LoCoMo's conversations, with the questions that have evidence."""
    try:
        histories = [_conversation(sample) for sample in json.loads(path.read_bytes())]
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise SystemExit(f"{path} cannot be read as LoCoMo ({error!r}). {WHERE_TO_GET}") from None
    if len(histories) < 2:
        raise SystemExit(f"{path} holds fewer than two conversations. {WHERE_TO_GET}")
    return histories


def in_bursts(history: History) -> History:
    """Split messages into the short bursts that people really type.

    When an evidence message is split, the piece closest to the answer becomes the evidence.
    """
    rng = random.Random(0)
    cut = History(history.title)
    pieces = {
        message.id: {
            cut.say(message.author, text, message.sent_at): text
            for text in _bursts(message.text, rng)
        }
        for message in history.messages
    }
    for question in history.questions:
        evidence = frozenset(_closest(pieces[number], question) for number in question.evidence)
        cut.questions.append(replace(question, evidence=evidence))
    return cut


def interleaved(history: History, histories: list[History]) -> History:
    """Interleave each conversation with those of the other histories, with no replies marked."""
    rng, mixed, numbers = random.Random(0), History(history.title), {}
    others = [_sessions(other) for other in histories if other is not history]
    for at, session in enumerate(_sessions(history)):
        time = session[0].sent_at
        talks = [session, *(sessions[at] for sessions in others if at < len(sessions))]
        order = [which for which, talk in enumerate(talks) for _ in talk]
        for which in rng.sample(order, len(order)):
            message = talks[which].pop(0)
            # Two histories may each have a speaker of one name.
            taken = which and message.author in history.people
            number = mixed.say("Namesake" if taken else message.author, message.text, time)
            if not which:
                numbers[message.id] = number
    for question in history.questions:
        evidence = frozenset(numbers[number] for number in question.evidence)
        mixed.questions.append(replace(question, evidence=evidence))
    return mixed


def read_chats() -> list[History]:
    """Read the project's own first-person chats."""
    text = Path(__file__).with_name("chats.txt").read_text("utf-8")
    return [_chat(*filter(None, block.splitlines())) for block in text.split("\n= ")[1:]]


def crowded(history: History, crowd: History) -> History:
    """Add other people's messages to a history, as distractors."""
    both = History(history.title, [*history.messages], history.questions, {**history.people})
    for message in crowd.messages:
        both.say(message.author, message.text, message.sent_at)
    return both


def _conversation(sample: dict) -> History:
    history, numbers = History(sample["sample_id"]), {}
    for key, turns in sample["conversation"].items():
        if re.fullmatch(r"session_\d+", key):
            written = sample["conversation"][f"{key}_date_time"]
            time = datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
            for turn in turns:
                text = " ".join(filter(None, [turn["text"], turn.get("blip_caption")]))
                numbers[turn["dia_id"]] = history.say(turn["speaker"], text, time)
    for item in sample["qa"]:
        # A few ids are misspelt, or share one string.
        cited = re.findall(r"D:?(\d+):0?(\d+)", " ".join(item["evidence"]))
        evidence = frozenset(filter(None, (numbers.get(f"D{a}:{b}") for a, b in cited)))
        if evidence and (category := CATEGORIES.get(item["category"])):
            query = Query(item["question"], NOW, UTC)
            history.questions.append(Question(query, evidence, category, str(item["answer"])))
    return history


def _sessions(history: History) -> list[list[Message]]:
    return [list(run) for _, run in groupby(history.messages, attrgetter("conversation_id"))]


def _bursts(text: str, rng: random.Random) -> Iterator[str]:
    burst, *rest = sentences(text.strip())
    for sentence in filter(str.strip, rest):
        if rng.random() < _JOINED_SENTENCES:
            burst += f" {sentence}"
        else:
            yield burst
            burst = sentence
    yield burst


def _closest(pieces: dict[int, str], question: Question) -> int:
    def starts(text: str) -> set[str]:
        return {word[:4] for word in keywords(split(fold(text)))}

    def closeness(number: int) -> tuple[int, int]:
        own = starts(pieces[number])
        shared = 2 * len(own & starts(question.answer)) + len(own & starts(question.query.text))
        return shared, len(pieces[number])

    return max(pieces, key=closeness)


def _chat(heading: str, *lines: str) -> History:
    title, asker = heading.split(" | ")
    history, time, tagged = History(title), NOW, {}
    for line in lines:
        line, _, tags = line.removesuffix("]").partition(" [")
        mark, _, text = line.partition(" ")
        if mark == "@":
            time = datetime.fromisoformat(f"{text}T12:00Z")
        elif mark.endswith(":"):
            tagged[tags] = history.say(mark[:-1], text, time)
        else:
            previous, _, text = text.rpartition(" >> ")
            query = Query(text, NOW, UTC, history.person(asker), previous)
            evidence = frozenset(tagged[tag] for tag in tags.split())
            history.questions.append(Question(query, evidence, title, purpose=Purpose(mark)))
    return history
