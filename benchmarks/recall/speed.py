"""Times searches through the database, alternating setups so that all run under the same load.

python -m benchmarks.recall.speed DATA [--mem0 FOLDER]
"""

import asyncio
from argparse import Namespace
from collections import defaultdict
from contextlib import AsyncExitStack
from random import random
from statistics import median, quantiles
from time import perf_counter

from benchmarks.recall.arguments import parser_for
from benchmarks.recall.filler import filler
from benchmarks.recall.mem0_process import mem0_holding
from benchmarks.recall.public_sets import read_locomo_in
from benchmarks.recall.stored import SPACE, private, scratch_database, store
from bot.audience import Audience
from bot.config.recall import RecallSettings
from bot.events import Place, Visibility
from bot.recall.search import Query, Recall
from bot.records import Message

SMALL, LARGE = 5000, 100_000
CHANNELS = 250
QUERIES = 200
LIMIT = 10

ALONE = "5,000 messages"
BESIDE_OTHERS = "5,000, and 100,000 of other audiences"
SPREAD = f"5,000 over {CHANNELS} public channels"
MANY = "100,000 messages"
MEM0 = "mem0, 5,000 messages"


async def open_side(
    stack: AsyncExitStack, channels: dict[Place, list[Message]], query: Query
) -> tuple[Recall, Audience, float]:
    """Store and index every channel. Return the last one's audience, and its time to index."""
    database = await stack.enter_async_context(scratch_database())
    audiences = [await store(database, place, said) for place, said in channels.items()]
    recall = Recall(database, RecallSettings())
    stack.push_async_callback(recall.close)
    for audience in audiences:
        start = perf_counter()
        await recall.search(audience, query, LIMIT)
    return recall, audience, perf_counter() - start


def layouts(said: list[Message]) -> dict[str, dict[Place, list[Message]]]:
    ours, step = {private("ours"): said[:SMALL]}, SMALL // CHANNELS
    others = {private(f"other {at}"): said[at : at + SMALL] for at in range(0, LARGE, SMALL)}
    public = {
        Place(SPACE, str(at), Visibility.PUBLIC): said[at : at + step]
        for at in range(0, SMALL, step)
    }
    many = {private("ours"): said}
    return {ALONE: ours, BESIDE_OTHERS: others | ours, SPREAD: public, MANY: many}


async def run(arguments: Namespace) -> None:
    locomo = read_locomo_in(arguments.data)
    said = filler(locomo, LARGE)
    queries = [question.query for history in locomo for question in history.questions]
    seconds = defaultdict(list)
    async with AsyncExitStack() as stack:
        mem0 = arguments.mem0 and stack.enter_context(mem0_holding(said[:SMALL], arguments.mem0))
        sides = {
            name: await open_side(stack, channels, queries[0])
            for name, channels in layouts(said).items()
        }
        for query in queries[:: max(1, len(queries) // QUERIES)]:
            if mem0:
                seconds[MEM0].append(mem0.search(query.text, LIMIT)[1])
            for name, (recall, audience, _) in sorted(sides.items(), key=lambda _: random()):
                start = perf_counter()
                await recall.search(audience, query, LIMIT)
                seconds[name].append(perf_counter() - start)
    report(seconds)
    for name in (ALONE, MANY):
        print(f"Indexing {name} after a start took {sides[name][2]:.1f} s")


def report(seconds: dict[str, list[float]]) -> None:
    p50 = {name: median(times) for name, times in seconds.items()}
    for name, times in sorted(seconds.items()):
        slow = quantiles(times, n=20)[-1]
        print(f"{name:40} median {p50[name] * 1000:6.2f} ms, 95% within {slow * 1000:6.2f} ms")
    print(f"Other audiences make it {p50[BESIDE_OTHERS] / p50[ALONE]:.2f} times slower")
    if MEM0 in p50:
        for name in (ALONE, MANY):
            print(f"At {name}, {p50[MEM0] / p50[name]:.1f} times faster than mem0 at 5,000")


if __name__ == "__main__":
    asyncio.run(run(parser_for(__doc__, mem0=True).parse_args()))
