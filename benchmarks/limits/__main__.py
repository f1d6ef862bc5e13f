"""python -m benchmarks.limits [TRIAL ...] [--percent N]. It needs Linux, for /proc."""

import argparse
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

from benchmarks.hosting.reporting import ENGINES, server_for
from benchmarks.limits.inventory import all_limits, untried
from benchmarks.limits.measuring import run
from benchmarks.limits.trials import TRIALS


def main() -> None:
    parser = argparse.ArgumentParser(description="What one member at a limit costs another.")
    parser.add_argument("trials", nargs="*", metavar="TRIAL", help=", ".join(TRIALS))
    parser.add_argument("--percent", type=float, default=100, help="of each limit; default: 100")
    parser.add_argument("--engine", choices=ENGINES, default="sqlite")
    options = parser.parse_args()
    if unknown := set(options.trials) - set(TRIALS):
        parser.error(f"no such trial: {', '.join(sorted(unknown))}")
    print("| Trial | Took, s | Extra wait, s | Loop busy, s | Write lock, s | Extra memory, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    # Each trial has a process of its own, so that none reuses memory that another has freed.
    spawn = multiprocessing.get_context("spawn")
    for name in options.trials or TRIALS:
        with server_for(options.engine) as (_, url), ProcessPoolExecutor(1, spawn) as process:
            *times, megabytes = process.submit(run, TRIALS[name], options.percent, url).result()
        cells = [f"`{name}`", *(f"{seconds:.2f}" for seconds in times), f"{megabytes:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    if not options.trials:
        print(f"\n{len(untried())} of {len(all_limits())} limits have no trial. See untried.toml.")


if __name__ == "__main__":
    main()
