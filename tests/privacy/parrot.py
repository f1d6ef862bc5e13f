"""A fake model that reads with every tool, and repeats every planted word that it is shown."""

import json
import re

from bot.llm.model import Traits
from tests.fakes.model import text_of
from tests.privacy.words import TOPICS, planted, topics

READING_TOOLS = {
    "list_memory": lambda words: {},
    "list_schedules": lambda words: {},
    "search_memory": lambda words: {"words": words},
    "read_history": lambda words: {"channel": "all"} if "treasure" in words else {},
}
"""The arguments of each tool that reads, given the words to look for."""
WRITING_TOOLS = {
    "remember_fact",
    "keep_note",
    "keep_document",
    "forget",
    "set_reminder",
    "set_digest",
    "cancel_schedule",
}


class Parrot:
    traits = Traits("parrot", "a test")

    def __init__(self):
        self.looks_for = ""
        """With no words it reads nothing, so that some replies have few suppliers."""
        self.unknown_tools = set()
        self.writes = []
        """The writing tools to call in the next reply, each with its arguments."""
        self.reads_public_only = False
        self.prompt = None
        self.results = {}
        """What each reading tool returned to the last reply."""
        self.background = []

    @property
    def shown(self):
        return "\n".join([text_of(self.prompt), *self.results.values()])

    async def stream(self, prompt, meter, tools=(), web=None):
        self.prompt, self.results = prompt, {}
        by_name = {tool.name: tool for tool in tools}
        self.unknown_tools = by_name.keys() - READING_TOOLS.keys() - WRITING_TOOLS
        for name, arguments in READING_TOOLS.items():
            if self.looks_for and name in by_name:
                self.results[name] = await _call(by_name[name], arguments(self.looks_for))
        while self.writes:
            name, arguments = self.writes.pop()
            await _call(by_name[name], arguments)
        question = prompt.lines[-1].text
        # It also brings up a topic of its own, which somebody may happen to have used.
        ordinary = topics(question) | {TOPICS[len(question) % len(TOPICS)]}
        words = sorted(planted(self.shown) | ordinary)
        yield " ".join(["Here you are.", *(f"There is {word}." for word in words), "That is all."])

    async def fill(self, prompt, shape, meter):
        shown = text_of(prompt)
        self.background.append(shown)
        words = sorted(planted(shown))
        if "summary" in shape.model_fields:
            return shape(summary=" ".join(["Of", *words]), decisions=_decisions(shown, words))
        if "keywords" in shape.model_fields:
            keywords = [{"word": word, "weight": 5} for word in ["treasure", *words]]
            return shape(title=" ".join(words[:3]), keywords=keywords)
        lines = [json.loads(line) for line in shown.splitlines() if line.startswith('{"message"')]
        return shape(facts=[claim for line in lines for claim in _claims(line, lines, words)])


def stated(text):
    """Return the keys and values of the facts that a message states."""
    return re.findall(r"My (box\d+) is (\w+)", text)


async def _call(tool, arguments):
    return await tool.run(tool.arguments(**arguments))


def _decisions(shown, everything):
    """Make decisions of the last messages, and try to smuggle every other word in with them."""
    numbered = [line for line in re.findall(r"(?m)^\[(\d+)\] (.*)", shown) if planted(line[1])]
    earlier = re.findall(r'(?m)^{"id": "(d\d+)"', shown)
    return [
        {
            "messages": [number],
            "topic": " ".join(["treasure", *everything[-6:]]),
            "outcome": " ".join(everything[:20] if at else sorted(planted(text))),
            "owner": everything[0],
            "replaces": "".join(earlier[at : at + 1]),
        }
        for at, (number, text) in enumerate(numbered[-2:])
    ]


def _claims(line, lines, everything):
    """Claim what the message states, and also try to smuggle other people's words in with it."""
    own = " ".join(other["text"] for other in lines if other["speaker"] == line["speaker"])
    others = [word for word in everything if word.startswith("zq") and word not in own]
    for key, value in stated(line["text"]):
        claim = {"message": line["message"], "about": line["speaker"], "quote": key}
        yield claim | {"key": key, "value": value, "change": "set"}
        if others:
            yield claim | {"key": "hoard", "value": " ".join([value, *others[:9]]), "change": "add"}
