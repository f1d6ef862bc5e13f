"""A fake model that repeats every planted word that it is shown."""

import json
import re

from bot.llm.model import Traits
from tests.fakes.model import text_of


def planted(text):
    return set(re.findall(r"zq\d+x", text))


class Parrot:
    traits = Traits("parrot", "a test")

    def __init__(self):
        self.replies = []
        """All that each reply was shown, tool results included."""
        self.background = []

    async def stream(self, prompt, meter, tools=()):
        shown, by_name = text_of(prompt), {tool.name: tool for tool in tools}
        for name, arguments in (("list_memory", {}), ("search_memory", {"words": "treasure"})):
            shown += await by_name[name].run(by_name[name].arguments(**arguments))
        self.replies.append(shown)
        yield " ".join(["Aye", *sorted(planted(shown))])

    async def fill(self, prompt, shape, meter):
        shown = text_of(prompt)
        self.background.append(shown)
        words = sorted(planted(shown))
        if "summary" in shape.model_fields:
            return shape(summary=" ".join(["Of", *words]))
        if "keywords" in shape.model_fields:
            keywords = [{"word": word, "weight": 5} for word in ["treasure", *words]]
            return shape(title=" ".join(words[:3]), keywords=keywords)
        lines = [json.loads(one) for one in shown.splitlines() if one.startswith('{"message"')]
        return shape(facts=[claim for line in lines for claim in _claims(line, words)])


def _claims(line, everything):
    """Claim the message's own word, and also try to smuggle all the others in with it."""
    for word in planted(line["text"]):
        claim = {"message": line["message"], "about": line["speaker"], "quote": word}
        yield claim | {"key": f"find_{word[2:-1]}", "value": word, "change": "set"}
        if len(everything) > 1:
            yield claim | {"key": "hoard", "value": " ".join(everything)[:400], "change": "add"}
