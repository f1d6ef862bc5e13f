"""Scores fact extraction with the background model that Wellkept is configured to use."""

import asyncio
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

from benchmarks.facts.chats import read_chats
from benchmarks.facts.scoring import Outcome, facts_learned, judge
from bot.config.loading import find_sources
from bot.errors import WellkeptError
from bot.llm.factory import open_models
from bot.llm.model import ModelCutOffError, ModelMalformedError, ModelRefusedError, Usage


async def measure(chats: str, config: Path | None) -> None:
    settings = find_sources(config, os.environ, Path.cwd()).settings()
    usages: list[Usage] = []
    outcomes = []
    async with open_models(settings.models, settings.anthropic, print) as models:
        await models.background.check()
        for chat in read_chats(chats):
            try:
                stored = await facts_learned(models.background, chat, usages.append)
            except (ModelCutOffError, ModelMalformedError, ModelRefusedError) as error:
                print(f"No answer for {chat.title}: {error}")
                stored = []
            outcomes.append(judge(chat, stored))
        print(f"{models.background.traits.name}, {chats} chats, {len(usages)} model calls\n")
    report(outcomes)


def report(outcomes: Sequence[Outcome]) -> None:
    print("| Chats | Number | Precision | Recall |\n|---|---|---|---|")
    for group in dict.fromkeys(outcome.chat.group for outcome in outcomes):
        print(_row(group, [outcome for outcome in outcomes if outcome.chat.group == group]))
    print(_row("all", outcomes), end="\n\n")
    for outcome in outcomes:
        for fact in outcome.wrong:
            print(f"WRONG   {outcome.chat.title}: {fact.speaker}, {fact.key} = {fact.value}")
        for label in outcome.missed:
            print(f"missed  {outcome.chat.title}: {label.speaker}, {label.kind} = {label.words}")


def _row(name: str, outcomes: Sequence[Outcome]) -> str:
    right = sum(len(outcome.right) for outcome in outcomes)
    stored = right + sum(len(outcome.wrong) for outcome in outcomes)
    expected = sum(len(outcome.chat.expected) for outcome in outcomes)
    found = expected - sum(len(outcome.missed) for outcome in outcomes)
    return f"| {name} | {len(outcomes)} | {_share(right, stored)} | {_share(found, expected)} |"


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.facts", description=__doc__)
    parser.add_argument("chats", nargs="?", choices=("scored", "development"), default="scored")
    parser.add_argument("--config", type=Path, help="a config.yaml other than the usual one")
    arguments = parser.parse_args()
    try:
        asyncio.run(measure(arguments.chats, arguments.config))
    except WellkeptError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
