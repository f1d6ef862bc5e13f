"""Plays the random histories of tests/privacy at full size: python -m benchmarks.privacy"""

import argparse
import asyncio
import sys
import time
from collections import Counter
from contextlib import nullcontext

from tests.privacy.database import memory_database
from tests.privacy.histories import play, shrink
from tests.privacy.schedule_rules import CommunityWithSchedules
from tests.privacy.smuggler import with_outside_tools

REPORT_EVERY = 100


async def run(seeds: range, *, retell: bool, tools: bool = False, schedules: bool = False) -> int:
    """Print each failure and running totals. Return how many histories failed."""
    tally: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    plain = {"kind": CommunityWithSchedules} if schedules else {}
    async with (
        memory_database() as database,
        with_outside_tools() if tools else nullcontext(plain) as variant,
    ):
        for played, seed in enumerate(seeds, 1):
            try:
                tally.update(await play(database, seed, **variant))
            except AssertionError as error:
                failures[str(error).partition(":")[0]] += 1
                print(f"Seed {seed}: {error}", flush=True)
                if retell:
                    shortest = await shrink(database, seed, error, **variant)
                    print(*shortest.__notes__, shortest, "", sep="\n", flush=True)
            if played % REPORT_EVERY == 0 or played == len(seeds):
                counts = ", ".join(f"{count:,} {what}" for what, count in sorted(tally.items()))
                print(
                    f"{played:,} histories in {time.process_time():.0f} s of CPU.",
                    f"Failed: {dict(failures) or 0}. In those that passed: {counts}.",
                    flush=True,
                )
    return failures.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1, help="The first history's seed.")
    parser.add_argument("--shrink", action="store_true", help="Shorten and print each failure.")
    parser.add_argument("--tools", action="store_true", help="Let the model misuse outside tools.")
    parser.add_argument("--schedules", action="store_true", help="Add reminders and digests.")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.histories)
    variant = {"tools": arguments.tools, "schedules": arguments.schedules}
    sys.exit(1 if asyncio.run(run(seeds, retell=arguments.shrink, **variant)) else 0)


if __name__ == "__main__":
    main()
