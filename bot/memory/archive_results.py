"""What archiving gets from the model, and how it gets past a message that the model refuses."""

import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from bot.llm.model import ModelRefusedError
from bot.llm.refusals import find_refused
from bot.memory.decision_extraction import ExtractedDecision
from bot.memory.extraction import Extracted
from bot.memory.summaries import SUMMARY_LIMIT
from bot.memory.transcript import Transcript
from bot.records import Message
from bot.text.cleaning import shortened

TRIES = 40

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Results:
    """A conversation's summary, decisions and facts."""

    summary: str
    decisions: Sequence[ExtractedDecision]
    facts: Sequence[Extracted]


async def around_refusals(
    transcript: Transcript, ask: Callable[[Transcript], Awaitable[Results]]
) -> Results | None:
    """Ask about a conversation, in parts if the whole is refused. None if nothing is left."""
    parts: dict[int, Results] = {}

    async def is_refused(messages: Sequence[Message]) -> bool:
        try:
            results = await ask(replace(transcript, messages=messages))
        except ModelRefusedError:
            return True
        if any(message.person_id for message in messages):
            parts[transcript.messages.index(messages[0])] = results
        return False

    if refused := await find_refused(transcript.messages, is_refused, TRIES):
        log.warning("The model refused to archive the messages %s.", [m.id for m in refused])
    if not (in_order := [parts[start] for start in sorted(parts)]):
        return None
    summaries = [part.summary for part in in_order if part.summary]
    if len(" ".join(summaries)) > SUMMARY_LIMIT:
        summaries = [shortened(text, SUMMARY_LIMIT // len(summaries) - 1) for text in summaries]
    # A later part has the last word on its topics.
    latest = {d.topic.casefold(): part for part in in_order for d in part.decisions}
    return Results(
        " ".join(summaries),
        [
            d
            for p in in_order
            for d in p.decisions
            if not d.topic or latest[d.topic.casefold()] is p
        ],
        [fact for part in in_order for fact in part.facts],
    )
