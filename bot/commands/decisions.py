"""`/wellkept decisions`."""

from dataclasses import replace

from bot.answers import Answer, Item
from bot.commands.declaration import PAGE, Parameter, command
from bot.commands.memory.listing import Lister
from bot.commands.request import Request
from bot.memory.decisions import QUESTION_LIMIT, DecisionHistory
from bot.text.cleaning import counted, one_line

REPLACED_SHOWN = 3


@command(
    "/wellkept decisions",
    "See what was decided, who owns it and what changed.",
    Parameter("words", "A topic to look for.", positional=True, limit=QUESTION_LIMIT),
    PAGE,
)
async def decisions(request: Request) -> Answer:
    words = request.text("words")
    found = await request.operations.decisions.current(request.actor, words)
    if not found and words:
        return Answer("No decision matched. Try other words, or `/wellkept decisions` for all.")
    if not found:
        return Answer(
            "I know of no decisions here. I note them when a conversation ends, "
            "unless I run on a small model."
        )
    lister = await Lister.of(request, [memory for history in found for memory in history.memories])
    line = f"/wellkept decisions {one_line(words)}".rstrip()
    text = f"{counted(len(found), 'current decision')}."
    return request.paged(text, found, lambda history: _item(lister, history), line)


def _item(lister: Lister, history: DecisionHistory) -> Item:
    current = lister.item(replace(history.current.memory, title=history.topic), actions=False)
    lines, later = [current.text], history.current
    for earlier in reversed(history.replaced[-REPLACED_SHOWN:]):
        old = lister.item(replace(earlier.memory, title=""), actions=False)
        lines.append(f"{'Reverses' if later.reverses else 'Replaces'} {old.text}")
        later = earlier
    if older := len(history.replaced[:-REPLACED_SHOWN]):
        lines.append(f"And {counted(older, 'earlier decision')}.")
    return replace(current, text="\n".join(lines))
