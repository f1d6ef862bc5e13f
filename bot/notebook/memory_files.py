"""A project's facts, summaries and set-aside messages as Markdown, to read beside its notes.

They do not end in .txt, so importing the folder does not take them for notes.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo

from bot.memory.facts import Fact
from bot.records import Memory, Message


def memory_files(
    facts: Sequence[Fact], summaries: Sequence[Memory], set_aside: Sequence[Message], zone: tzinfo
) -> dict[str, str]:
    """Return each file's text by its name. There is no file for a kind with nothing in it."""
    sections = {
        ("facts.md", "Facts"): ["\n".join(_fact_lines(fact, zone)) for fact in facts],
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


def _dated(item: Memory | Message, zone: tzinfo) -> str:
    return f"## {_time(item.written_at, zone)}\n\n{item.text}"


def _time(moment: datetime, zone: tzinfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"
