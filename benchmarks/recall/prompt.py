"""Measures how much of the evidence reaches the prompt, through the HTTP API, beside SQLite's BM25.

python -m benchmarks.recall.prompt DATA [--sets NAME...] [--questions N] [--embedder URL MODEL]
"""

import asyncio
import re
import sqlite3
from argparse import Namespace
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from adapters.api.app import api_app
from adapters.api.shapes import BATCH_LIMIT
from benchmarks.recall.arguments import parser_for, settings_from
from benchmarks.recall.filler import buried
from benchmarks.recall.histories import NOW, History, Purpose, Question, interleaved
from benchmarks.recall.public_sets import LOCOMO, read_sets
from benchmarks.recall.samples import CHATS, spread_over, unrelated_questions, with_variants
from bot.records import Kind, Ref
from bot.text.words import fold, split
from tests.api.conftest import Caller, Server
from tests.fakes.world import World

RESULTS = 10
BURIED = 50_000
_UNRELATED_STEP = 5  # Each history is asked a different fifth of the unrelated messages.

Figures = dict[str, list[float]]


class Bm25:
    """SQLite's FTS5 over "Speaker: text", with its English stemmer and recall's word splitting."""

    def __init__(self, history: History) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute("CREATE VIRTUAL TABLE said USING fts5(text, tokenize='porter')")
        rows = [(m.id, " ".join(split(fold(f"{m.author}: {m.text}")))) for m in history.messages]
        self._database.executemany("INSERT INTO said (rowid, text) VALUES (?, ?)", rows)

    def search(self, text: str) -> list[int]:
        words = " OR ".join(f'"{word}"' for word in dict.fromkeys(split(fold(text)))) or '""'
        sql = "SELECT rowid FROM said WHERE said MATCH ? ORDER BY rank LIMIT ?"
        return [number for (number,) in self._database.execute(sql, (words, RESULTS))]

    def close(self) -> None:
        self._database.close()


async def send(api: Caller, history: History) -> None:
    messages = [
        {"id": message.post_id, "text": message.text, "time": message.sent_at.isoformat()}
        | ({"author": message.author} if message.person_id else {"role": "assistant"})
        for message in history.messages
    ]
    for start in range(0, len(messages), BATCH_LIMIT):
        await api.add("general", *messages[start : start + BATCH_LIMIT], archive=False)


async def ask(api: Caller, history: History, question: Question, bm25: Bm25) -> dict[str, float]:
    """In a new database, a message's id is its number in the history."""
    text, people = question.query.text, {number: name for name, number in history.people.items()}
    asker = people.get(question.query.asker_id, "Visitor")
    prompt = await api.context("general", text, asker)
    attached = [ref.id for ref in map(Ref.parse, prompt["used"]) if ref.kind is Kind.MESSAGE]
    if question.purpose is not Purpose.RECALL:
        return {f"{question.purpose.name.lower().replace('_', ' ')} attaches": 100 * bool(attached)}
    results = await api.recall("general", text, limit=RESULTS, person=asker)
    added = re.search(r"(?s)<recalled.*</recalled>", prompt["messages"][-1]["content"])
    return {
        "in 10": 100 * question.share_in(int(result["id"]) for result in results),
        "BM25 in 10": 100 * question.share_in(bm25.search(text)),
        "in the prompt": 100 * question.share_in(attached),
        "characters": len(added[0]) if added else 0,
    }


async def measure(name: str, histories: list[History], arguments: Namespace) -> Figures:
    figures, routes = defaultdict(list), api_app(None)
    for at, history in enumerate(histories):
        questions = spread_over(history.questions, arguments.questions)
        if not name.startswith(CHATS) and at < _UNRELATED_STEP:
            questions += unrelated_questions(history)[at :: min(_UNRELATED_STEP, len(histories))]
        with TemporaryDirectory() as home, closing(Bm25(history)) as bm25:
            async with World(Path(home), recall=settings_from(arguments)) as world:
                world.clock.now = max(NOW, history.questions[0].query.now)
                api = Server(world, routes).caller()
                await send(api, history)
                while await world.core.recall.embed_more():
                    pass
                await api.recall("general", "Waits for the index.")
                # The API cannot be given an earlier message without storing it.
                for question in filter(lambda question: not question.query.previous, questions):
                    for measured, value in (await ask(api, history, question, bm25)).items():
                        figures[measured].append(value)
    return figures


async def run(arguments: Namespace) -> None:
    sets = with_variants(read_sets(arguments.data))
    first, locomo = sets[LOCOMO][0], sets[LOCOMO]
    sets[f"{LOCOMO} interleaved"] = [interleaved(history, locomo) for history in locomo]
    sets[f"{LOCOMO} buried"] = [buried(first, locomo, BURIED)]
    if unknown := set(arguments.sets) - set(sets):
        raise SystemExit(f"There is no set {min(unknown)!r}. Choose from: {', '.join(sets)}.")
    for name in arguments.sets or sets:
        figures = await measure(name, sets[name], arguments)
        sizes = figures.pop("characters")
        means = "   ".join(f"{measured} {mean(values):.1f}" for measured, values in figures.items())
        print(f"{name:26} n={len(sizes):<5} {means}   median added {median(sizes):.0f}", flush=True)


if __name__ == "__main__":
    parser = parser_for(__doc__, embedder=True)
    parser.add_argument("--sets", nargs="+", default=[], metavar="NAME", help="only these sets")
    parser.add_argument("--questions", type=int, default=800, help="the most for one history")
    asyncio.run(run(parser.parse_args()))
