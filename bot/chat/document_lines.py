"""Shows the passages of documents to the model that replies."""

from collections.abc import Iterable, Sequence

from bot.chat.prompt_inputs import Attached
from bot.memory.attribution import Attribution
from bot.recall.search import Hit
from bot.records import Memory
from bot.text.passages import passage, size
from bot.text.quoting import as_json, quoted

MOST_PASSAGES = 4
DOCUMENT_CHARACTERS = 4000
ABOUT = "passages of files that people kept, best match first"

_MIN_ROOM = 200


def fitting_passages(hits: Sequence[Hit], message: str, room: int) -> list[Attached]:
    """Return the first hits that fit. The last may be shortened to its relevant sentences."""
    kept = []
    for hit in hits:
        if room >= _MIN_ROOM:
            kept.append(Attached(hit.item, hit.score, passage(hit.item.text, message, room)))
            room -= size(kept[-1].text)
    return kept


def documents_block(passages: Iterable[Attached], attribution: Attribution) -> str:
    lines = (_line(p.item, p.text, attribution) for p in passages if isinstance(p.item, Memory))
    return quoted("documents", "\n".join(lines), about=ABOUT)


def _line(item: Memory, text: str, attribution: Attribution) -> str:
    label, author = attribution.labels.get(item.id, ""), attribution.shared_by(item)
    is_page = label.startswith("page ") and label.removeprefix("page ").isdecimal()
    who = f"shared by {as_json(author)}{attribution.mark(item.person_id)}" if author else "kept"
    parts = [
        as_json(item.title),
        label if is_page or not label else as_json(label),
        f"{who} on {item.stated_at.astimezone(attribution.zone):%Y-%m-%d}",
    ]
    return f"[{item.ref}] {', '.join(filter(None, parts))}: {as_json(text)}"
