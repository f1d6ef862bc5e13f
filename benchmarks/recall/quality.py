"""Measures how much of the evidence recall finds, always with weights fitted on other histories.

python -m benchmarks.recall.quality LOCOMO.json [--mem0 FOLDER] [--chart FILE.svg]
"""

import asyncio
from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean

from benchmarks.recall import histories
from benchmarks.recall.arguments import parser_for, settings_from
from benchmarks.recall.chart import draw
from benchmarks.recall.filler import buried
from benchmarks.recall.fit import fit, samples_from
from benchmarks.recall.histories import CATEGORIES, History, Purpose, Question
from benchmarks.recall.mem0_process import mem0_holding
from benchmarks.recall.stored import as_stored, private, scratch_database, store
from bot.config.recall import RecallSettings
from bot.recall.ranking import Weights
from bot.recall.search import Recall
from tests.fakes.postgres import Cluster

RESULTS = 10
CHARACTERS = 4000
DEPTH = 100
BURIED = 50_000


class Tally:
    """Percentages by row and measure."""

    def __init__(self) -> None:
        self.rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, rows: Sequence[str], shares: dict[str, float]) -> None:
        for row in rows:
            for measure, share in shares.items():
                self.rows[row][measure].append(100 * share)

    def mean(self, row: str, measure: str) -> float:
        return mean(self.rows[row][measure])

    def show(self) -> None:
        for row, measures in sorted(self.rows.items()):
            count = len(next(iter(measures.values())))
            figures = "   ".join(f"{name} {self.mean(row, name):5.1f}" for name in measures)
            print(f"{row:48} n={count:<4} {figures}")


def found_of(question: Question, ranking: list[int], history: History) -> dict[str, float]:
    lengths = accumulate(len(history.messages[number - 1].text) for number in ranking)
    fitting = sum(length <= CHARACTERS for length in lengths)
    return {
        "in 10": _share(question, ranking[:RESULTS]),
        "in 4,000 characters": _share(question, ranking[:fitting]),
    }


async def measure(
    tally: Tally,
    cluster: Cluster | None,
    settings: RecallSettings,
    weights: Weights,
    name: str,
    history: History,
) -> None:
    """Ask a history's questions through the store, as a reply would."""
    async with scratch_database(cluster) as database:
        audience = await store(database, private(name), history.messages)
        recall = Recall(database, settings, weights)
        while await recall.embed_more():
            pass
        for question in history.questions:
            query = await as_stored(database, history, question.query)
            ranking = [int(hit.item.post_id) for hit in await recall.search(audience, query, DEPTH)]
            hits = await recall.relevant_to(audience, query, ())
            attached = [int(hit.item.post_id) for hit in hits]
            if question.purpose is Purpose.RECALL:
                shares = found_of(question, ranking, history)
                shares["attached"] = _share(question, attached)
                tally.add([name, f"{name}: {question.category}"], shares)
            else:
                row = f"{name}, {question.purpose.name.lower().replace('_', ' ')}"
                tally.add([row], {"attaches anything": bool(attached)})
        await recall.close()


def measure_mem0(tally: Tally, history: History, folder: Path) -> None:
    with mem0_holding(history.messages, folder) as mem0:
        for question in history.questions:
            ranking, _ = mem0.search(question.query.text, DEPTH)
            tally.add(["mem0", f"mem0: {question.category}"], found_of(question, ranking, history))


async def run(arguments: Namespace, cluster: Cluster | None) -> None:
    locomo = histories.read_locomo(arguments.locomo)
    settings, tally = settings_from(arguments), Tally()
    samples, chats = await samples_from(locomo, settings), histories.read_chats()
    for fold, history in enumerate(locomo):
        held_out = chats[fold :: len(locomo)]
        unseen = {history.title, *(chat.title for chat in held_out)}
        weights = fit([sample for sample in samples if sample.title not in unseen])
        ask = partial(measure, tally, cluster, settings, weights)
        await ask("LoCoMo", history)
        await ask("LoCoMo in bursts", histories.in_bursts(history))
        await ask("LoCoMo interleaved", histories.interleaved(history, locomo))
        await ask(f"LoCoMo under {BURIED:,} others", buried(history, locomo, BURIED))
        for chat in held_out:
            await ask("Chats alone", chat)
            await ask("Chats in a crowd", histories.crowded(chat, history))
        if arguments.mem0:
            measure_mem0(tally, history, arguments.mem0)
    tally.show()
    if arguments.chart:
        arguments.chart.write_text(draw(_bars(tally)), encoding="utf-8")


def _share(question: Question, found: list[int]) -> float:
    return len(question.evidence.intersection(found)) / len(question.evidence)


def _bars(tally: Tally) -> dict[str, dict[str, float]]:
    groups = {"All questions": ""}
    groups |= {name.capitalize(): f": {name}" for name in CATEGORIES.values()}
    systems = {"Wellkept": "LoCoMo", "mem0 2.2.1, plain install": "mem0"}
    return {
        group: {
            system: tally.mean(row + suffix, "in 10")
            for system, row in systems.items()
            if row + suffix in tally.rows
        }
        for group, suffix in groups.items()
    }


def main() -> None:
    parser = parser_for(__doc__, embedder=True, mem0=True)
    parser.add_argument("--chart", type=Path, help="draw the LoCoMo figures into this SVG file")
    parser.add_argument("--postgres", action="store_true", help="use a throwaway PostgreSQL")
    arguments = parser.parse_args()
    with Cluster() if arguments.postgres else nullcontext() as cluster:
        asyncio.run(run(arguments, cluster))


if __name__ == "__main__":
    main()
