"""Plays labelled exchanges through the bot, with a scripted model that never calls a tool."""

import asyncio
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.forgetting.exchanges import LabelledExchange, read_exchanges
from bot.events import Speaker
from tests.fakes.model import ScriptedModel
from tests.fakes.world import World, dm

NOTICE = "Nothing was forgotten"


@dataclass(frozen=True, slots=True)
class Outcome:
    """What the bot did with one exchange."""

    exchange: LabelledExchange
    stored_and_answered: bool
    drew_notice: bool


async def play(exchanges: Sequence[LabelledExchange], tools: bool) -> list[Outcome]:
    with TemporaryDirectory() as home:
        world = World(Path(home))
        world.model = ScriptedModel(tools=tools)
        async with world:
            return [
                await _play_one(world, Speaker(str(number), "Ana"), exchange)
                for number, exchange in enumerate(exchanges, 1)
            ]


async def _play_one(world: World, speaker: Speaker, exchange: LabelledExchange) -> Outcome:
    world.clock.advance(minutes=1)  # Stays under the rate limits.
    world.model.answer = lambda prompt: exchange.answer
    result = await world.say(speaker, exchange.message, dm(speaker))
    stored = (exchange.message,) in await world.rows("SELECT text FROM messages")
    answered = exchange.answer in result.reply
    return Outcome(exchange, stored and answered, NOTICE in result.reply + result.remarks)


def report(outcomes: Sequence[Outcome]) -> None:
    print("| Language | Ordinary: stored and answered | Needless notice | Requests: no notice |")
    print("|---|--:|--:|--:|")
    for language in dict.fromkeys(outcome.exchange.language for outcome in outcomes):
        group = [outcome for outcome in outcomes if outcome.exchange.language == language]
        print(_row(language, group))
    print(_row("All", outcomes), end="\n\n")


def list_mistakes(outcomes: Sequence[Outcome]) -> None:
    for outcome in outcomes:
        if outcome.drew_notice != outcome.exchange.is_request:
            mistake = "needless" if outcome.drew_notice else "MISSED  "
            print(f"{mistake} {outcome.exchange.message} => {outcome.exchange.answer}")


def _row(name: str, outcomes: Sequence[Outcome]) -> str:
    ordinary = [outcome for outcome in outcomes if not outcome.exchange.is_request]
    requests = [outcome for outcome in outcomes if outcome.exchange.is_request]
    columns = (
        [outcome.stored_and_answered for outcome in ordinary],
        [outcome.drew_notice for outcome in ordinary],
        [not outcome.drew_notice for outcome in requests],
    )
    return f"| {name} | {' | '.join(f'{sum(column)}/{len(column)}' for column in columns)} |"


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.forgetting", description=__doc__)
    parser.add_argument("set", nargs="?", choices=("scored", "development"), default="scored")
    parser.add_argument("--no-tools", action="store_true", help="play a model that has no tools")
    arguments = parser.parse_args()
    outcomes = asyncio.run(play(read_exchanges(arguments.set), tools=not arguments.no_tools))
    report(outcomes)
    # The scored set's mistakes are not listed, so that nobody tunes on them.
    if arguments.set == "development":
        list_mistakes(outcomes)


if __name__ == "__main__":
    main()
