"""Reads the public sets from a data folder."""

import gzip
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.recall.histories import History, Question, read_locomo
from bot.recall.query import Query

LAYOUT = """The data folder holds LoCoMo as locomo/*.json, and other sets as recall/NAME.json.gz.
Each of those is a list of histories: `messages` as the API takes them (id, author, text and time),
and `questions`, each with a `query` and the ids of its `evidence`. docs/benchmarks.md names the
sources."""
LOCOMO = "locomo"


def read_sets(folder: Path) -> dict[str, list[History]]:
    """Return each set's histories, by its name. A set with no questions is left out."""
    sets = {LOCOMO: read_locomo_in(folder)}
    for path in sorted(folder.glob("recall/*.json.gz")):
        name = path.name.removesuffix(".json.gz")
        try:
            written = json.loads(gzip.decompress(path.read_bytes()))
            histories = [_history(f"{name} {at}", **parts) for at, parts in enumerate(written)]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise SystemExit(f"{path} cannot be read ({error!r}). {LAYOUT}") from None
        if any(history.questions for history in histories):
            sets[name] = histories
    return sets


def read_locomo_in(folder: Path) -> list[History]:
    paths = sorted(folder.glob("locomo/*.json"))
    if not paths:
        raise SystemExit(f"There is no {folder / 'locomo'}/*.json. {LAYOUT}")
    return [history for path in paths for history in read_locomo(path)]


def _history(title: str, messages: list[dict], questions: list[dict] = ()) -> History:
    history = History(title)
    numbers = {
        message["id"]: history.say(
            message["author"], message["text"], datetime.fromisoformat(message["time"])
        )
        for message in messages
    }
    next_day = history.messages[-1].sent_at + timedelta(days=1)
    for question in questions:
        evidence = frozenset(numbers[key] for key in question["evidence"])
        history.questions.append(Question(Query(question["query"], next_day, UTC), evidence))
    return history
