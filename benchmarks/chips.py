"""Times matching, importing and editing with many chips. Sides take turns, to meet the same load.

python -m benchmarks.chips
"""

import asyncio
import json
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from bot.commands.request import Call
from bot.lorebooks.importing import import_lorebook
from tests.fakes.world import ADMIN, ANA, GENERAL, World, channel

FEW, SOME, MANY = 100, 1000, 10_000
ROUNDS = 3
SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in ("a", "el", "in", "or", "u", "ith")]
CHATTER = (
    "so I was thinking that we could head over to the old town tonight and see if anyone there "
    "has heard about what happened last week, but only if you still want to go with me, okay?"
)


def keys_for(count: int) -> list[list[str]]:
    """Three keys an entry, half of them phrases. A smaller book is the start of a larger one."""
    random = Random(1)

    def word() -> str:
        return "".join(random.choices(SYLLABLES, k=3)).title()

    def key() -> str:
        return random.choice([word(), word(), f"{word()} {word()}", f"the {word()}"])

    return [[key() for _ in range(3)] for _ in range(count)]


def world_info(count: int) -> bytes:
    entries = {
        uid: {"uid": uid, "comment": f"Entry {uid}", "key": keys, "keysecondary": [], "order": 100}
        | {"content": f"{{{{char}}}} knows {keys[0]}: {CHATTER}", "selective": True}
        for uid, keys in enumerate(keys_for(count))
    }
    return json.dumps({"entries": entries}, indent=4).encode()


def messages() -> list[str]:
    """Thirty words each. Every second one names an entry that all the books have."""
    random, keys = Random(2), keys_for(FEW)
    return [
        " ".join(
            [*random.choices(CHATTER.split(), k=29), random.choice(keys)[0] if at % 2 else "then"]
        )
        for at in range(100)
    ]


@asynccontextmanager
async def fresh_world() -> AsyncIterator[World]:
    with TemporaryDirectory() as home:
        async with World(Path(home)) as world:
            yield world


async def seconds(work: Awaitable[object]) -> float:
    start = perf_counter()
    await work
    return perf_counter() - start


async def imported(world: World, data: bytes) -> None:
    space = (await world.core.directory.scene(GENERAL)).space
    await import_lorebook(world.core, space.id, "world.json", data)


async def matcher_of(world: World, count: int) -> Callable[[str], Awaitable[set[str]]]:
    await imported(world, world_info(count))
    scene = await world.core.directory.scene(GENERAL)

    async def match(text: str) -> set[str]:
        return {chip.name for chip, _ in await world.core.activation.match(scene, text)}

    return match


def expression_loop(count: int) -> Callable[[str], Awaitable[set[str]]]:
    """One expression for each entry, compiled beforehand."""
    patterns = {
        f"Entry {uid}": re.compile(rf"\b(?:{'|'.join(map(re.escape, keys))})\b", re.IGNORECASE)
        for uid, keys in enumerate(keys_for(count))
    }

    async def match(text: str) -> set[str]:
        return {name for name, pattern in patterns.items() if pattern.search(text)}

    return match


async def matching() -> None:
    async with fresh_world() as small, fresh_world() as large:
        sides = [await matcher_of(small, FEW), await matcher_of(large, MANY), expression_loop(MANY)]
        times = defaultdict(list)
        for _ in range(ROUNDS):
            for side in sides[:2]:
                times[side] += [await seconds(side(text)) for text in messages()]
        for text in messages():
            times[sides[2]].append(await seconds(sides[2](text)))
            assert await sides[1](text) == await sides[2](text)
        few, many, loop = (median(times[side]) * 1e6 for side in sides)
        print(f"Matching: {few:.0f} µs for {FEW} chips, {many:.0f} µs for {MANY:,}")
        print(f"  {many / few:.2f} times the cost; {loop / many:,.0f} times faster than the loop")
        await managing(large)


async def managing(world: World) -> None:
    times = defaultdict(list)
    suggest = partial(world.bot.commands.suggest, Call(GENERAL, ADMIN, "/chips show"), "name")
    for at in range(ROUNDS):
        steps = {
            "edit": world.run(ADMIN, f'/chips edit "Entry {at}" keywords=changed{at}'),
            "the next match": world.chatter(ANA, f"changed{at}"),
            "a page": world.run(ADMIN, "/chips list page=500"),
            "autocomplete": suggest("Entry 99"),
            "search": world.run(ADMIN, "/chips search old town"),
        }
        for name, step in steps.items():
            times[name].append(await seconds(step))
    figures = (f"{name} {median(taken) * 1000:.0f} ms" for name, taken in times.items())
    print(f"With {MANY:,} chips: {', '.join(figures)}")


async def importing() -> None:
    """Processor time is given too, since a busy machine stretches a long import the most."""
    books = {count: world_info(count) for count in (SOME, MANY)}
    elapsed, processor = defaultdict(list), defaultdict(list)
    for count in (SOME, SOME, MANY, SOME) * ROUNDS:
        async with fresh_world() as world:
            start = process_time()
            elapsed[count].append(await seconds(imported(world, books[count])))
            processor[count].append(process_time() - start)
    for name, times in (("elapsed", elapsed), ("processor", processor)):
        some, many = median(times[SOME]), median(times[MANY])
        figures = f"{some:.2f} s for {SOME:,}, {many:.2f} s for {MANY:,}"
        print(f"Importing, {name} time: {figures}: {many / some:.1f} times")


async def replying() -> None:
    """The model answers at once, so a reply's time is all the bot's own."""
    async with fresh_world() as world:
        rates = (f"{whose}_messages_per_minute" for whose in ("person", "space", "total"))
        await world.restart(limits=dict.fromkeys(rates))

        async def reply() -> float:
            await asyncio.sleep(0.02)
            start, place = perf_counter(), channel(f"room {len(world.model.prompts) % 10}")
            assert (await world.say(ANA, "hello there", place)).reply
            return perf_counter() - start

        idle, busy = [await reply() for _ in range(110)][10:], []
        task = asyncio.create_task(imported(world, world_info(MANY)))
        while not task.done():
            busy.append(await reply())
        await task
    for name, times in (("with no import", idle), (f"while {MANY:,} are imported", busy)):
        figures = median(times), quantiles(times, n=20, method="inclusive")[-1], max(times)
        shown = "median {:.0f} ms, 95th percentile {:.0f} ms, longest {:.0f} ms"
        print(f"{len(times)} replies {name}:", shown.format(*(one * 1000 for one in figures)))


async def main() -> None:
    await matching()
    await importing()
    await replying()


if __name__ == "__main__":
    asyncio.run(main())
