"""Shows decisions to the model that replies."""

from collections.abc import Iterator, Sequence

from bot.memory.attribution import Attribution
from bot.memory.decisions import DecisionHistory
from bot.text.quoting import as_json, quoted

MOST_TOPICS = 5
MOST_REPLACED = 2
DECISION_CHARACTERS = 1500
ABOUT = "what people decided; a replaced decision no longer holds"

_CHANNEL_ROOM = 30


def fitting(histories: Sequence[DecisionHistory], room: int) -> list[DecisionHistory]:
    """Return the first histories that fit. One loses its oldest decisions before it is left out."""
    kept = []
    for history in histories[:MOST_TOPICS]:
        for count in range(MOST_REPLACED + 1, 0, -1):
            recent = DecisionHistory(history.decisions[-count:])
            size = sum(len(line) + _CHANNEL_ROOM for line in _lines(recent, Attribution()))
            if size <= room:
                kept.append(recent)
                room -= size
                break
    return kept


def decisions_block(histories: Sequence[DecisionHistory], attribution: Attribution) -> str:
    lines = (line for history in histories for line in _lines(history, attribution))
    return quoted("decisions", "\n".join(lines), about=ABOUT)


def _lines(history: DecisionHistory, attribution: Attribution) -> Iterator[str]:
    for decision in history.decisions:
        details = {
            "topic": decision.memory.title or history.topic,
            "said by": decision.said_by,
            "owner": decision.owner,
            "due": decision.due,
        }
        parts = [
            "current" if decision is history.current else "replaced",
            *(["reverses an earlier one"] if decision.reverses and history.replaced else []),
            *(f"{name} {as_json(value)}" for name, value in details.items() if value),
        ]
        yield f"{attribution.line(decision.memory, decision.memory.text)} ({'; '.join(parts)})"
