"""A scripted model, for tests of the core that need no wire.

model.script("Hello.", Calls("forget", what="diet"), ModelUnavailableError("Down."))
model.learns("I keep bees", "hobby", "bees")   # archiving finds this fact in that message
model.prompts[-1], text_of(model.prompts[-1])
"""

import asyncio
import inspect
import json
import re
from collections import deque

from bot.errors import InputError
from bot.llm.model import ModelRefusedError, Traits, Usage


def text_of(prompt):
    return "\n".join([*prompt.system, *(line.text for line in prompt.lines), prompt.context])


class Calls:
    """A step of the script: the model runs a tool, then goes on to the next step."""

    def __init__(self, tool, /, **arguments):
        self.tool, self.arguments = tool, arguments


class ScriptedModel:
    def __init__(self, **traits):
        self.traits = Traits(**{"name": "scripted", "provider": "a test"} | traits)
        self.prompts = []
        """Of replies."""
        self.background_prompts = []
        self.tool_results = []
        self.answer = lambda prompt: "Noted."
        """Decides once the script has run out. It may be async."""
        self.before_fill = lambda shape: None
        """May be async, raise, or return the whole answer."""
        self.refuses = ()
        """A prompt that holds all of these words is refused."""
        self._script = deque()
        self._facts = []
        self._labels = []
        self._decisions = []

    def script(self, *steps):
        self._script.extend(steps)

    def learns(self, quote, key, value, change="set", about=None):
        self._facts.append(
            {"quote": quote, "key": key, "value": value, "change": change, "about": about}
        )

    def decides(self, *quotes, topic, outcome, replaces="", **more):
        """Archiving notes this wherever the first quote is. `replaces` quotes a shown decision."""
        self._decisions.append((quotes, replaces, {"topic": topic, "outcome": outcome} | more))

    def labels(self, quote, title, **weights):
        keywords = [{"word": word, "weight": weight} for word, weight in weights.items()]
        self._labels.append((quote, {"title": title, "keywords": keywords}))

    async def stream(self, prompt, meter, tools=(), web=None):
        self.prompts.append(prompt)
        meter(Usage(self.traits.name, input_tokens=1000, output_tokens=100))
        self._refuse(prompt)
        while self._script and isinstance(self._script[0], Calls):
            self.tool_results.append(await _run(self._script.popleft(), tools))
        step = self._script.popleft() if self._script else await _awaited(self.answer(prompt))
        for piece in step if isinstance(step, list) else [step]:
            if isinstance(piece, Exception):
                raise piece
            if isinstance(piece, asyncio.Event):
                await piece.wait()
            else:
                yield piece

    async def fill(self, prompt, shape, meter):
        self.background_prompts.append(prompt)
        meter(Usage(self.traits.name, input_tokens=1000, output_tokens=100))
        self._refuse(prompt)
        answer = await _awaited(self.before_fill(shape))
        return shape.model_validate(answer or self._filled(prompt.lines[-1].text, shape))

    async def check(self):
        pass

    async def close(self):
        pass

    def _refuse(self, prompt):
        if self.refuses and all(word in text_of(prompt) for word in self.refuses):
            raise ModelRefusedError("Refused.")

    def _decided(self, shown):
        numbered = re.findall(r"^\[(\d+)\] (.*)$", shown, re.MULTILINE)
        related = re.findall(r'^\{"id": "(d\d+)"(.*)$', shown, re.MULTILINE)
        for quotes, replaces, claim in self._decisions:
            if any(quotes[0] in line for _, line in numbered):
                cited = [number for number, line in numbered if any(q in line for q in quotes)]
                old = next((ref for ref, line in related if replaces and replaces in line), "")
                yield {"messages": cited, "replaces": old} | claim

    def _filled(self, shown, shape):
        if "summary" in shape.model_fields:
            said = re.findall(r'^(?!the bot:).+?: (".*")$', shown, re.MULTILINE)
            summary = "They said: " + " / ".join(map(json.loads, said))
            return {"summary": summary, "decisions": list(self._decided(shown))}
        if "keywords" in shape.model_fields:
            labels = (label for quote, label in self._labels if quote in shown)
            return next(labels, {"title": "", "keywords": []})
        lines = [json.loads(line) for line in shown.splitlines() if line.startswith('{"message"')]
        return {
            "facts": [
                fact | {"message": line["message"], "about": fact["about"] or line["speaker"]}
                for line in lines
                for fact in self._facts
                if fact["quote"] in line["text"]
            ]
        }


async def _run(call, tools):
    tool = next(tool for tool in tools if tool.name == call.tool)
    try:
        if isinstance(tool.arguments, dict):
            return await tool.run(call.arguments)
        return await tool.run(tool.arguments.model_validate(call.arguments))
    except InputError as error:
        return f"error: {error}"


async def _awaited(value):
    return await value if inspect.isawaitable(value) else value
