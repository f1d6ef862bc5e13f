"""Measures the ranking on questions that its weights were not fitted on.

python -m benchmarks.recall.quality DATA [--mem0 FOLDER] [--chart FILE.svg]
"""

import asyncio
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from benchmarks.recall.arguments import parser_for
from benchmarks.recall.chart import draw
from benchmarks.recall.fit import fit_ranking
from benchmarks.recall.histories import CATEGORIES, History, Question
from benchmarks.recall.mem0_process import mem0_holding
from benchmarks.recall.public_sets import LOCOMO, read_sets
from benchmarks.recall.samples import CHATS, Sample, samples_from, with_variants

RESULTS = 10
FOLDS = 3
OTHER_HISTORIES, OTHER_SETS, MEM0 = "fitted on other histories", "fitted on other sets", "mem0"

Tally = dict[tuple[str, str], list[float]]
"""Percentages, by what was asked and how it was ranked."""


def source_of(sample: Sample) -> str:
    """Return the set that a sample's messages come from. Translations and variants share one."""
    return LOCOMO if LOCOMO in sample.set_name else sample.set_name.partition("_")[0]


def splits(
    samples: list[Sample], group_of: Callable[[Sample], object]
) -> Iterator[tuple[list[Sample], list[Sample]]]:
    """Yield the samples outside each group, and those in it."""
    for group in dict.fromkeys(map(group_of, samples)):
        inside = [sample for sample in samples if group_of(sample) == group]
        yield [sample for sample in samples if group_of(sample) != group], inside


def record(tally: Tally, set_name: str, method: str, question: Question, found: list[int]) -> None:
    share = 100 * question.share_in(found)
    tally[set_name, method].append(share)
    if set_name == LOCOMO:
        tally[f"{LOCOMO}: {question.category}", method].append(share)


def measure_mem0(tally: Tally, history: History, folder: Path) -> None:
    with mem0_holding(history.messages, folder) as mem0:
        for question in history.questions:
            record(tally, LOCOMO, MEM0, question, mem0.search(question.query.text, RESULTS)[0])


async def run(arguments: Namespace) -> None:
    sets = with_variants(read_sets(arguments.data))
    sets = {name: sets[name] for name in sets if name == CHATS or not name.startswith(CHATS)}
    samples = [sample async for sample in samples_from(sets) if sample.question.evidence]
    tally: Tally = defaultdict(list)
    groupings = {OTHER_HISTORIES: lambda sample: sample.history % FOLDS, OTHER_SETS: source_of}
    for method, group_of in groupings.items():
        for seen, unseen in splits(samples, group_of):
            weights = fit_ranking(seen)
            for sample in unseen:
                found = [hit.ref.id for hit in sample.comparison.ranked(weights, RESULTS)]
                record(tally, sample.set_name, method, sample.question, found)
    for history in sets[LOCOMO] if arguments.mem0 else ():
        measure_mem0(tally, history, arguments.mem0)
    for (name, method), shares in sorted(tally.items()):
        print(f"{name:28} {method:26} n={len(shares):<4} in {RESULTS}: {mean(shares):.1f}")
    if arguments.chart:
        arguments.chart.write_text(draw(_bars(tally)), encoding="utf-8")


def _bars(tally: Tally) -> dict[str, dict[str, float]]:
    groups = {"All questions": LOCOMO}
    groups |= {name.capitalize(): f"{LOCOMO}: {name}" for name in CATEGORIES.values()}
    systems = {"Wellkept": OTHER_HISTORIES, "mem0 2.2.1, plain install": MEM0}
    return {
        group: {name: mean(tally[row, key]) for name, key in systems.items() if (row, key) in tally}
        for group, row in groups.items()
    }


if __name__ == "__main__":
    parser = parser_for(__doc__, mem0=True)
    parser.add_argument("--chart", type=Path, help="draw the LoCoMo figures into this SVG file")
    asyncio.run(run(parser.parse_args()))
