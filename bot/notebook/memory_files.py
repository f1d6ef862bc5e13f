"""A project's facts, decisions, summaries and set-aside messages, as Markdown files.

They do not end in .txt, so importing the folder does not take them for notes.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo

from bot.memory.decisions import DecisionHistory
from bot.memory.facts import Fact
from bot.records import Memory, Message


def memory_files(
    facts: Sequence[Fact],
    summaries: Sequence[Memory],
    set_aside: Sequence[Message],
    decided: Sequence[DecisionHistory],
    zone: tzinfo,
) -> dict[str, str]:
    """Return each file's text by its name. There is no file for a kind with nothing in it."""
    sections = {
        ("facts.md", "Facts"): ["\n".join(_fact_lines(fact, zone)) for fact in facts],
        ("decisions.md", "Decisions"): ["\n".join(_decision_lines(h, zone)) for h in decided],
        ("timeline.md", "Timeline"): [_dated(summary, zone) for summary in summaries],
        ("set-aside.md", "Set aside"): [_dated(message, zone) for message in set_aside],
    }
    return {
        name: "\n\n".join([f"# {title}", *parts]) + "\n"
        for (name, title), parts in sections.items()
        if parts
    }


def _fact_lines(fact: Fact, zone: tzinfo) -> Iterator[str]:
    yield f"## {fact.key}\n"
    for value in fact.current:
        yield f"- {value.text} ({_time(value.stated_at, zone)})"
    for value in reversed(fact.past):
        yield f"- Earlier: {value.text} ({_time(value.stated_at, zone)})"


def _decision_lines(history: DecisionHistory, zone: tzinfo) -> Iterator[str]:
    yield f"## {history.topic}\n"
    for decision in reversed(history.decisions):
        mark = "" if decision is history.current else "Earlier: "
        yield f"- {mark}{decision.memory.text} ({_time(decision.memory.stated_at, zone)})"


def _dated(item: Memory | Message, zone: tzinfo) -> str:
    return f"## {_time(item.written_at, zone)}\n\n{item.text}"


def _time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"
