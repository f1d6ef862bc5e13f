"""Runs the random histories of tests/privacy at full size: python -m benchmarks.privacy"""

import argparse
import time

from hypothesis import seed
from hypothesis.stateful import run_state_machine_as_test

from tests.privacy.histories import Community, many

BATCH = 250


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--histories", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    started = time.monotonic()
    number = arguments.seed * 1000
    while Community.tally["histories"] < arguments.histories:
        number += 1
        run_state_machine_as_test(seed(number)(lambda: Community()), settings=many(BATCH))
        counts = ", ".join(f"{count:,} {what}" for what, count in Community.tally.items())
        print(f"{time.monotonic() - started:5.0f} s: {counts}", flush=True)
    print("No word reached a forbidden audience, and none returned once forgotten.")


if __name__ == "__main__":
    main()
